// The directives of a stage that name another stage or a producer: compute_with, prefetch and streaming.
#include "lang/checks.h"
#include "lang/stage_editor.h"

namespace heddle {

using namespace lang;

namespace {

using Alignments = std::vector<std::pair<VarOrRVar, LoopAlignStrategy>>;

Alignment alignment_of(LoopAlignStrategy strategy) {
    if (strategy == LoopAlignStrategy::AlignStart) return Alignment::Start;
    return strategy == LoopAlignStrategy::AlignEnd ? Alignment::End : Alignment::None;
}

LoopLevel level_of(const Stage &stage, const VarOrRVar &loop) {
    return {Handles::func(Handles::function(stage)), loop, Handles::index(stage)};
}

void pair_with(const Stage &stage, const LoopLevel &level, LoopAlignStrategy all, const Alignments &by_loop,
               SourceLocation where) {
    StageEditor editor(stage, "compute_with", where);
    if (Handles::branch(stage) >= 0) editor.refuse("is applied to a specialization", "Apply it to the stage itself.");
    Pairing &pairing = editor.schedule().pairing = {Handles::level(level), alignment_of(all), {}, where};
    for (const auto &[loop, strategy] : by_loop) pairing.by_loop.emplace_back(loop.name(), alignment_of(strategy));
    editor.commit();
}

void add_prefetch(const Stage &stage, Source source, const VarOrRVar &at, const VarOrRVar &from, const Expr &offset,
                  PrefetchBoundStrategy strategy) {
    StageEditor editor(stage, "prefetch", at.location);
    Prefetch prefetch{.source = std::move(source), .at = at.name(), .from = from.name(), .where = at.location};
    prefetch.offset = parameter_index(offset, ErrorKind::Schedule,
                                      fmt::format("The offset in {}.prefetch()", stage.name()), at.location);
    prefetch.bounds = strategy == PrefetchBoundStrategy::Clamp         ? Prefetch::Bounds::Clamp
                      : strategy == PrefetchBoundStrategy::GuardWithIf ? Prefetch::Bounds::Guard
                                                                       : Prefetch::Bounds::Ignore;
    editor.schedule().prefetches.push_back(std::move(prefetch));
    editor.commit();
}

void stream(const Stage &stage, const char *directive, bool Streaming::*all, const std::vector<Func> &sources,
            SourceLocation where) {
    StageEditor editor(stage, directive, where);
    Streaming &streaming = editor.schedule().streaming;
    if (all) streaming.*all = true;
    for (const Func &source : sources) streaming.loads.push_back({Handles::function(source), {}, source.name()});
    streaming.where = where;
    editor.commit();
}

} // namespace

template <typename Self>
Self &LoopDirectives<Self>::compute_with(const Stage &other, Loop loop, LoopAlignStrategy align) {
    return compute_with(level_of(other, loop), align, loop.location);
}

template <typename Self>
Self &LoopDirectives<Self>::compute_with(const Stage &other, Loop loop, const Alignments &align) {
    return compute_with(level_of(other, loop), align, loop.location);
}

template <typename Self>
Self &LoopDirectives<Self>::compute_with(const LoopLevel &level, LoopAlignStrategy align, Where where) {
    auto &self = static_cast<Self &>(*this);
    pair_with(self, level, align, {}, where);
    return self;
}

template <typename Self>
Self &LoopDirectives<Self>::compute_with(const LoopLevel &level, const Alignments &align, Where where) {
    auto &self = static_cast<Self &>(*this);
    pair_with(self, level, LoopAlignStrategy::Auto, align, where);
    return self;
}

template <typename Self>
Self &LoopDirectives<Self>::prefetch(const Func &source, Loop at, Loop from, const Expr &offset,
                                     PrefetchBoundStrategy strategy) {
    auto &self = static_cast<Self &>(*this);
    add_prefetch(self, {.function = Handles::function(source), .name = source.name()}, at, from, offset, strategy);
    return self;
}

template <typename Self>
Self &LoopDirectives<Self>::prefetch(const heddle::Parameter &source, Loop at, Loop from, const Expr &offset,
                                     PrefetchBoundStrategy strategy) {
    auto &self = static_cast<Self &>(*this);
    if (!source.defined() || !source.is_buffer())
        StageEditor(self, "prefetch", at.location).refuse("is given no buffer", "Give it a Func or an ImageParam.");
    add_prefetch(self, {.buffer = Handles::parameter(source), .name = source.name()}, at, from, offset, strategy);
    return self;
}

template <typename Self>
Self &LoopDirectives<Self>::stream_loads(const std::vector<Func> &sources, Where where) {
    stream(static_cast<Self &>(*this), "stream_loads", nullptr, sources, where);
    return static_cast<Self &>(*this);
}

template <typename Self>
Self &LoopDirectives<Self>::stream_loads(Where where) {
    stream(static_cast<Self &>(*this), "stream_loads", &Streaming::all_loads, {}, where);
    return static_cast<Self &>(*this);
}

template <typename Self>
Self &LoopDirectives<Self>::stream_stores(Where where) {
    stream(static_cast<Self &>(*this), "stream_stores", &Streaming::stores, {}, where);
    return static_cast<Self &>(*this);
}

template <typename Self>
Self &LoopDirectives<Self>::sme_streaming(bool enable, Loop loop) {
    const StageEditor editor(static_cast<Self &>(*this), "sme_streaming", loop.location);
    if (enable) editor.refuse("asks for SME, which Heddle has no back end for", "Vectorize it for NEON instead.");
    return static_cast<Self &>(*this);
}

template <typename Self>
Self &LoopDirectives<Self>::hexagon(Loop loop) {
    StageEditor(static_cast<Self &>(*this), "hexagon", loop.location)
        .refuse("asks for Hexagon, which Heddle has no back end for", "Schedule it for the CPU or for CUDA.");
}

// loop_directives.cpp instantiates the classes, and with them the members that it defines.
#define HEDDLE_INSTANTIATE(Self)                                                                                       \
    template Self &LoopDirectives<Self>::compute_with(const Stage &, Loop, LoopAlignStrategy);                         \
    template Self &LoopDirectives<Self>::compute_with(const Stage &, Loop, const Alignments &);                        \
    template Self &LoopDirectives<Self>::compute_with(const LoopLevel &, LoopAlignStrategy, Where);                    \
    template Self &LoopDirectives<Self>::compute_with(const LoopLevel &, const Alignments &, Where);                   \
    template Self &LoopDirectives<Self>::prefetch(const Func &, Loop, Loop, const Expr &, PrefetchBoundStrategy);      \
    template Self &LoopDirectives<Self>::stream_loads(const std::vector<Func> &, Where);                               \
    template Self &LoopDirectives<Self>::stream_loads(Where);                                                          \
    template Self &LoopDirectives<Self>::stream_stores(Where);                                                         \
    template Self &LoopDirectives<Self>::sme_streaming(bool, Loop);                                                    \
    template Self &LoopDirectives<Self>::hexagon(Loop);
HEDDLE_INSTANTIATE(Func)  // NOLINT(bugprone-macro-parentheses)
HEDDLE_INSTANTIATE(Stage) // NOLINT(bugprone-macro-parentheses)
#undef HEDDLE_INSTANTIATE

namespace {

// GCC cannot tell this overload from the member template in an explicit instantiation, but emits it for its address.
template <typename Self>
using PrefetchInput = Self &(LoopDirectives<Self>::*)(const heddle::Parameter &, const VarOrRVar &, const VarOrRVar &,
                                                      const Expr &, PrefetchBoundStrategy);
[[gnu::used]] const PrefetchInput<Func> prefetch_for_func = &LoopDirectives<Func>::prefetch;
[[gnu::used]] const PrefetchInput<Stage> prefetch_for_stage = &LoopDirectives<Stage>::prefetch;

} // namespace

} // namespace heddle
