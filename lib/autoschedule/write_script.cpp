#include "autoschedule/write_script.h"

#include "autoschedule/layout.h"

#include <llvm/ADT/STLExtras.h>

namespace heddle::autoschedule {

using enum ir::LoopKind;

namespace {

constexpr size_t block_axes = 3;

LoopName name_of_axis(int axis, char suffix = 0) {
    if (axis < first_rvar) return {LoopName::Kind::Dimension, axis, suffix};
    return {LoopName::Kind::RVar, axis - first_rvar, suffix};
}

StageName name_of(const Node &node, int stage = 0) {
    return {node.script_index, stage, node.is_wrapper ? StageName::Role::Wrapper : StageName::Role::Own};
}

LoopName name_of(const Loop &loop) {
    return name_of_axis(loop.axis, loop.suffix);
}

std::vector<LoopName> names_of(const Nest &nest, ir::LoopKind kind) {
    std::vector<LoopName> names;
    for (const Loop &loop : nest.loops)
        if (loop.kind == kind) names.push_back(name_of(loop));
    return names;
}

LoopName name_at(const Nest &nest, Site site) {
    return name_of(nest.loops[nest.at(site)]);
}

class StageWriter {
public:
    StageWriter(Script &script, StageName subject, const Stage &stage, const Nest &nest)
        : script_(script), subject_(subject), stage_(stage), nest_(nest) {
        for (size_t r = 0; r < stage.domain.size(); r++) order_.push_back(name_of_axis(first_rvar + int(r)));
        for (const auto [d, is_pure] : llvm::enumerate(stage.source->is_pure))
            if (is_pure) order_.push_back(name_of_axis(int(d)));
    }

    void write(Setting setting) {
        const bool is_kernel = setting == Setting::GpuRoot;
        if (nest_.method == Bins && setting != Setting::CpuRoot) add(Verb::Atomic);
        const size_t start = script_.size();
        for (const LoopName &whole : std::vector(order_)) split(whole);
        if (nest_.method == Bins && setting == Setting::CpuRoot) return write_partial_histograms();
        if (nest_.method == SharedBins) return write_shared_histograms();
        if (nest_.method == Matrix) return write_matrix_tile();
        reorder();
        for (const Loop &loop : nest_.loops) {
            if (loop.kind == Vectorized && !merge_with_split(loop, start)) add(Verb::Vectorize, {name_of(loop)});
            if (loop.kind == Unrolled) add(Verb::Unroll, {name_of(loop)});
            if (loop.kind == Parallel) add(Verb::Parallel, {name_of(loop)});
        }
        write_threads();
        if (is_kernel) write_blocks();
    }

private:
    void add(Verb verb, std::vector<LoopName> loops = {}) { script_.push_back({subject_, verb, std::move(loops)}); }

    /// From the outside in, so that every inner extent is a constant.
    void split(LoopName whole) {
        llvm::SmallVector<const Loop *, 4> digits;
        int factor = 1;
        for (const Loop &loop : nest_.loops) {
            if (name_of_axis(loop.axis) != whole || loop.size == 0) continue;
            digits.push_back(&loop);
            factor *= loop.size;
        }
        llvm::sort(digits, [](const Loop *a, const Loop *b) { return a->digit > b->digit; });
        for (const Loop *digit : digits) {
            const bool is_guarded = !whole.suffix && (nest_.guarded & bit(digit->axis));
            script_.push_back({subject_, Verb::Split, {whole, whole, name_of(*digit)}, factor, is_guarded});
            order_.insert(llvm::find(order_, whole), name_of(*digit));
            whole = name_of(*digit);
            factor /= digit->size;
        }
    }

    /// Names only as many loops, from the innermost, as it has to.
    void reorder() {
        std::vector<LoopName> wanted;
        for (const Loop &loop : nest_.loops) wanted.push_back(name_of(loop));
        while (!wanted.empty() && wanted.back() == order_[wanted.size() - 1]) wanted.pop_back();
        while (!wanted.empty() && wanted[0] == order_[0]) {
            wanted.erase(wanted.begin());
            order_.erase(order_.begin());
        }
        if (!wanted.empty()) add(Verb::Reorder, wanted);
    }

    /// `vectorize(x, 8)` says in one directive what a split and `vectorize(xv)` say in two.
    bool merge_with_split(const Loop &loop, size_t start) {
        auto names_it = [&](const Directive &directive) { return llvm::is_contained(directive.loops, name_of(loop)); };
        const auto own = llvm::drop_begin(script_, start);
        if (loop.size == 0 || loop.digit > 0 || llvm::count_if(own, names_it) != 1) return false;
        Directive &split = *llvm::find_if(own, names_it);
        split.verb = Verb::Vectorize;
        split.loops.resize(1);
        return true;
    }

    void write_threads() {
        std::vector<LoopName> threads;
        for (const Loop &loop : nest_.loops) {
            if (loop.is_fused)
                add(Verb::Fuse, {threads.back(), name_of(loop), threads.back()});
            else if (loop.kind == GpuThread)
                threads.push_back(name_of(loop));
        }
        if (!threads.empty()) add(Verb::GpuThreads, threads);
    }

