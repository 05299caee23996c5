#include "ir/print.h"

#include "ir/print_expr.h"
#include "ir/walk.h"
#include "support/diagnostics.h"

namespace heddle::ir {
namespace {

const char *memory_name(Memory memory) {
    constexpr const char *names[] = {"argument", "mirrored", "heap", "stack", "device", "shared"};
    return names[size_t(memory)];
}

class StmtPrinter {
public:
    std::string output;
    ExprPrinter expressions;

    void count_uses(const Stmt &root) {
        for_each_stmt(root, [&](const Stmt &stmt) { expressions.count_uses(expressions_of(stmt)); });
    }

    void print(const Stmt &stmt) {
        if (stmt) std::visit([&](const auto &form) { print(form); }, stmt->form);
    }

    void line(const std::string &content) {
        for (const std::string &definition : expressions.take_definitions()) indented(definition);
        indented(content);
    }

    std::string text(Expr e) { return expressions.text(e); }

private:
    void indented(const std::string &content) { output += std::string(depth_ * 2, ' ') + content + "\n"; }

    void nested(const std::string &header, const Stmt &body) {
        line(header + ":");
        size_t scope = expressions.scope();
        depth_++;
        print(body);
        depth_--;
        expressions.leave(scope);
    }

    std::string list(llvm::ArrayRef<Expr> items, const char *separator) {
        std::vector<std::string> texts;
        for (Expr e : items) texts.push_back(text(e));
        return join(texts, separator);
    }

    void print(const Block &sequence) {
        for (const Stmt &stmt : sequence.stmts) print(stmt);
    }

    void print(const For &loop) {
        std::string counter = expressions.name(loop.counter);
        nested(fmt::format("{} {} in [{})", to_string(loop.kind), counter, list({loop.begin, loop.end}, ", ")),
               loop.body);
    }

    void print(const If &branch) {
        nested("if " + text(branch.condition), branch.then_case);
        if (branch.else_case) nested("else", branch.else_case);
    }

    void print(const Let &let) {
        line(fmt::format("let {} = {}", expressions.name(let.symbol), text(let.value)));
        print(let.body);
    }

    void print(const Store &store) {
        std::vector<std::string> places, values;
        for (const Write &write : store.writes) {
            std::string offset = text(write.offset);
            places.push_back(fmt::format("{}[{}]", expressions.name(write.buffer), offset));
            values.push_back(text(write.value));
        }
        line(join(places) + " = " + join(values));
    }

    void print(const AtomicUpdate &update) {
        std::string offset = text(update.offset), updated = text(update.updated);
        line(fmt::format("atomic {}[{}]: {} -> {}", expressions.name(update.buffer), offset,
                         expressions.name(update.old), updated));
    }

    void print(const Allocate &allocation) {
        const Buffer *buffer = allocation.buffer;
        std::string place = buffer->shared_offset ? " at byte " + text(buffer->shared_offset) : "";
        std::string extents = list(allocation.extents, ", ");
        nested(fmt::format("allocate {}: {}[{}] in {}{}", expressions.name(buffer), to_string(buffer->type), extents,
                           memory_name(buffer->memory), place),
               allocation.body);
    }

    void print(const Acquire &acquire) {
        line(fmt::format("acquire {} to {} on the {}", expressions.name(acquire.buffer),
                         acquire.writes ? "write" : "read", acquire.side == Side::Host ? "host" : "device"));
        print(acquire.body);
    }

    void print(const Assert &check) {
        std::string message = join(check.parts, "{}");
        line(fmt::format("assert {}: \"{}\"", text(check.condition), message.substr(0, message.find('\n'))));
    }

