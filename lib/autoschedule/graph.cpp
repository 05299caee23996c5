#include "autoschedule/graph.h"

#include "arith/build.h"
#include "autoschedule/estimates.h"
#include "ir/walk.h"
#include "plan/matrix_tiles.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace heddle::autoschedule {

using namespace ir;

namespace {

/// A region that no machine could store is one that only its consumers' own points can stand for.
constexpr double most_points = 1e11, stand_in_extent = 256;

Span span_of(const Interval &interval, ReachAnalysis &reach) {
    return {reach(interval.min).low, std::max(reach(interval.min).low, reach(interval.max).high),
            is_const(interval.max - interval.min), is_const(interval.min) && is_const(interval.max)};
}

void sort_axes(Stage &stage, int own, ReachAnalysis &reach) {
    const plan::Stage &source = *stage.source;
    Axes free = 0, in_coordinates = 0;
    for (const auto [d, coordinate] : llvm::enumerate(source.coordinates)) {
        in_coordinates |= reach.axes_of(coordinate);
        const Reach &stored = stage.stored[d];
        const bool is_in_place = llvm::all_of(
            source.calls, [&, d = d, at = coordinate](Expr call) { return call->callee != own || call[d] == at; });
        if (stored.slopes.size() != 1 || !is_in_place) continue;
        const auto [axis, step] = stored.slopes[0];
        const bool is_digit = axis >= first_rvar && source.earlier_stores.empty() && std::abs(step) >= 1 &&
                              reach.axes_of(coordinate - reach.symbol_of(axis)->expr * int64_t(step)) == 0 &&
                              !coordinate->varies_in_time;
        if ((!source.is_pure[d] && !is_digit) || (free & bit(axis))) continue;
        free |= bit(axis);
        stage.free_axes.push_back(axis);
    }
    Axes ordered = 0;
    for (int axis = first_rvar; axis < first_rvar + int(source.domain.size()); axis++) {
        if (free & bit(axis)) continue;
        stage.ordered_axes.push_back(axis);
        ordered |= bit(axis);
    }
    if (!ordered || !source.reduction || !source.earlier_stores.empty()) return;
    stage.is_total = !(ordered & in_coordinates) && (source.reduction->commutative || source.reduction->key >= 0);
    stage.is_histogram = (ordered & in_coordinates) && source.reduction->commutative && source.values.size() == 1;
}

/// Whether the order in which a reduction takes its terms can change its result.
bool rounds(const plan::Reduction &reduction) {
    return reduction.key < 0 && llvm::any_of(reduction.combined, [](Expr e) { return e.type().is_float(); });
}

bool calls_extern(llvm::ArrayRef<Expr> roots, bool impure_only) {
    return llvm::any_of(find_all(roots, Op::Extern),
                        [&](Expr call) { return !impure_only || call->value != int64_t(ExternKind::Pure); });
}

/// Whether a call of the Func may put loops of updates in the caller's innermost one.
bool brings_loops(const Node &callee) {
    if (callee.freedom.may_inline) return llvm::any_of(callee.stages, std::mem_fn(&Stage::is_dear_to_unroll));
    const auto &level = callee.func->source->schedule.compute;
    return callee.stages.size() > 1 && !callee.func->is_output() &&
           (!level || level->kind == lang::Level::Kind::Inline);
}

} // namespace

Reads find_reads(llvm::ArrayRef<Expr> roots, ReachAnalysis &reach) {
    Reads reads;
    for (Expr call : find_all(roots, Op::Call)) {
        Reaches coordinates = reach(call->operands);
        auto *alike = llvm::find_if(reads, [&](const Read &read) {
            return read.callee == call->callee &&
                   std::ranges::equal(read.coordinates, coordinates, {}, &Reach::slopes, &Reach::slopes);
        });
        if (alike == reads.end()) {
            reads.push_back({call->callee, std::move(coordinates)});
            continue;
        }
        for (auto [known, more] : llvm::zip_equal(alike->coordinates, coordinates)) known.widen(more);
        alike->calls++;
    }
    return reads;
}

bool Node::is_mere_read() const {
    return stages.size() == 1 && llvm::all_of(stages[0].source->values, [](ir::Expr value) {
               while (value.op() == ir::Op::Cast) value = value[0];
               return value.op() == ir::Op::Call || value->operands.empty();
           });
}

Region Node::grown(Region required) const {
    for (const Stage &stage : llvm::reverse(llvm::drop_begin(stages, stages.empty() ? 0 : 1))) {
        const Box box{required, stage.domain};
        include(required, over(stage.stored, box));
        for (const Read &read : stage.reads)
            if (read.callee == func->id) include(required, over(read.coordinates, box));
    }
    for (const auto [d, shape] : llvm::enumerate(func->shapes))
        if (shape.bound.bounded() && !whole.empty()) required[d] = whole[d];
    return required;
}

Graph::Graph(const plan::Request &request, SourceLocation where)
    : snapshot_(request), freedoms_(find_freedoms(snapshot_.request())), plan_(with_all_stored(), module_),
      reach_(plan_.program), where_(where) {
    set_estimates(request, plan_, reach_, where);
    for (const plan::Func &func : plan_.program.funcs) add_node(func);
    llvm::DenseMap<const lang::Function *, int> indices;
    for (const auto [index, function] : llvm::enumerate(scripted_functions(plan_.request)))
        indices[function.get()] = int(index);
    for (Node &node : nodes) {
        node.is_wrapper = wrapped_.contains(node.func->source);
        const auto found = indices.find(node.is_wrapper ? wrapped_.lookup(node.func->source) : node.func->source);
        if (found != indices.end()) node.script_index = found->second;
        if (node.is_wrapper) nodes[node.callees.at(0)].wrapper = node.func->id;
    }
    find_wholes();
}

