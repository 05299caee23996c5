#include "driver/schedule_page.h"

#include "arith/build.h"
#include "driver/executable.h"
#include "driver/ptxas.h"
#include "driver/stage_graph.h"
#include "ir/print.h"
#include "ir/walk.h"
#include "lower/lower.h"

#include <fmt/core.h>
#include <heddle/profile.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>

namespace heddle::driver {

namespace {

using html::escaped;
using Rows = std::vector<std::vector<std::string>>;

std::string product(llvm::ArrayRef<ir::Expr> factors) {
    constexpr size_t longest_text = 60;
    std::vector<std::string> texts;
    for (const ir::Expr factor : factors) {
        const std::string text = factor ? ir::to_string(factor) : "1";
        texts.push_back(text.size() > longest_text            ? "(known at run time)"
                        : text.find(' ') == std::string::npos ? escaped(text)
                                                              : "(" + escaped(text) + ")");
    }
    return texts.empty() ? "1" : llvm::join(texts, " × ");
}

const char *to_string(const ir::Buffer &buffer, bool in_kernel) {
    switch (buffer.memory) {
    case ir::Memory::Stack: return !in_kernel ? "stack" : buffer.in_registers ? "registers" : "each thread's own";
    case ir::Memory::Shared: return "shared";
    case ir::Memory::Device: return "device";
    case ir::Memory::Mirrored: return "host and device";
    default: return buffer.stack_bytes ? "stack if small, else heap" : "heap";
    }
}

std::string allocations_of(const ir::Module &module) {
    Rows rows;
    llvm::DenseSet<const ir::Buffer *> seen;
    auto add = [&](const ir::Stmt &stmt, bool in_kernel) {
        const auto *allocation = ir::as<ir::Allocate>(stmt);
        if (!allocation || !seen.insert(allocation->buffer).second) return;
        const ir::Buffer &buffer = *allocation->buffer;
        rows.push_back({escaped(buffer.name), to_string(buffer, in_kernel), ir::to_string(buffer.type),
                        product(allocation->extents)});
    };
    ir::for_each_stmt(module.body, [&](const ir::Stmt &stmt) {
        if (ir::as<ir::Launch>(stmt)) ir::for_each_stmt(stmt, [&](const ir::Stmt &inner) { add(inner, true); });
        add(stmt, false);
    });
    return html::table({"Allocation", "Memory", "Type", "Elements"}, rows);
}

std::string regions_of(const plan::Outline &outline, html::Sources &sources) {
    Rows rows;
    for (const plan::Outline::Placement &each : outline.placements) {
        std::vector<std::string> extents;
        for (const std::string &extent : each.region) extents.push_back(escaped(extent));
        rows.push_back({escaped(each.func), escaped(each.computed_at), escaped(each.stored_at),
                        llvm::join(extents, "<br>"), sources.link(each.where)});
    }
    return html::table({"Func", "Computed at", "Stored at", "Extents computed each time", ""}, rows);
}

std::string kernels_of(const ir::Module &module, const std::string &ptx, int capability) {
    if (ptx.empty()) return "";
    const std::vector<KernelResources> resources = measure_kernels(ptx, capability);
    Rows rows;
    ir::for_each_stmt(module.body, [&](const ir::Stmt &stmt) {
        const auto *launch = ir::as<ir::Launch>(stmt);
        if (!launch) return;
        const KernelResources *used = rows.size() < resources.size() ? &resources[rows.size()] : nullptr;
        rows.push_back({escaped(launch->name), product(launch->blocks), product(launch->threads),
                        launch->shared_bytes ? product(launch->shared_bytes) : "0",
                        used ? std::to_string(used->registers) : "needs ptxas",
                        used ? fmt::format("{} ({} spilled)", used->local_bytes, used->spilled_bytes) : ""});
    });
    return html::table({"Kernel", "Blocks", "Threads", "Shared bytes", "Registers", "Local bytes"}, rows);
}

/// Of the last pipeline of that name to have been compiled and run.
class Profile {
public:
    explicit Profile(std::string name) : name_(std::move(name)) {
        heddle_profile_rows([](void *self, const heddle_profile_row *row) { static_cast<Profile *>(self)->add(*row); },
                            this);
    }

    std::string text() const {
        if (calls_ == 0) return "";
        return fmt::format("<p>{} call{}, {} ms each on the host.\n", calls_, calls_ == 1 ? "" : "s",
                           milliseconds(seconds_)) +
               html::table({"Func", "ms", "", "Threads", "Peak bytes", "Recomputed"}, funcs_) +
               html::table({"On the device", "ms", "Times", "Bytes"}, device_) +
               html::table({"Accesses of", "Memory", "By warps", "Transactions over the least"}, accesses_);
    }

private:
    std::string milliseconds(double seconds) const { return fmt::format("{:.3f}", 1e3 * seconds / double(calls_)); }

