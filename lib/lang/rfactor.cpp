// Stage::rfactor, which rewrites definitions:
//
//   f(x) += g(x, r.x, r.y)   rfactor(r.y, u)   ->   f_intm(x, u) = 0;  f_intm(x, u) += g(x, r.x, u)
//                                                   f(x) += f_intm(x, r.y)
//
// An argmin must still keep the first of equal keys. Unless the preserved loops are the slowest, the partial results
// interleave, so each carries its position in the domain, and one more Func finds the winner among them.
#include "lang/checks.h"
#include "lang/define.h"
#include "lang/reduction.h"
#include "lang/reduction_loops.h"
#include "lang/revision.h"
#include "lang/stage_editor.h"
#include "lang/walk.h"

#include <algorithm>
#include <ranges>

namespace heddle::lang {

namespace {

using ir::Op;
using Origin = LoopVariable::Origin;

/// The pure loops of `old`, with their splits and fuses. Its loops over RVars are kept only as `replacements` says.
StageSchedule carried_over(const StageSchedule &old, const std::map<int, LoopVariable> &replacements) {
    StageSchedule schedule = old;
    schedule.variables.clear();
    schedule.steps.clear();
    schedule.loops.clear();
    std::map<int, int> renumbered;
    for (int v = 0; v < static_cast<int>(old.variables.size()); v++) {
        if (old.variables[v].is_reduction && !replacements.contains(v)) continue;
        renumbered[v] = static_cast<int>(schedule.variables.size());
        schedule.variables.push_back(old.variables[v].is_reduction ? replacements.at(v) : old.variables[v]);
    }
    for (const auto &step : old.steps) {
        if (const auto *split = std::get_if<Split>(&step); split && !old.variables[split->whole].is_reduction) {
            schedule.steps.emplace_back(Split{renumbered.at(split->whole), renumbered.at(split->outer),
                                              renumbered.at(split->inner), split->factor, split->tail, split->where});
        } else if (const auto *fuse = std::get_if<Fuse>(&step); fuse && !old.variables[fuse->fused].is_reduction) {
            schedule.steps.emplace_back(
                Fuse{renumbered.at(fuse->inner), renumbered.at(fuse->outer), renumbered.at(fuse->fused), fuse->where});
        }
    }
    for (const Loop &loop : old.loops)
        if (renumbered.contains(loop.variable))
            schedule.loops.push_back({renumbered.at(loop.variable), loop.kind, loop.where, loop.partitioning});
    return schedule;
}

std::vector<Node> own_values(const Function &function, const std::vector<Node> &coordinates) {
    std::vector<Node> values;
    values.reserve(function.types.size());
    for (size_t i = 0; i < function.types.size(); i++)
        values.push_back(make_node(Op::CallSelf, function.types[i], coordinates, static_cast<int64_t>(i)));
    return values;
}

std::vector<Node> calls_of(const std::shared_ptr<Function> &function, const std::vector<Node> &coordinates) {
    std::vector<Node> values;
    values.reserve(function->types.size());
    for (size_t i = 0; i < function->types.size(); i++)
        values.push_back(make_call(function, coordinates, static_cast<int>(i)));
    return values;
}

std::vector<Node> selected(const Node &takes_later, std::vector<Node> earlier, const std::vector<Node> &later) {
    for (size_t i = 0; i < earlier.size(); i++) earlier[i] = make_select(takes_later, later[i], earlier[i]);
    return earlier;
}

/// Whether a partial result with a position has taken any point.
Node is_filled(const std::vector<Node> &partial) {
    return make_binary(Op::Le, make_constant(partial.back()->type, 0), partial.back());
}

Reduction checked_reduction(const Definition &update, const std::string &what, SourceLocation where) {
    if (!update.domain)
        refuse(ErrorKind::Schedule, where, what + " is called on a definition that has no RDom.",
               "Call it on an update that reduces, as in `f.update().rfactor(r, u)`.");
    std::optional<Reduction> reduction = match_reduction(update);
    if (!reduction)
        refuse(ErrorKind::Schedule, where, what + " needs an associative update, and this one is not known to be.",
               "It must combine the point that it stores with values that do not read the Func, by +, -, *, min, max, "
               "&, | or ^, or be an argmin or argmax.");
    return std::move(*reduction);
}

class Factoring {
public:
    Factoring(const Stage &stage, const std::vector<std::pair<RVar, Var>> &pairs, SourceLocation where)
        : function_(Handles::function(stage)), update_(function_->stages[Handles::index(stage)]),
          what_(stage.name() + ".rfactor()"), where_(where), reduction_(checked_reduction(update_, what_, where)),
          loops_(update_, what_, where), variables_(function_->variables) {
        for (const auto &[rvar, var] : pairs) preserve(rvar.name(), var.name());
        for (const int variable : loops_.variables())
            (dimensions_.contains(variable) ? preserved_ : reduced_).push_back(variable);
        if (reduction_.key < 0) return;
        if (!loops_.keeps_order())
            fail("follows a fuse that changes the order of the domain, which decides between equal keys",
                 "Fuse only neighbouring RVars, the faster first.");
        interleaves_ = !std::ranges::equal(reduced_, loops_.variables() | std::views::take(reduced_.size()));
        has_position_ = interleaves_ || reduction_.last_wins;
    }

