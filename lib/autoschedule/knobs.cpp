#include "autoschedule/knobs.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace heddle::autoschedule {

namespace {

constexpr int largest_body = 2500;

using Values = llvm::SmallVector<int, 10>;

bool any_stage(const Node &node, llvm::function_ref<bool(const Stage &)> test) {
    return llvm::any_of(node.stages, test);
}

Values methods_for(const Space &space, const Node &node) {
    if (!any_stage(node, [](const Stage &stage) { return !stage.ordered_axes.empty(); })) return {};
    Values methods{Accumulate, Sweep};
    if (any_stage(node, [](const Stage &stage) { return stage.is_total; })) methods.append({Spread, SpreadWide});
    if (any_stage(node, [](const Stage &stage) { return stage.is_total && !stage.free_axes.empty(); }))
        methods.push_back(Parts);
    if (any_stage(node, [](const Stage &stage) { return stage.is_histogram; })) {
        methods.push_back(Bins);
        if (space.has_gpu()) methods.push_back(SharedBins);
    }
    if (space.has_gpu() && any_stage(node, [](const Stage &stage) { return stage.factor_bytes > 0; }))
        methods.push_back(Matrix);
    return methods;
}

Values lanes_for(const Space &space, const Node &node) {
    const int bytes = node.func->types[0].bytes();
    if (space.has_gpu()) {
        Values lanes;
        for (int count = 1; count <= std::min(8, widest_gpu_access / bytes); count *= 2) lanes.push_back(count);
        return lanes;
    }
    const int vector = space.hardware.cpu.vector_bytes;
    return {1, vector / 8, vector / 4, vector / 2, vector};
}

} // namespace

Choice usual_choice(const Space &space, int func) {
    const Node &node = space.graph.nodes[func];
    Choice choice;
    auto &knobs = choice.knobs;
    knobs[Lanes] = space.has_gpu() ? 1 : space.hardware.cpu.vector_bytes / std::min(node.func->types[0].bytes(), 4);
    knobs[Vectors] = knobs[Rows] = knobs[Tasks] = 1;
    knobs[TileWidth] = space.has_gpu() ? 32 : 0;
    knobs[TileHeight] = space.has_gpu() ? 8 : 16;
    return choice;
}

Design usual_design(const Space &space) {
    Design design;
    for (const auto [func, node] : llvm::enumerate(space.graph.nodes)) {
        Choice &choice = design.emplace_back(usual_choice(space, int(func)));
        if (node.freedom.stays_inline || (node.freedom.may_inline && node.is_mere_read())) choice.place = Place::Inline;
    }
    return design;
}

Values values_of(Knob knob, const Structure &structure, int func) {
    const Space &space = structure.space;
    const Node &node = space.graph.nodes[func];
    if (!node.freedom.may_arrange) return {};
    const bool is_root = structure.design[func].place == Place::Root;
    const size_t dimensions = node.whole.size();
    auto has_extent = [&](int least, int most) {
        return llvm::any_of(node.whole,
                            [&](const Span &span) { return span.extent() >= least && span.extent() <= most; });
    };
    const bool has_channels = has_extent(1, 16);
    auto when = [](bool applies, const Values &values) { return applies ? values : Values(); };
    switch (knob) {
    case UpdateMethod: return methods_for(space, node);
    case Lanes: return lanes_for(space, node);
    case Channels: return has_extent(9, 16) ? Values{0, 4, 8, 16} : when(has_channels, {0, 4, 8});
    case Phases: return when(node.starts_fixed && structure.body(func, 0).periods != std::array{1, 1}, {0, 1});
    case Vectors: return {1, 2, 3, 4};
    case Rows: return when(dimensions > 1, {1, 2, 3, 4, 5, 6, 8});
    case RowAxis: {
        const auto wide = llvm::count_if(node.whole, [](const Span &span) { return span.extent() > widest_channel; });
        return when(wide > 2, wide > 3 ? Values{0, 1, 2} : Values{0, 1});
    }
    case ScalarUpdates:
        if (node.stages.size() > 2 && !space.has_gpu() && any_stage(node, std::mem_fn(&Stage::steps_along_rows)))
            return {NoUpdates, AllUpdates, RowScans};
        return when(node.stages.size() > 1, {NoUpdates, AllUpdates});
    case OthersInside: return when(dimensions > 2 || (dimensions == 2 && has_channels), {0, 1});
    case TileWidth:
        return when(is_root, space.has_gpu() ? Values{4, 8, 12, 16, 24, 28, 32, 56, 60, 64, 128}
                                             : Values{0, 16, 32, 64, 128, 256, 512, 1024});
    case TileHeight:
        return when(is_root, space.has_gpu() ? Values{1, 2, 4, 8, 16} : Values{0, 1, 4, 8, 16, 32, 64, 128, 256});
    case Tasks: {
        auto is_serial = [](const Stage &stage) { return stage.free_axes.empty() && !stage.ordered_axes.empty(); };
        return when(is_root && (!space.has_gpu() || any_stage(node, is_serial)), {0, 1});
    }
    case Steps: return when(!methods_for(space, node).empty(), {0, 2, 4, 8, 16, 32});
    case KnobCount: break;
    }
    return {};
}

bool is_small_enough_to_inline(const Structure &structure, int func) {
    const int size = structure.body(func, 0).size;
    return llvm::all_of(structure.uses[func], [&](const Structure::Use &use) {
        const Body &body = structure.body(use.func, use.stage);
        int64_t grown = body.size;
        for (const Read &read : body.reads)
            if (read.callee == func) grown += int64_t{read.calls} * size;
        return grown <= largest_body;
    });
}

} // namespace heddle::autoschedule
