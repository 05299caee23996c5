#include "support/execution.h"

#include "evaluate/scalar.h"
#include "ir/walk.h"

#include <algorithm>
#include <unordered_map>

namespace heddle::test {
namespace {

using ir::Op;

/// What is known of the statement being run from those around it.
struct Context {
    bool in_vector = false, in_parallel = false, in_kernel = false;
    std::vector<const ir::Symbol *> innermost; ///< The innermost loop's counter, and those of the vectors in it.
    bool guarded = false;                      ///< By a condition on one of those.

    bool varies(ir::Expr e) const {
        return std::ranges::any_of(innermost, [&](const ir::Symbol *counter) { return e->depends_on(counter); });
    }
};

bool handles_edges(const ir::Write &write, const Context &context) {
    bool found = context.guarded;
    const auto varies = [&](ir::Expr e) { return context.varies(e); };
    ir::post_order({write.offset, write.value}, varies, [&](ir::Expr e) {
        const bool is_choice = e.op() == Op::Min || e.op() == Op::Max || e.op() == Op::Mod;
        const bool is_mask = e.op() == Op::Load && e->operands.size() == 2 && varies(e[1]);
        const bool is_select = e.op() == Op::Select && varies(e[0]) && !e[0]->varies_in_time;
        found |= (is_choice && e.type().is_index()) || is_mask || is_select;
    });
    return found;
}

class Executor {
public:
    Execution execution;

    void bind(const ir::Symbol *symbol, int64_t value) { values_[symbol] = value; }

    void run(const ir::Stmt &stmt, const Context &context) {
        if (const auto *loop = ir::as<ir::For>(stmt)) {
            run_loop(*loop, context);
        } else if (const auto *branch = ir::as<ir::If>(stmt)) {
            Context inner = context;
            inner.guarded |= context.varies(branch->condition);
            run(integer(branch->condition) != 0 ? branch->then_case : branch->else_case, inner);
        } else if (const auto *let = ir::as<ir::Let>(stmt)) {
            values_[let->symbol] = value_of(let->value);
            run(let->body, context);
        } else if (const auto *store = ir::as<ir::Store>(stmt)) {
            for (const ir::Write &write : store->writes) record(write, context);
        } else if (const auto *atomic = ir::as<ir::AtomicUpdate>(stmt)) {
            record({atomic->buffer, atomic->offset, atomic->updated}, context);
        } else if (const auto *prefetch = ir::as<ir::Prefetch>(stmt)) {
            execution.buffers[prefetch->buffer->name].prefetched.push_back(integer(prefetch->offset));
        } else if (const auto *launch = ir::as<ir::Launch>(stmt)) {
            run_kernel(*launch);
        } else if (stmt) {
            if (const auto *allocate = ir::as<ir::Allocate>(stmt)) record(*allocate);
            ir::for_each_child(stmt, [&](const ir::Stmt &child) { run(child, context); });
        }
    }

private:
    /// Nothing if it depends on data or is no integer.
    std::optional<int64_t> value_of(ir::Expr e) const {
        if (e->varies_in_time || !e.type().is_integer()) return std::nullopt;
        if (e.op() == Op::Const) return e->value;
        if (e.op() == Op::Symbol) return values_.at(e->symbol);
        std::vector<reference::Scalar> operands;
        for (const ir::Expr operand : e->operands) {
            const std::optional<int64_t> value = value_of(operand);
            if (!value) return std::nullopt;
            operands.push_back({operand.type(), static_cast<uint64_t>(*value)});
        }
        if (e.op() == Op::Freeze) return static_cast<int64_t>(operands[0].bits);
        if (e.op() != Op::Sum) return static_cast<int64_t>(reference::apply(e.op(), e.type(), operands).bits);
        int64_t sum = e->value;
        for (size_t i = 0; i < operands.size(); i++) sum += e->coefficients[i] * static_cast<int64_t>(operands[i].bits);
        return sum;
    }