    std::shared_ptr<Function> run() {
        std::shared_ptr<Function> partials = make_partials();
        update_ = make_merge(partials);
        function_->revision = next_revision();
        return partials;
    }

private:
    [[noreturn]] void fail(const std::string &cause, const std::string &remedy) const {
        refuse(ErrorKind::Schedule, where_, fmt::format("{} {}.", what_, cause), remedy);
    }

    void preserve(const std::string &rvar, const std::string &var) {
        const StageSchedule &schedule = update_.schedule;
        const int variable = schedule.loops[find_loop(schedule, rvar, what_, where_)].variable;
        if (!schedule.variables[variable].is_reduction)
            fail(fmt::format("names {}, which is not an RVar", rvar), "Name an RVar.");
        if (!dimensions_.try_emplace(variable, static_cast<int>(variables_.size())).second)
            fail(fmt::format("names {} twice", rvar), "Name each RVar once.");
        const bool is_loop = std::ranges::any_of(schedule.loops, [&](const Loop &loop) {
            return loop.variable != variable && schedule.variables[loop.variable].name == var;
        });
        if (is_loop || std::ranges::count(variables_, var) != 0)
            fail(fmt::format("makes a dimension called {}, but the stage already uses that name", var),
                 "Use a new Var for it.");
        if (variables_.size() == HEDDLE_MAX_DIMENSIONS)
            fail(fmt::format("would make a Func of more than {} dimensions", HEDDLE_MAX_DIMENSIONS),
                 "Fuse the RVars first.");
        variables_.push_back(var);
    }

    /// Null for no loops. Adds what each loop becomes to `replacements`.
    std::shared_ptr<Domain> domain_over(const std::vector<int> &loops,
                                        std::map<int, LoopVariable> &replacements) const {
        if (loops.empty()) return nullptr;
        auto domain = std::make_shared<Domain>();
        domain->where = update_.domain->where;
        for (const int variable : loops) {
            const auto position = static_cast<int>(domain->variables.size());
            domain->variables.push_back(loops_.range(variable));
            replacements[variable] = {domain->variables.back().name, Origin::Reduction, position, true};
        }
        return domain;
    }

    /// How many points of the domain come before this one.
    Node position_of(const std::vector<Node> &rvars) const {
        const ir::Type type = rvars.size() == 1 ? ir::int32_type : ir::Type{ir::TypeCode::Int, 64};
        Node position;
        for (size_t i = rvars.size(); i-- > 0;) {
            const DomainVariable &variable = update_.domain->variables[i];
            const Node offset = make_cast(type, make_binary(Op::Sub, rvars[i], variable.min));
            position = position ? make_binary(Op::Add, make_binary(Op::Mul, position, make_cast(type, variable.extent)),
                                              offset)
                                : offset;
        }
        return position;
    }

