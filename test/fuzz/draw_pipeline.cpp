// Draws the algorithm: a chain of Funcs, each of which may also read anything earlier.
#include "fuzz/draw_terms.h"

namespace heddle::fuzz {
namespace {

std::vector<Term> pure_coordinates(int dimensions) {
    std::vector<Term> coordinates;
    for (int d = 0; d < dimensions; d++) coordinates.push_back({Form::Var, ir::int32_type, {}, d});
    return coordinates;
}

std::vector<ir::Type> types_of(const Function &func) {
    std::vector<ir::Type> types;
    for (const Term &value : func.stages[0].values) types.push_back(value.type);
    return types;
}

class UpdateDrawer {
public:
    UpdateDrawer(const TermDrawer &terms, const Case &c, const Function &func)
        : random_(terms.random), terms_(terms), case_(c), types_(types_of(func)) {
        update_.coordinates = pure_coordinates(func.dimensions());
    }

    Definition draw() {
        struct Kind {
            int weight;
            void (UpdateDrawer::*draw)();
        };
        static constexpr Kind kinds[] = {
            {2, &UpdateDrawer::pointwise}, {6, &UpdateDrawer::associative}, {2, &UpdateDrawer::recurrence},
            {3, &UpdateDrawer::scan},      {3, &UpdateDrawer::histogram},   {1, &UpdateDrawer::edge},
        };
        (this->*random_.weighted(kinds).draw)();
        if (!update_.domain.mins.empty() && random_.percent(30)) restrict_domain();
        return update_;
    }

private:
    void pointwise() { mix_with(update_.coordinates); }

    /// f(x) = f(x) + g(x + r), with any associative operator, or an argmin or argmax.
    void associative() {
        terms_.reduction_variables = draw_domain(random_.one_of({1, 1, 2}));
        if (types_.size() == 2 && random_.percent(60)) {
            argument_of_extreme();
            return;
        }
        update_.regrouping = Regrouping::AnyOrder;
        for (size_t i = 0; i < types_.size(); i++) {
            Form form = random_.one_of({Form::Add, Form::Add, Form::Add, Form::Min, Form::Max, Form::Mul, Form::Or});
            if (form == Form::Or) form = random_.one_of({Form::And, Form::Or});
            if (form == Form::Mul && types_[i] == ir::int32_type) form = Form::Add;
            if (types_[i].is_float()) {
                update_.regrouping = Regrouping::None;
                if (form == Form::And || form == Form::Or) form = Form::Add;
            }
            update_.values.push_back(operation(form, {self(update_.coordinates, i), contribution(types_[i])}));
        }
    }

    void argument_of_extreme() {
        const Term key = contribution(types_[1]);
        const Term best = self(update_.coordinates, 1);
        const Term wins = random_.percent(50) ? comparison(Form::Less, key, best) : comparison(Form::Less, best, key);
        const Term position = terms_.converted(terms_.reduction_variables[0], types_[0]);
        update_.values = {selection(wins, position, self(update_.coordinates, 0)), selection(wins, key, best)};
        if (!types_[1].is_float()) update_.regrouping = Regrouping::InOrder;
    }

    /// Stores at one point, and depends on the order of the domain.
    void recurrence() {
        terms_.reduction_variables = draw_domain(random_.one_of({1, 2}));
        mix_with(update_.coordinates, {terms_.reduction_variables[0]});
    }

    void scan() {
        std::vector<Term> previous = update_.coordinates;
        const int first = random_.below(previous.size());
        const bool is_wavefront = previous.size() > 1 && random_.percent(20);
        const std::vector<Term> domain = draw_domain(is_wavefront ? 2 : 1);
        for (size_t i = 0; i < domain.size(); i++) {
            const size_t d = (first + i) % previous.size();
            const bool backwards = random_.percent(25);
            update_.coordinates[d] = backwards ? operation(Form::Sub, {number(8), domain[i]}) : domain[i];
            previous[d] = plus(update_.coordinates[d], backwards ? 1 : -1);
            terms_.axes[d] = domain[i];
        }
        mix_with(previous);
    }

