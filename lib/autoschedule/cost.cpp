#include "autoschedule/cost.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

Priced::Priced(const Layout &layout, const Member &member, int stage)
    : member(member), node(layout.structure.space.graph.nodes[member.func]), stage(node.stages[stage]),
      body(layout.structure.body(member.func, stage)), nest(member.nests[stage]),
      effort(layout.structure.space.bodies.effort(member.func, stage, body, nest.direction(), nest.unrollings)),
      box(layout.box_of(member, stage)) {}

double Priced::runs_of(Axes axes) const {
    const Loop *first = llvm::find_if(nest.loops, [&](const Loop &loop) {
        const bool repeats = loop.is_rolled() || (loop.axis >= first_rvar && loop.kind == ir::LoopKind::Unrolled);
        return repeats && ((axes & bit(loop.axis)) || loop.kind == ir::LoopKind::GpuThread);
    });
    return member.repeats * nest.runs_of(int(first - nest.loops.begin()));
}

int Priced::innermost() const {
    return int(llvm::find_if(nest.loops, [](const Loop &loop) { return loop.is_rolled() && loop.trips > 1; }) -
               nest.loops.begin());
}

double bytes_in(const Region &region, const Node &node, double row_overhead) {
    double row = node.bytes;
    for (const auto [d, span] : llvm::enumerate(region)) {
        row *= span.extent();
        if (d < node.whole.size() && span.extent() < node.whole[d].extent())
            return points_in(region) * node.bytes * (1 + row_overhead / row);
    }
    return row;
}

llvm::SmallVector<Intake, 4> find_intakes(Layout &layout, int root_stage, double row_overhead) {
    const Structure &structure = layout.structure;
    const Member &root = layout.members[0];
    llvm::SmallVector<Intake, 4> intakes;
    const int tile = root.nests[root_stage].at(Site::Tile);
    const double tiles = tile < 0 ? 1 : root.nests[root_stage].runs_of(tile);
    for (const Member &member : layout.members) {
        if (&member != &root && layout.root_stage_of(member) != root_stage) continue;
        for (const auto [stage, body] : llvm::enumerate(structure.expansions[member.func]->stages)) {
            if (&member == &root && int(stage) != root_stage) continue;
            for (const Read &read : body.reads) {
                auto is_same = [&](const Intake &intake) { return intake.func == read.callee; };
                if (layout.find(read.callee) || llvm::any_of(intakes, is_same)) continue;
                const Node &source = structure.space.graph.nodes[read.callee];
                if (const auto region = layout.read_at({root.func, root_stage, Site::Tile}, read.callee))
                    intakes.push_back({read.callee, tiles * std::min(bytes_in(*region, source, row_overhead),
                                                                     2 * source.whole_bytes())});
            }
        }
    }
    return intakes;
}

} // namespace heddle::autoschedule