    Node is_better(const std::vector<Node> &later, const std::vector<Node> &earlier, bool or_equal) const {
        const Node &a = later[reduction_.key], &b = earlier[reduction_.key];
        const bool is_min = equal(reduction_.identities[reduction_.key], make_highest(a->type));
        return make_binary(or_equal ? Op::Le : Op::Lt, is_min ? a : b, is_min ? b : a);
    }

    std::vector<Node> combine(const std::vector<Node> &earlier, const std::vector<Node> &later) const {
        if (has_position_) return selected(is_better(later, earlier, reduction_.last_wins), earlier, later);
        const auto size = static_cast<int64_t>(earlier.size());
        std::vector<Node> values;
        values.reserve(earlier.size());
        Rewrite rewrite;
        for (const Node &combined : reduction_.combined) {
            values.push_back(rewrite(combined, [&](const Node &node) {
                if (node->op != Op::Placeholder) return node;
                return node->value < size ? earlier[node->value] : later[node->value - size];
            }));
        }
        return values;
    }

    std::shared_ptr<Function> start_func(const std::string &suffix, std::vector<std::string> variables,
                                         std::vector<Node> values) const {
        std::shared_ptr<Function> made = make_function(function_->name + suffix);
        add_pure_stage(*made, std::move(variables), std::move(values), where_);
        made->frozen = true;
        return made;
    }

    std::shared_ptr<Function> make_partials() const {
        std::map<int, LoopVariable> replacements;
        Definition update{.domain = domain_over(reduced_, replacements), .where = update_.where};
        std::map<int, Node> loop_values;
        for (const auto &[variable, loop] : replacements)
            loop_values[variable] = make_rvar(update.domain, loop.position);
        for (const auto &[variable, dimension] : dimensions_) {
            loop_values[variable] = make_var(variables_[dimension]);
            replacements[variable] = {variables_[dimension], Origin::Pure, dimension, false};
        }
        const ReductionLoops::Point point = loops_.point_at(std::move(loop_values));
        Rewrite rewrite;
        const auto moved = [&](const Node &root) {
            return rewrite(root,
                           [&](const Node &node) { return node->op == Op::RVar ? point.rvars[node->value] : node; });
        };

        std::vector<Node> starts = reduction_.identities, operands;
        for (const Node &operand : reduction_.operands) operands.push_back(moved(operand));
        if (has_position_) {
            operands.push_back(position_of(point.rvars));
            starts.push_back(make_constant(operands.back()->type, -1));
        }
        std::shared_ptr<Function> partials = start_func("_intm", variables_, std::move(starts));
        partials->factored_from = function_;
        partials->random_calls = function_->random_calls;
        partials->redirections = function_->redirections;

        for (const Node &coordinate : update_.coordinates) update.coordinates.push_back(moved(coordinate));
        for (size_t i = update.coordinates.size(); i < variables_.size(); i++)
            update.coordinates.push_back(make_var(variables_[i]));
        disguise_impure_vars(*partials, update.coordinates);
        update.values = combine(own_values(*partials, update.coordinates), operands);
        update.predicate = make_conjunction(point.is_inside, moved(update_.predicate));
        update.schedule = carried_over(update_.schedule, replacements);
        partials->stages.push_back(std::move(update));
        return partials;
    }

    /// The partial results at `coordinates`, for each point of `domain`.
    std::vector<Node> read_partials(const std::shared_ptr<Function> &partials, std::vector<Node> coordinates,
                                    const std::shared_ptr<Domain> &domain) const {
        coordinates.resize(variables_.size());
        for (size_t i = 0; i < preserved_.size(); i++)
            coordinates[dimensions_.at(preserved_[i])] = make_rvar(domain, static_cast<int>(i));
        return calls_of(partials, coordinates);
    }

