// Between the public handles and the data behind them.
#pragma once

#include "lang/function.h"

#include <heddle/func.h>

namespace heddle::lang {

ir::Type to_ir(const Type &type);
Type to_public(ir::Type type);

/// The friend of every handle.
struct Handles {
    static const Node &node(const Expr &expr) { return expr.node_; }
    static SourceLocation where(const Expr &expr) { return expr.where_; }
    static Expr expr(Node node, SourceLocation where = {}) {
        Expr result;
        result.node_ = std::move(node);
        result.where_ = where;
        return result;
    }

    static const std::shared_ptr<Function> &function(const Func &func) { return func.function_; }
    static Func func(std::shared_ptr<Function> function) { return {Handles(), std::move(function)}; }

    static const std::shared_ptr<Function> &function(const Stage &stage) { return stage.function_; }
    static int index(const Stage &stage) { return stage.index_; }
    static Stage stage(std::shared_ptr<Function> function, int index, int branch = -1) {
        return {std::move(function), index, branch};
    }
    static int branch(const Stage &stage) { return stage.branch_; }

    static const std::shared_ptr<Function> &function(const FuncRef &call) { return call.function_; }
    static const std::vector<Expr> &coordinates(const FuncRef &call) { return call.coordinates_; }
    static SourceLocation where(const FuncRef &call) { return call.where_; }

    static const std::shared_ptr<Parameter> &parameter(const heddle::Parameter &handle) { return handle.parameter_; }
    template <typename Handle = heddle::Parameter>
    static Handle parameter_handle(std::shared_ptr<Parameter> parameter) {
        Handle handle;
        handle.parameter_ = std::move(parameter);
        return handle;
    }

    static const std::shared_ptr<Domain> &domain(const RDom &rdom) { return rdom.domain_; }
    static const std::shared_ptr<Domain> &domain(const RVar &rvar) { return rvar.domain_; }
    static int dimension(const RVar &rvar) { return rvar.dimension_; }
    static RVar rvar(std::shared_ptr<Domain> domain, int dimension) {
        RVar result(domain->variables[dimension].name);
        result.domain_ = std::move(domain);
        result.dimension_ = dimension;
        return result;
    }

    static const std::shared_ptr<Function> &function(const ExternFuncArgument &argument) { return argument.function_; }
    static const std::shared_ptr<Parameter> &parameter(const ExternFuncArgument &argument) { return argument.buffer_; }
    static const Expr &value(const ExternFuncArgument &argument) { return argument.value_; }

    static const std::shared_ptr<Level> &level(const LoopLevel &handle) { return handle.level_; }

    template <typename T, int Dims>
    static const std::shared_ptr<detail::BufferContents> &contents(const Buffer<T, Dims> &buffer) {
        return buffer.contents_;
    }
    /// Undefined if nothing is bound.
    static Buffer<> bound_buffer(const Parameter &parameter) {
        Buffer<> buffer;
        buffer.contents_ = parameter.buffer;
        return buffer;
    }
};

} // namespace heddle::lang