    void histogram() {
        terms_.reduction_variables = draw_domain(random_.one_of({1, 2}));
        const int d = random_.below(update_.coordinates.size());
        const std::vector<Term> axes = terms_.axes;
        terms_.axes = terms_.reduction_variables;
        update_.coordinates[d] = terms_.bounded_index();
        terms_.axes = axes;
        terms_.axes[d] = terms_.reduction_variables[0];
        for (size_t i = 0; i < types_.size(); i++) {
            update_.values.push_back(operation(Form::Add, {self(update_.coordinates, i), contribution(types_[i])}));
        }
        if (types_.size() == 1 && types_[0].is_integer()) update_.regrouping = Regrouping::Atomically;
    }

    /// Sets one row from another.
    void edge() {
        std::vector<Term> from = update_.coordinates;
        const int d = random_.below(from.size());
        update_.coordinates[d] = number(random_.between(-1, 4));
        from[d] = number(random_.between(-1, 4));
        terms_.axes[d] = operation(Form::Add, {from[d], {Form::Param, ir::int32_type, {}, offset_parameter}});
        mix_with(from);
    }

    std::vector<Term> draw_domain(int dimensions) {
        std::vector<Term> variables;
        for (int d = 0; d < dimensions; d++) {
            Term min = number(random_.one_of({0, 0, 0, 1, -1, -2}));
            Term extent =
                number(dimensions == 1 && random_.percent(35) ? random_.between(6, 37) : random_.between(1, 5));
            const int input = random_.below(case_.inputs.size());
            if (random_.percent(8)) min = {Form::Param, ir::int32_type, {}, offset_parameter};
            if (random_.percent(18)) extent = {Form::Param, ir::int32_type, {}, count_parameter};
            if (random_.percent(2)) extent = number(0);
            if (d == 0 && !case_.inputs[input].boundary.empty() && random_.percent(12)) {
                extent = {Form::InputWidth, ir::int32_type, {}, input};
            }
            update_.domain.mins.push_back(min);
            update_.domain.extents.push_back(extent);
            variables.push_back({Form::RVar, ir::int32_type, {}, d});
        }
        return variables;
    }

    void restrict_domain() {
        for (int count = random_.one_of({1, 1, 2}); count > 0; count--) {
            if (random_.percent(80)) {
                update_.domain.conditions.push_back(terms_.condition());
            } else {
                const Term current = self(update_.coordinates, 0);
                update_.domain.conditions.push_back(comparison(Form::Less, current, number(100, current.type)));
                update_.regrouping = Regrouping::None;
            }
        }
    }

    Term self(const std::vector<Term> &coordinates, size_t element) const {
        return {Form::Self, types_[element], coordinates, 0, static_cast<int>(element)};
    }

    /// Mentions the domain, without which the update would not run over it.
    Term contribution(ir::Type type) {
        std::vector<Term> leaves = terms_.stencil(random_.one_of(terms_.sources));
        if (!mentions(leaves[0], Form::RVar)) leaves.push_back(terms_.reduction_variables[0]);
        return terms_.mixture(leaves, type);
    }

    void mix_with(const std::vector<Term> &own_coordinates, const std::vector<Term> &others = {}) {
        for (const ir::Type type : types_) {
            std::vector<Term> leaves = others;
            leaves.push_back(self(own_coordinates, random_.below(types_.size())));
            if (random_.percent(75)) leaves.push_back(terms_.stencil(random_.one_of(terms_.sources))[0]);
            update_.values.push_back(terms_.mixture(leaves, type));
        }
    }