    void print(const Launch &launch) {
        auto axes = [&](const std::array<const Symbol *, 3> &indices, const std::array<Expr, 3> &sizes) {
            std::vector<std::string> texts;
            for (size_t axis = 0; axis < 3; axis++)
                if (indices[axis] && (axis == 0 || !is_const(sizes[axis], 1)))
                    texts.push_back(expressions.name(indices[axis]) + " < " + text(sizes[axis]));
            return join(texts);
        };
        std::string blocks = axes(launch.block_index, launch.blocks);
        std::string threads = axes(launch.thread_index, launch.threads);
        std::string shared = launch.shared_bytes ? text(launch.shared_bytes) : "0";
        nested(fmt::format("launch {} on blocks ({}), threads ({}), {} shared bytes", launch.name, blocks, threads,
                           shared),
               launch.body);
    }

    void print(const Invoke &invoke) {
        std::vector<std::string> results, arguments;
        const Reference *next = invoke.references.data();
        for (Expr word : invoke.words) {
            std::string place = !word && next->offset ? "[" + text(next->offset) + "]" : "";
            arguments.push_back(word ? text(word) : "&" + expressions.name(next++->buffer) + place);
        }
        for (const Symbol *result : invoke.results) results.push_back(expressions.name(result));
        if (!invoke.routine.empty())
            line(fmt::format("{}{}({})", results.empty() ? "" : "let " + join(results) + " = ", invoke.routine,
                             join(arguments)));
        print(invoke.rest);
    }

    void print(const Release &release) { line("release " + expressions.name(release.buffer)); }

    void print(const Prefetch &prefetch) {
        std::string offset = text(prefetch.offset);
        line(fmt::format("prefetch {}[{}]", expressions.name(prefetch.buffer), offset));
    }

    void print(const Fork &fork) {
        nested("fork " + expressions.name(fork.channel), fork.producer);
        nested("meanwhile", fork.consumer);
    }

    void print(const Barrier &) { line("barrier"); }
    void print(const Await &await) {
        if (await.what == Await::What::Nothing) return line("end of copies");
        line(fmt::format("await all but {} {}", await.pending,
                         await.what == Await::What::Copies ? "groups of copies" : "products"));
    }
    void print(const BulkCopy &copy) { nested("bulk copy", copy.body); }
    void print(const BulkSignal &signal) {
        constexpr std::array texts{"open bulk copies", "end of bulk copies", "await bulk copies", "close bulk copies"};
        line(texts[size_t(signal.what)]);
    }
    void print(const MatrixProduct &product) {
        nested(product.by_warpgroups ? "matrix units, by warpgroups" : "matrix units, by warps", product.body);
    }
    void print(const Produce &produce) { nested("produce " + produce.name, produce.body); }

    size_t depth_ = 0;
};

} // namespace

std::string to_string(Expr e) {
    ExprPrinter printer;
    printer.count_uses(e);
    std::string text = printer.text(e);
    std::vector<std::string> lines = printer.take_definitions();
    lines.push_back(text);
    return join(lines, "; ");
}

std::string to_string(const Stmt &stmt) {
    StmtPrinter printer;
    printer.count_uses(stmt);
    printer.print(stmt);
    return printer.output;
}

std::string to_string(const Module &module) {
    StmtPrinter printer;
    printer.count_uses(block({module.checks, module.body}));
    printer.line("pipeline " + module.name);
    for (const Argument &argument : module.arguments) {
        constexpr const char *kinds[] = {"parameter", "input", "output"};
        std::vector<std::string> region;
        for (const ArgumentDimension &dimension : argument.dimensions) {
            if (!dimension.required_min) continue;
            std::string first = printer.text(dimension.required_min);
            region.push_back(fmt::format("[{}, {}]", first, printer.text(dimension.required_max)));
        }
        printer.line(fmt::format("{} {}: {}{}{}", kinds[size_t(argument.kind)], argument.name, to_string(argument.type),
                                 region.empty() ? "" : " covers ", join(region, " x ")));
    }
    ExprPrinter raw_fields; // These have the same names as the fields in the body.
    for (const Assumption &assumption : module.assumptions) {
        std::string condition = raw_fields.text(assumption.condition);
        for (const std::string &definition : raw_fields.take_definitions()) printer.line(definition);
        printer.line("this variant assumes " + condition);
    }
    printer.print(module.checks);
    printer.print(module.body);
    return printer.output;
}

} // namespace heddle::ir