    void write_blocks() {
        std::vector<LoopName> blocks = names_of(nest_, GpuBlock);
        if (blocks.empty() && names_of(nest_, GpuThread).empty()) return add(Verb::GpuSingleThread);
        for (; blocks.size() > block_axes; blocks.erase(blocks.begin() + block_axes))
            add(Verb::Fuse, {blocks[block_axes - 1], blocks[block_axes], blocks[block_axes - 1]});
        add(Verb::GpuBlocks, blocks);
    }

    void write_matrix_tile() {
        reorder();
        add(Verb::TensorCore, {name_of(nest_.loops[0]), name_of(nest_.loops[1]), name_of(nest_.loops[2])});
        if (!names_of(nest_, GpuBlock).empty()) write_blocks();
    }

    void write_partial_histograms() {
        const LoopName part{LoopName::Kind::Partial, 0};
        add(Verb::Rfactor, {names_of(nest_, Parallel).at(0), part});
        auto partial = [&](int stage) { return StageName{subject_.func, stage, StageName::Role::Partial}; };
        script_.push_back({partial(0), Verb::ComputeRoot});
        for (const int stage : {0, 1}) script_.push_back({partial(stage), Verb::Parallel, {part}});
    }

    void write_shared_histograms() {
        const LoopName part = names_of(nest_, GpuBlock).at(0);
        add(Verb::Rfactor, {part, {LoopName::Kind::Partial, 0}});
        const StageName totals = subject_;
        std::vector<LoopName> counting, bins;
        for (const Loop &loop : nest_.loops)
            if (loop.kind != GpuBlock) counting.push_back(name_of(loop));
        for (const auto [d, is_pure] : llvm::enumerate(stage_.source->is_pure))
            if (!is_pure) bins.push_back(name_of_axis(int(d)));
        const LoopName thread = name_of_axis(bins[0].position, 't');
        auto share_bins = [&] {
            script_.push_back({subject_, Verb::Split, {bins[0], bins[0], thread}, nest_.threads()[0], true});
            add(Verb::GpuThreads, {thread});
        };

        subject_ = {totals.func, 0, StageName::Role::Partial};
        share_bins();
        subject_.stage = 1;
        add(Verb::Atomic);
        add(Verb::Reorder, counting);
        if (nest_.lanes > 1) add(Verb::Vectorize, names_of(nest_, Vectorized));
        write_threads();

        subject_ = totals;
        add(Verb::Atomic);
        share_bins();
        std::vector<LoopName> merging = bins;
        merging.push_back(thread);
        llvm::append_range(merging, names_of(nest_, GpuBlock));
        add(Verb::Reorder, merging);
        write_blocks();
        script_.push_back({{totals.func, 0, StageName::Role::Partial}, Verb::ComputeAt, {part}, 0, false, totals});
    }

    Script &script_;
    StageName subject_;
    const Stage &stage_;
    const Nest &nest_;
    std::vector<LoopName> order_; ///< The loops as they stand, innermost first.
};

void write_placement(Script &script, const Layout &layout, const Member &member) {
    const std::vector<Node> &nodes = layout.structure.space.graph.nodes;
    const StageName subject = name_of(nodes[member.func]);
    const Choice &choice = layout.structure.design[member.func];
    if (choice.place == Place::Root) return script.push_back({subject, Verb::ComputeRoot});
    const StageName host = name_of(nodes[choice.spot.func], choice.spot.stage);
    const Nest &nest = layout.find(choice.spot.func)->nests[choice.spot.stage];
    if (member.slides) script.push_back({subject, Verb::StoreAt, {name_at(nest, Site::Tile)}, 0, false, host});
    script.push_back({subject, Verb::ComputeAt, {name_at(nest, choice.spot.site)}, 0, false, host});
}

void write_group(Script &script, const Structure &structure, int root) {
    const std::vector<Node> &nodes = structure.space.graph.nodes;
    const Layout layout(structure, root);
    if (!layout.is_feasible) {
        for (int func = root; func >= 0; func--)
            if (structure.group[func] == root && nodes[func].freedom.may_place)
                script.push_back({name_of(nodes[func]), Verb::ComputeRoot});
        return;
    }
    for (const Member &member : layout.members) {
        const Node &node = nodes[member.func];
        if (node.freedom.may_place) write_placement(script, layout, member);
        if (!node.freedom.may_arrange || node.needs_order) continue;
        for (const auto [number, nest] : llvm::enumerate(member.nests)) {
            if (member.is_absorbed(int(number)) || node.stages[number].does_nothing) continue;
            StageWriter(script, name_of(node, int(number)), node.stages[number], nest).write(member.setting);
        }
    }
}

} // namespace

Script write_script(const Space &space, Design design) {
    const Structure structure(space, design);
    Script script;
    for (int func = int(design.size()); func-- > 0;)
        if (structure.group[func] == func) write_group(script, structure, func);
    return script;
}

} // namespace heddle::autoschedule
