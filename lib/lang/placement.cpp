// The directives that concern a whole Func: where it is computed and stored, and over what region.
#include "lang/checks.h"
#include "lang/define.h"
#include "lang/revision.h"

#include <algorithm>

namespace heddle {

using namespace lang;

namespace {

size_t dimension_named(const Function &function, const Var &var, const char *directive, SourceLocation where) {
    require_defined(function, fmt::format("{}()", directive), ErrorKind::Schedule, where);
    const auto found = std::ranges::find(function.variables, var.name());
    if (found == function.variables.end())
        refuse(ErrorKind::Schedule, where,
               fmt::format("{}.{}() names {}, which is not a dimension of the Func.", function.name, directive,
                           var.name()),
               fmt::format("Its dimensions are ({}).", join(function.variables)));
    return found - function.variables.begin();
}

/// Sets one of a dimension's sizes, which must be at least 1.
void set_size(Function &function, const Var &var, const char *directive, Node DimensionSchedule::*field,
              const Expr &size, SourceLocation where) {
    DimensionSchedule &schedule = function.schedule.dimensions[dimension_named(function, var, directive, where)];
    const std::string what = fmt::format("The size in {}.{}()", function.name, directive);
    const Node node = parameter_index(size, ErrorKind::Schedule, what, where);
    if (node->op == ir::Op::Const && node->value < 1)
        refuse(ErrorKind::Schedule, where, fmt::format("{} is {}.", what, node->value), "Give at least 1.");
    schedule.*field = node;
    schedule.where = where;
    function.revision = next_revision();
}

Estimate checked_estimate(const Function &function, const Expr &min, const Expr &extent, SourceLocation where) {
    const std::string what = "An estimate for " + function.name;
    return {parameter_index(min, ErrorKind::Schedule, what, where),
            parameter_index(extent, ErrorKind::Schedule, what, where)};
}

} // namespace

LoopLevel::LoopLevel() : level_(std::make_shared<Level>()) {}

LoopLevel::LoopLevel(const Func &func, const VarOrRVar &loop, int stage_index) : LoopLevel() {
    if (stage_index < -1)
        refuse(ErrorKind::Schedule, loop.location, fmt::format("A LoopLevel cannot have the stage {}.", stage_index),
               "Stage 0 is the pure definition, and stage 1 the first update.");
    *level_ = {Level::Kind::Loop, Handles::function(func), func.name(), loop.name(), stage_index};
}

LoopLevel LoopLevel::inlined() {
    return {};
}

LoopLevel LoopLevel::root() {
    LoopLevel result;
    result.level_->kind = Level::Kind::Root;
    return result;
}

void LoopLevel::set(const LoopLevel &other) {
    *level_ = *other.level_;
    level_->revision = next_revision();
}

bool LoopLevel::is_inlined() const {
    return level_->kind == Level::Kind::Inline;
}

bool LoopLevel::is_root() const {
    return level_->kind == Level::Kind::Root;
}

std::string LoopLevel::to_string() const {
    if (level_->kind != Level::Kind::Loop) return is_root() ? "root" : "inlined";
    return level_->function_name + (level_->stage < 0 ? "." : fmt::format(".s{}.", level_->stage)) + level_->variable;
}

Func &Func::compute_at(const LoopLevel &level, Where where) {
    function_->schedule.compute = Handles::level(level);
    function_->schedule.compute_where = where;
    function_->revision = next_revision();
    return *this;
}

Func &Func::store_at(const LoopLevel &level, Where where) {
    function_->schedule.store = Handles::level(level);
    function_->schedule.store_where = where;
    function_->revision = next_revision();
    return *this;
}

Func &Func::compute_at(const Func &consumer, const VarOrRVar &loop) {
    return compute_at(LoopLevel(consumer, loop), loop.location);
}
Func &Func::compute_root(Where where) {
    return compute_at(LoopLevel::root(), where);
}
Func &Func::compute_inline(Where where) {
    return compute_at(LoopLevel::inlined(), where);
}
Func &Func::store_at(const Func &consumer, const VarOrRVar &loop) {
    return store_at(LoopLevel(consumer, loop), loop.location);
}
Func &Func::store_root(Where where) {
    return store_at(LoopLevel::root(), where);
}

Func &Func::hoist_storage(const LoopLevel &level, Where where) {
    function_->schedule.hoist = Handles::level(level);
    function_->schedule.hoist_where = where;
    function_->revision = next_revision();
    return *this;
}

Func &Func::hoist_storage(const Func &consumer, const VarOrRVar &loop) {
    return hoist_storage(LoopLevel(consumer, loop), loop.location);
}
Func &Func::hoist_storage_root(Where where) {
    return hoist_storage(LoopLevel::root(), where);
}

Func &Func::reorder_storage(const std::vector<Var> &dimensions, Where where) {
    std::vector<size_t> order = function_->schedule.storage_order, named, places;
    for (size_t d = order.size(); d < function_->variables.size(); d++) order.push_back(d);
    for (const Var &var : dimensions) {
        const size_t dimension = dimension_named(*function_, var, "reorder_storage", where);
        if (std::ranges::count(named, dimension) != 0)
            refuse(ErrorKind::Schedule, where, fmt::format("{}.reorder_storage() names {} twice.", name(), var.name()),
                   "Name each dimension once.");
        named.push_back(dimension);
        places.push_back(std::ranges::find(order, dimension) - order.begin());
    }
    std::ranges::sort(places);
    for (size_t i = 0; i < named.size(); i++) order[places[i]] = named[i];
    function_->schedule.storage_order = std::move(order);
    function_->schedule.order_where = where;
    function_->revision = next_revision();
    return *this;
}

Func &Func::fold_storage(const Var &dimension, const Expr &extent, bool /*fold_forward*/, Where where) {
    set_size(*function_, dimension, "fold_storage", &DimensionSchedule::fold, extent, where);
    return *this;
}

Func &Func::bound_storage(const Var &dimension, const Expr &extent, Where where) {
    set_size(*function_, dimension, "bound_storage", &DimensionSchedule::storage_extent, extent, where);
    return *this;
}

Func &Func::bound_extent(const Var &dimension, const Expr &extent, Where where) {
    set_size(*function_, dimension, "bound_extent", &DimensionSchedule::bound_extent, extent, where);
    return *this;
}

Func &Func::align_extent(const Var &dimension, const Expr &modulus, Where where) {
    set_size(*function_, dimension, "align_extent", &DimensionSchedule::extent_modulus, modulus, where);
    return *this;
}

Func &Func::align_bounds(const Var &dimension, const Expr &modulus, const Expr &remainder, Where where) {
    const Node offset = parameter_index(remainder, ErrorKind::Schedule,
                                        fmt::format("The remainder in {}.align_bounds()", name()), where);
    set_size(*function_, dimension, "align_bounds", &DimensionSchedule::bounds_modulus, modulus, where);
    function_->schedule.dimensions[dimension_named(*function_, dimension, "align_bounds", where)].bounds_remainder =
        offset;
    return *this;
}

Func &Func::store_in(MemoryType memory, Where where) {
    Storage &storage = function_->schedule.storage;
    switch (memory) {
    case MemoryType::Auto: storage = Storage::Auto; break;
    case MemoryType::Heap: storage = Storage::Heap; break;
    case MemoryType::Stack: storage = Storage::Stack; break;
    case MemoryType::Register: storage = Storage::Register; break;
    case MemoryType::GPUShared: storage = Storage::GpuShared; break;
    default:
        refuse(ErrorKind::Schedule, where,
               fmt::format("{}.store_in() names a kind of memory that none of Heddle's back ends has.", name()),
               "Use Auto, Heap, Stack, Register or GPUShared.");
    }
    function_->schedule.storage_where = where;
    function_->revision = next_revision();
    return *this;
}

Func &Func::align_storage(const Var &dimension, const Expr &alignment, Where where) {
    DimensionSchedule &schedule =
        function_->schedule.dimensions[dimension_named(*function_, dimension, "align_storage", where)];
    const std::string what = fmt::format("The alignment in {}.align_storage()", name());
    const Node multiple = parameter_index(alignment, ErrorKind::Schedule, what, where);
    if (multiple->op != ir::Op::Const || multiple->value < 1)
        refuse(ErrorKind::Schedule, where, fmt::format("{} is {}.", what, to_string(multiple)),
               "Give a constant of at least 1.");
    schedule.storage_alignment = static_cast<int>(multiple->value);
    schedule.where = where;
    function_->revision = next_revision();
    return *this;
}

Func &Func::bound(const Var &dimension, const Expr &min, const Expr &extent, Where where) {
    DimensionSchedule &schedule =
        function_->schedule.dimensions[dimension_named(*function_, dimension, "bound", where)];
    const std::string what = fmt::format("A bound in {}.bound()", name());
    const Node first = optional_index(min, ErrorKind::Schedule, what, where);
    const Node count = parameter_index(extent, ErrorKind::Schedule, what, where);
    if (count->op == ir::Op::Const && count->value < 0)
        refuse(ErrorKind::Schedule, where, fmt::format("{}.bound() has the negative extent {}.", name(), count->value),
               "The arguments are the Var, its min and its extent.");
    schedule.bound_min = first;
    schedule.bound_extent = count;
    schedule.where = where;
    function_->revision = next_revision();
    return *this;
}

Func &Func::async(Where where) {
    function_->schedule.is_async = true;
    function_->schedule.async_where = where;
    function_->revision = next_revision();
    return *this;
}

Func &Func::ring_buffer(const Expr &extent, Where where) {
    const std::string what = fmt::format("The extent in {}.ring_buffer()", name());
    const Node copies = parameter_index(extent, ErrorKind::Schedule, what, where);
    if (copies->op == ir::Op::Const && copies->value < 1)
        refuse(ErrorKind::Schedule, where, fmt::format("{} is {}.", what, copies->value), "Give at least 1.");
    function_->schedule.ring = copies;
    function_->schedule.ring_where = where;
    function_->revision = next_revision();
    return *this;
}

Func &Func::memoize(const EvictionKey &key, Where where) {
    const Node &node = Handles::node(key.key_);
    const std::string what = fmt::format("The eviction key in {}.memoize()", name());
    if (node && (node->type != ir::handle_type || !node->operands.empty())) {
        parameter_expression(key.key_, ErrorKind::Schedule, what, where);
        if (!node->type.is_integer())
            refuse(ErrorKind::Schedule, where, fmt::format("{} is a {}.", what, to_string(node->type)),
                   "Give an integer or a pointer.");
    }
    function_->schedule.is_memoized = true;
    function_->schedule.eviction_key = node;
    function_->schedule.memoize_where = where;
    function_->revision = next_revision();
    return *this;
}

Func &Func::set_estimate(const Var &dimension, const Expr &min, const Expr &extent, Where where) {
    const size_t position = dimension_named(*function_, dimension, "set_estimate", where);
    function_->estimates[position] = checked_estimate(*function_, min, extent, where);
    return *this;
}

Func &Func::set_estimates(const Region &estimates, Where where) {
    require_defined(*function_, "set_estimates()", ErrorKind::Schedule, where);
    if (estimates.size() != function_->variables.size())
        refuse(ErrorKind::Schedule, where,
               fmt::format("{} has {}, but is given {}.", name(), count_of(function_->variables.size(), "dimension"),
                           count_of(estimates.size(), "estimate")),
               "Give a min and an extent for each dimension.");
    std::vector<Estimate> checked;
    for (const Range &range : estimates)
        checked.push_back(checked_estimate(*function_, range.min, range.extent, where));
    function_->estimates = std::move(checked);
    return *this;
}

} // namespace heddle