    static std::string if_known(double value, int decimals) {
        return value > 0 ? fmt::format("{:.{}f}", value, decimals) : "";
    }

    void add(const heddle_profile_row &row) {
        if (row.pipeline != name_) return;
        const std::string name = escaped(row.name);
        if (row.kind == HEDDLE_PROFILE_PIPELINE) {
            calls_ = row.count;
            seconds_ = row.seconds;
            funcs_ = device_ = accesses_ = {};
        } else if (row.kind == HEDDLE_PROFILE_FUNC) {
            funcs_.push_back(
                {name, row.in_kernel ? "in a kernel" : milliseconds(row.seconds),
                 row.in_kernel ? "" : fmt::format("<meter value=\"{:.3f}\"></meter>", row.seconds / seconds_),
                 if_known(row.threads, 1), if_known(double(row.bytes), 0),
                 (row.in_kernel ? "at most " : "") + if_known(row.recomputation, 2)});
        } else if (row.kind <= HEDDLE_PROFILE_COPY) {
            device_.push_back({(row.kind == HEDDLE_PROFILE_KERNEL ? "kernel " : "copy ") + name,
                               milliseconds(row.seconds), if_known(double(row.count) / double(calls_), 1),
                               if_known(double(row.bytes) / double(calls_), 0)});
        } else {
            constexpr double wasteful = 1.5; // A dense row that only starts out of line takes 1.25.
            const bool is_global = row.kind == HEDDLE_PROFILE_GLOBAL_ACCESSES;
            const double excess = double(row.transactions) / double(row.least_transactions);
            const char *verdict = is_global ? " <mark>uncoalesced</mark>" : " <mark>bank conflicts</mark>";
            accesses_.push_back({name, is_global ? "global" : "shared", std::to_string(row.count / calls_),
                                 if_known(excess, 2) + (excess >= wasteful ? verdict : "")});
        }
    }

    std::string name_;
    int64_t calls_ = 0;
    double seconds_ = 0;
    Rows funcs_, device_, accesses_;
};

std::string preformatted(const std::string &text) {
    return text.empty() ? "" : "<pre>" + escaped(text) + "</pre>\n";
}

std::string describe(const ExportedPipeline &pipeline, size_t number, const Machine &machine, html::Sources &sources) {
    const plan::Request &request = pipeline.source.request();
    const ir::Module module = pipeline.lower(0);
    const Listing code = compile_to_text(module, machine);
    plan::Outline outline = lower::outline(request);
    for (plan::LoopLine &line : outline.loops) line.text = escaped(line.text) + "  " + sources.link(line.where);

    const std::pair<const char *, std::string> parts[] = {
        {"Warnings", preformatted(llvm::join(module.warnings, "\n"))},
        {"Profile", Profile(request.name).text()},
        {"Kernels", kernels_of(module, code.ptx, machine.options.cuda_capability)},
        {"Stages",
         "<p>Inputs and outputs are green, and inline Funcs dashed.\n" + draw_stage_graph(outline.funcs, sources)},
        {"Loops", html::tree(outline.loops)},
        {"Regions", regions_of(outline, sources)},
        {"Allocations", allocations_of(module)},
        {"Statements", html::tree_of_listing(pipeline.statements)},
        {"PTX", preformatted(code.ptx)},
        {"Assembly", preformatted(code.host)},
    };
    std::string contents, body;
    for (const auto &[title, part] : parts) {
        if (part.empty()) continue;
        contents += fmt::format("<a href=\"#{0}{1}\">{0}</a>", title, number);
        body += fmt::format("<h2 id=\"{0}{1}\">{0}</h2>\n{2}", title, number, part);
    }
    return fmt::format("<h1>{}</h1>\n<p>{}\n<nav>{}<a href=\"#Source\">Source</a></nav>\n{}", escaped(request.name),
                       escaped(pipeline.target), contents, body);
}

} // namespace

std::string schedule_page(const std::string &title, const ExportedPipelines &pipelines, const Machine &machine) {
    html::Sources sources;
    std::string body;
    for (const auto [number, pipeline] : llvm::enumerate(pipelines))
        body += describe(*pipeline, number, machine, sources);
    return html::page(title, body + "<h2 id=\"Source\">Source</h2>\n" + sources.excerpts());
}

} // namespace heddle::driver