    Random &random_;
    TermDrawer terms_;
    const Case &case_;
    std::vector<ir::Type> types_;
    Definition update_;
};

Source add_func(Case &c, Function func) {
    Source source{Form::Call, static_cast<int>(c.funcs.size()), func.dimensions(), types_of(func)};
    c.funcs.push_back(std::move(func));
    return source;
}

Source add_wrapper(Case &c, const Source &wrapped, int consumer) {
    Definition copy{pure_coordinates(wrapped.dimensions)};
    for (const ir::Type type : wrapped.types) {
        copy.values.push_back(
            {Form::Call, type, copy.coordinates, wrapped.index, static_cast<int>(copy.values.size())});
    }
    return add_func(c, {.stages = {copy}, .is_wrapper = true, .wrapper_for = consumer});
}

Source add_clone(Case &c, const Source &original, int consumer) {
    return add_func(c, {c.funcs[original.index].stages, false, true, consumer, original.index});
}

/// With `dimensions` of 0, it chooses. A pair of siblings is read together.
Function draw_func(TermDrawer terms, const Case &c, int dimensions = 0) {
    Random &random = terms.random;
    const Source &latest = terms.sources.back();
    if (dimensions == 0) dimensions = random.percent(80) ? latest.dimensions : random.between(1, 3);
    Definition pure{pure_coordinates(dimensions)};
    terms.axes = pure.coordinates;
    for (int count = random.percent(15) ? 2 : 1; count > 0; count--) {
        std::vector<Term> leaves = terms.stencil(latest);
        if (random.percent(30)) leaves.push_back(terms.stencil(random.one_of(terms.sources))[0]);
        if (latest.form == Form::Call && c.funcs[latest.index].has_sibling)
            leaves.push_back(terms.stencil(terms.sources.rbegin()[1])[0]);
        Term value = terms.mixture(leaves, terms.type());
        // Where the condition is the same throughout a region, the producers of one arm are skipped.
        if (random.percent(12)) value = selection(terms.condition(), value, terms.mixture({}, value.type));
        pure.values.push_back(value);
    }
    Function func{{pure}};
    for (int count = random.one_of({0, 0, 0, 0, 0, 1, 1, 2}); count > 0; count--) {
        // An update is often a producer's only reader.
        if (func.stages.size() == 1 && random.percent(40)) {
            for (Term &value : func.stages[0].values) value = terms.mixture({}, value.type);
        }
        func.stages.push_back(UpdateDrawer(terms, c, func).draw());
    }
    return func;
}

} // namespace

void draw_pipeline(Random &random, const DrawOptions &options, Case &c) {
    TermDrawer terms{random, options};
    const int dimensions = random.one_of({1, 2, 2, 2, 2, 3});
    for (int count = random.one_of({1, 1, 2}); count > 0; count--) {
        const Input input{terms.type(), dimensions,
                          random.one_of({"", "", "", "", "", "", "repeat_edge", "repeat_edge", "constant_exterior",
                                         "repeat_image", "mirror_image", "mirror_interior"})};
        terms.sources.push_back({Form::Input, static_cast<int>(c.inputs.size()), dimensions, {input.type}});
        c.inputs.push_back(input);
    }
    for (int left = random.one_of({1, 2, 2, 3, 3, 3, 4, 4, 5, 6}); left > 0; left--) {
        TermDrawer own = terms;
        Source &latest = own.sources.back();
        if (options.has("in") && latest.form == Form::Call && !c.funcs.back().is_output && random.percent(15)) {
            const bool clones = !c.funcs.back().is_wrapper && random.percent(40);
            latest = (clones ? add_clone : add_wrapper)(c, latest, static_cast<int>(c.funcs.size()) + 1);
        }
        Source made = add_func(c, draw_func(own, c));
        const bool may_pair = left > 1 && options.has("compute_with") && latest.index == terms.sources.back().index;
        if (may_pair && random.percent(20)) {
            terms.sources.push_back(made);
            terms.sources.push_back(add_func(c, draw_func(own, c, made.dimensions)));
            c.funcs.back().has_sibling = true;
            continue;
        }
        c.funcs.back().is_output = left == 1 || random.percent(7);
        while (options.has("in") && !c.funcs.back().is_output && random.percent(15)) made = add_wrapper(c, made, -1);
        terms.sources.push_back(made);
    }
}

} // namespace heddle::fuzz