/// So that importing inlines nothing that is still to be decided.
const plan::Request &Graph::with_all_stored() {
    wrapped_ = wrap_updated_funcs(snapshot_.request(), freedoms_);
    const auto root = std::make_shared<const lang::Level>(lang::Level{.kind = lang::Level::Kind::Root});
    for (const auto &function : scripted_functions(snapshot_.request())) {
        if (freedoms_.lookup(function.get()).may_place) function->schedule.compute = root;
        if (wrapped_.contains(function->global_wrapper.get())) function->global_wrapper->schedule.compute = root;
    }
    return snapshot_.request();
}

Stage Graph::make_stage(const plan::Func &func, const plan::Stage &source) {
    Stage stage{.source = &source, .roots = source.values};
    for (const plan::PointStore &store : source.earlier_stores) {
        llvm::append_range(stage.roots, store.values);
        llvm::append_range(stage.roots, store.coordinates);
    }
    llvm::append_range(stage.roots, source.early_effects);
    llvm::append_range(stage.roots, source.effects);
    if (source.external)
        for (const plan::ExternCall::Argument &argument : source.external->arguments)
            stage.roots.push_back(argument.value);
    stage.roots.push_back(source.data_condition);
    llvm::append_range(stage.roots, source.coordinates);
    stage.does_nothing = is_false(source.data_condition) || llvm::any_of(source.conditions, is_false);
    stage.is_dear_to_unroll = !is_true(source.data_condition);

    stage.reads = find_reads(stage.roots, reach_);
    stage.stored = reach_(source.coordinates);
    for (const Interval &interval : source.domain) {
        require_estimate(reach_(interval.max - interval.min), source.name, plan_, where_);
        stage.domain.push_back(span_of(interval, reach_));
    }
    for (const Read &read : stage.reads) {
        stage.reads_itself |= read.callee == func.id;
        if (plan_.program.funcs[read.callee].is_input()) continue;
        stage.is_dear_to_unroll |= read.callee != func.id && brings_loops(nodes[read.callee]);
        for (const Reach &coordinate : read.coordinates) require_estimate(coordinate, source.name, plan_, where_);
    }
    sort_axes(stage, func.id, reach_);
    if (plan_.request.strict_float && source.reduction && rounds(*source.reduction))
        stage.is_total = stage.is_histogram = false;
    if (stage.is_total && stage.free_axes.size() >= 2) stage.factor_bytes = plan::matrix_factor_bytes(source);
    return stage;
}

void Graph::add_node(const plan::Func &func) {
    Node &node = nodes.emplace_back(Node{.func = &func, .freedom = freedoms_.lookup(func.source)});
    for (const ir::Type type : func.types) node.bytes += type.bytes();
    if (func.is_inlined) return;
    node.needs_host = func.tracing.stores || func.tracing.realizations;
    for (const plan::Stage &source : func.stages) {
        const Stage &stage = node.stages.emplace_back(make_stage(func, source));
        node.needs_order |= !source.effects.empty() || !source.early_effects.empty() || calls_extern(stage.roots, true);
        node.needs_host |= node.needs_order || calls_extern(stage.roots, false);
        for (const Read &read : stage.reads) {
            node.needs_host |= plan_.program.funcs[read.callee].tracing.loads;
            if (read.callee != func.id && !llvm::is_contained(node.callees, read.callee))
                node.callees.push_back(read.callee);
        }
    }
    if (node.needs_order || (node.needs_host && plan_.request.cuda_capability))
        node.freedom.may_inline = node.freedom.may_nest = false;
}

void Graph::find_wholes() {
    for (Node &node : llvm::reverse(nodes)) {
        const plan::Func &func = *node.func;
        if (func.is_output()) {
            include(node.whole, output_region(func, plan_, reach_));
            node.is_used = true;
            node.starts_fixed = llvm::all_of(llvm::seq(0, int(std::min<size_t>(func.dimensions, 2))), [&](int d) {
                return is_const(plan_.signature.field_of(*func.source->output_buffers[0], Op::BufferMin, d));
            });
        }
        if (!node.is_used) continue;
        for (const auto [d, shape] : llvm::enumerate(func.shapes))
            if (shape.bound.bounded() && !reach_(shape.bound.max).unknown) node.whole[d] = span_of(shape.bound, reach_);
        node.whole = node.grown(node.whole);
        for (const Stage &stage : node.stages) {
            for (const Read &read : stage.reads) {
                if (read.callee == func.id) continue;
                include(nodes[read.callee].whole, over(read.coordinates, {node.whole, stage.domain}));
                nodes[read.callee].is_used = true;
            }
        }
    }
    for (Node &node : nodes) {
        auto is_endless = [](const Span &span) { return span.extent() > far / 2 && !span.is_fixed; };
        const bool is_unbounded = llvm::any_of(node.whole, [](const Span &span) { return span.extent() > far; });
        if (node.func->is_output() || (!is_unbounded && points_in(node.whole) < most_points)) continue;
        for (Span &span : node.whole)
            if (is_endless(span) || span.extent() > 1 << 16) span = {0, stand_in_extent - 1, false, false};
        if (node.freedom.may_nest) node.freedom = {.stays_inline = node.freedom.may_inline};
    }
}

std::vector<Region> Graph::output_regions() const {
    std::vector<Region> regions;
    for (const auto &output : plan_.request.outputs)
        regions.push_back(
            llvm::find_if(nodes, [&](const Node &node) { return node.func->source == output.get(); })->whole);
    return regions;
}

} // namespace heddle::autoschedule