    int64_t integer(ir::Expr e) const {
        const std::optional<int64_t> value = value_of(e);
        if (!value) throw std::runtime_error("cannot follow a module whose control flow depends on data");
        return *value;
    }

    void run_loop(const ir::For &loop, Context context) {
        context.in_parallel |= loop.kind == ir::LoopKind::Parallel;
        context.in_vector |= loop.kind == ir::LoopKind::Vectorized;
        if (!context.in_vector) {
            context.innermost.clear();
            context.guarded = false;
        }
        context.innermost.push_back(loop.counter);
        for (int64_t i = integer(loop.begin), end = integer(loop.end); i < end; i++) {
            bind(loop.counter, i);
            run(loop.body, context);
        }
    }

    void run_kernel(const ir::Launch &launch) {
        LaunchShape shape{.shared_bytes = launch.shared_bytes ? integer(launch.shared_bytes) : 0};
        int64_t count = 1;
        for (int axis = 0; axis < 3; axis++) {
            shape.blocks[axis] = integer(launch.blocks[axis]);
            shape.threads[axis] = integer(launch.threads[axis]);
            count *= std::max<int64_t>(shape.blocks[axis], 0) * std::max<int64_t>(shape.threads[axis], 0);
        }
        if (count > 0) execution.launches.push_back(shape);
        for (int64_t i = 0; i < count; i++) {
            int64_t rest = i;
            for (int axis = 0; axis < 3; rest /= shape.threads[axis++]) {
                bind(launch.thread_index[axis], rest % shape.threads[axis]);
            }
            for (int axis = 0; axis < 3; rest /= shape.blocks[axis++]) {
                bind(launch.block_index[axis], rest % shape.blocks[axis]);
            }
            run(launch.body, {.in_kernel = true});
        }
    }

    void record(const ir::Write &write, const Context &context) {
        Activity &activity = execution.buffers[write.buffer->name];
        activity.stores++;
        activity.vector_stores += context.in_vector;
        activity.parallel_stores += context.in_parallel;
        activity.device_stores += context.in_kernel;
        activity.edge_stores += handles_edges(write, context);
        if (const std::optional<int64_t> offset = value_of(write.offset)) activity.offsets.push_back(*offset);
    }

    void record(const ir::Allocate &allocate) {
        int64_t elements = 1;
        for (const ir::Expr extent : allocate.extents) elements *= integer(extent);
        Activity &activity = execution.buffers[allocate.buffer->name];
        activity.allocations++;
        activity.largest_allocation = std::max(activity.largest_allocation, elements);
    }

    std::unordered_map<const ir::Symbol *, std::optional<int64_t>> values_;
};

} // namespace

bool is_named(const std::string &full_name, const std::string &name) {
    return full_name.starts_with(name) && (full_name == name || std::isalnum(full_name[name.size()]) == 0);
}

Activity Execution::operator[](const std::string &name) const {
    const auto found = std::ranges::find_if(buffers, [&](const auto &entry) { return is_named(entry.first, name); });
    return found == buffers.end() ? Activity{} : found->second;
}

Execution execute(const ir::Module &module, const std::vector<Binding> &bindings) {
    Executor executor;
    const auto bind = [&](const ir::Field &field, int64_t value) {
        executor.bind(field.raw, value);
        executor.bind(field.assumed, value);
    };
    for (size_t i = 0; i < module.arguments.size(); i++) {
        const ir::Argument &argument = module.arguments[i];
        executor.bind(argument.scalar, bindings.at(i).scalar);
        executor.bind(argument.overlap, static_cast<int64_t>(ir::Overlap::None));
        executor.bind(argument.misalignment, 0);
        for (size_t d = 0; d < argument.dimensions.size(); d++) {
            const Dimension &dimension = bindings[i].dimensions.at(d);
            bind(argument.dimensions[d].min, dimension.min);
            bind(argument.dimensions[d].extent, dimension.extent);
            bind(argument.dimensions[d].stride, dimension.stride);
        }
    }
    executor.run(module.body, {});
    return executor.execution;
}

} // namespace heddle::test