    /// The best of the partial results, with ties going by position.
    std::shared_ptr<Function> make_winner(const std::shared_ptr<Function> &partials) const {
        std::shared_ptr<Function> winner = start_func("_winner", function_->variables, partials->stages[0].values);
        std::map<int, LoopVariable> unused;
        Definition update{.coordinates = winner->stages[0].coordinates,
                          .domain = domain_over(preserved_, unused),
                          .where = update_.where};
        const std::vector<Node> best = own_values(*winner, update.coordinates),
                                next = read_partials(partials, update.coordinates, update.domain);
        // An empty result has the worst key and the position -1, so it neither wins a tie nor holds one.
        const Node wins_tie = reduction_.last_wins ? make_binary(Op::Lt, best.back(), next.back())
                                                   : make_binary(Op::Lt, next.back(), best.back());
        const Node takes =
            make_binary(Op::Or, is_better(next, best, false), make_conjunction(is_better(next, best, true), wins_tie));
        update.values = selected(takes, best, next);
        update.schedule = default_schedule(*winner, update);
        winner->stages.push_back(std::move(update));
        return winner;
    }

    Definition make_merge(const std::shared_ptr<Function> &partials) const {
        std::map<int, LoopVariable> replacements;
        Definition merge{.coordinates = update_.coordinates, .where = update_.where};
        if (!interleaves_) merge.domain = domain_over(preserved_, replacements);
        merge.schedule = carried_over(update_.schedule, replacements);

        // Where the domain chose the coordinate, as in a histogram, the partial results are merged everywhere.
        std::vector<Loop> &loops = merge.schedule.loops;
        for (size_t i = 0; i < merge.coordinates.size(); i++) {
            if (!find_node(merge.coordinates[i], [](const Node &node) { return node->op == Op::RVar; })) continue;
            merge.coordinates[i] = make_var(variables_[i]);
            const auto outermost = std::find_if(loops.begin(), loops.end() - 1, [&](const Loop &loop) {
                return merge.schedule.variables[loop.variable].origin == Origin::Outermost;
            });
            loops.insert(outermost, {static_cast<int>(merge.schedule.variables.size()), ir::LoopKind::Serial, where_});
            merge.schedule.variables.push_back({variables_[i], Origin::Pure, static_cast<int>(i), false});
        }

        const std::vector<Node> own = own_values(*function_, merge.coordinates);
        const std::vector<Node> later = interleaves_ ? calls_of(make_winner(partials), merge.coordinates)
                                                     : read_partials(partials, merge.coordinates, merge.domain);
        merge.values = combine(own, later);
        if (reduction_.last_wins) merge.predicate = is_filled(later);
        return merge;
    }

    std::shared_ptr<Function> function_;
    Definition &update_;
    std::string what_;
    SourceLocation where_;
    Reduction reduction_;
    ReductionLoops loops_;
    std::vector<std::string> variables_;   ///< Of the partial results.
    std::map<int, int> dimensions_;        ///< The dimension that each preserved loop becomes.
    std::vector<int> preserved_, reduced_; ///< Loop variables, the fastest first.
    bool interleaves_ = false;
    bool has_position_ = false; ///< The partial results have one more element: a position, or -1 while empty.
};

} // namespace

} // namespace heddle::lang

namespace heddle {

Func Stage::rfactor(const std::vector<std::pair<RVar, Var>> &preserved, SourceLocation where) {
    lang::require_defined(*function_, "rfactor()", ErrorKind::Schedule, where);
    if (!function_->stages[index_].specializations.empty())
        refuse(ErrorKind::Schedule, where, fmt::format("{}.rfactor() comes after specialize().", name()),
               "Call rfactor() first, and specialize the stages that it leaves.");
    return lang::Handles::func(lang::Factoring(*this, preserved, where).run());
}

Func Stage::rfactor(const RVar &preserved, const Var &dimension, SourceLocation where) {
    return rfactor(std::vector{std::pair(preserved, dimension)}, where);
}

} // namespace heddle
