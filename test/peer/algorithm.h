// Draws a small integer pipeline, and describes it well enough to schedule it without asking the compiler.
#pragma once

#include "random.h"

#include <Halide.h>

namespace peer {

using namespace Halide;

constexpr int output_width = 37, output_height = 29;

struct Loop {
    std::string name;
    bool reduces = false;
    /// 0 unless it is a constant.
    int extent = 0;
    enum class Kind { Serial, Parallel, Vector, Unrolled } kind = Kind::Serial;
};

struct Definition {
    /// Innermost first.
    std::vector<Loop> loops;
    std::set<std::string> reads;
    bool is_associative = false;
};

struct Node {
    std::string name;
    std::vector<std::string> dimensions;
    std::vector<Definition> definitions;
};

class Algorithm {
public:
    explicit Algorithm(unsigned seed) : random_(seed, 0) {
        type_ = random_.one_of<Type>({UInt(16), UInt(32)});
        Buffer<uint8_t> pixels(40, 24);
        for (int row = 0; row < pixels.height(); row++)
            for (int column = 0; column < pixels.width(); column++) pixels(column, row) = random_.below(256);
        input.set(pixels);
        flag.set(random_.percent(50));
        variables.emplace("x", x_);
        variables.emplace("y", y_);

        is_memoizable = random_.percent(40);
        add_input();
        for (int count = 3 + random_.below(3), i = 1; i < count; i++) {
            const bool had_sibling = i >= 2 && !reads_previous_;
            reads_previous_ = i < 2 || i == count - 1 || had_sibling || random_.percent(50);
            const int first = reads_previous_ ? i - 1 : i - 2;
            add_func(first, had_sibling ? i - 2 : random_.percent(20) ? random_.below(first + 1) : first);
        }
    }

    Func output() const { return funcs.at(nodes.back().name); }

    ImageParam input{UInt(8), 2, "input"};
    Param<bool> flag{"flag"};
    /// Whether the input is read through memoize_tag.
    bool is_memoizable = false;
    /// Producers first.
    std::vector<Node> nodes;
    std::map<std::string, Func> funcs;
    std::map<std::string, VarOrRVar> variables;
    /// The definitions, as C++.
    std::string text;

private:
    /// A value and how it is written.
    struct Term {
        Expr value;
        std::string text;
    };

    Term call(int node, const Term &column, const Term &row) {
        const std::string &name = nodes[node].name;
        nodes.back().definitions.back().reads.insert(name);
        const Func func = funcs.at(name);
        const std::string written = name + "(" + column.text + ", " + row.text + ")";
        if (func.outputs() == 1) return {func(column.value, row.value), written};
        const FuncRef pair = func(column.value, row.value);
        return {Expr(pair[0]) + Expr(pair[1]), "(" + written + "[0] + " + written + "[1])"};
    }

    Func begin_func() {
        const std::string name = "f" + std::to_string(nodes.size());
        nodes.push_back({name, {"x", "y"}, {{{{"x"}, {"y"}}}}});
        return funcs.emplace(name, Func(name)).first->second;
    }

    /// Starts an update over a domain of (min, extent) pairs, whose loops are inside `pure`.
    RDom begin_update(const std::vector<std::pair<int, int>> &box, const std::vector<Loop> &pure, bool associative) {
        const std::string name = "r" + std::to_string(nodes.size() - 1);
        Region region;
        text += "RDom " + name + "(";
        for (const auto &[min, extent] : box) {
            text += (region.empty() ? "" : ", ") + std::to_string(min) + ", " + std::to_string(extent);
            region.emplace_back(min, extent);
        }
        text += ");\n";
        const RDom domain(region, name);
        Definition update{{}, {}, associative};
        for (size_t i = 0; i < box.size(); i++) {
            update.loops.push_back({name + (i == 0 ? ".x" : ".y"), true, box[i].second});
            variables.emplace(update.loops.back().name, domain[static_cast<int>(i)]);
        }
        update.loops.insert(update.loops.end(), pure.begin(), pure.end());
        nodes.back().definitions.push_back(update);
        return domain;
    }

    void write(const std::string &rest) { text += nodes.back().name + rest + ";\n"; }

    void add_input() {
        using namespace BoundaryConditions;
        const int kind = random_.below(3);
        const Func padded = kind == 0   ? repeat_edge(input)
                            : kind == 1 ? mirror_image(input)
                                        : constant_exterior(input, 7);
        const Expr value = cast(type_, padded(x_, y_));
        begin_func()(x_, y_) = is_memoizable ? memoize_tag(value, flag) : value;
        const std::array names{"repeat_edge(input)", "mirror_image(input)", "constant_exterior(input, 7)"};
        const std::string written = "cast(UInt(" + std::to_string(type_.bits()) + "), " + names[kind] + "(x, y))";
        write("(x, y) = " + (is_memoizable ? "memoize_tag(" + written + ", flag)" : written));
    }

    /// Two taps, as a stencil or a resampling.
    std::pair<Term, Term> draw_taps(int first, int second) {
        const Term x{x_, "x"}, y{y_, "y"};
        switch (random_.below(has_downsampled_ ? 6 : 7)) {
        case 0: return {call(first, x, y), call(second, x, y)};
        case 1: return {call(first, {x_ - 1, "x - 1"}, y), call(second, {x_ + 1, "x + 1"}, y)};
        case 2:
        case 3: return {call(first, x, {y_ - 1, "y - 1"}), call(second, x, {y_ + 1, "y + 1"})};
        case 4: return {call(first, x, y), call(second, {x_ + 2, "x + 2"}, {y_ + 1, "y + 1"})};
        case 5:
            return {call(first, {x_ / 2, "x / 2"}, {y_ / 2, "y / 2"}),
                    call(second, {(x_ + 1) / 2, "(x + 1) / 2"}, {(y_ + 1) / 2, "(y + 1) / 2"})};
        default:
            has_downsampled_ = true;
            return {call(first, {2 * x_, "2 * x"}, {2 * y_, "2 * y"}),
                    call(second, {2 * x_ + 1, "2 * x + 1"}, {2 * y_ + 1, "2 * y + 1"})};
        }
    }

    void add_func(int first, int second) {
        Func f = begin_func();
        const int kind = random_.below(12);
        if (kind < 2 && first == second) {
            f(x_, y_) = cast(type_, 0);
            write("(x, y) = cast(UInt(" + std::to_string(type_.bits()) + "), 0)");
            return add_window_sum(f, first);
        }
        const auto [a, b] = draw_taps(first, second);
        if (kind == 2 || kind == 3) {
            f(x_, y_) = Tuple(a.value + 1, b.value * 3);
            write("(x, y) = Tuple(" + a.text + " + 1, " + b.text + " * 3)");
            if (kind == 3) add_tuple_update(f);
            return;
        }
        f(x_, y_) = a.value + b.value * 3;
        write("(x, y) = " + a.text + " + " + b.text + " * 3");
        if (kind == 4) add_window_sum(f, first);
        if (kind == 5) add_scan(f);
        if (kind == 6) add_histogram(f, first);
    }

    void add_window_sum(Func f, int source) {
        const int width = 3 + random_.below(4);
        RDom r = begin_update({{-1, width}, {0, 3}}, {{"x"}, {"y"}}, true);
        const std::string name = "r" + std::to_string(nodes.size() - 1);
        if (random_.percent(25)) {
            r.where(r.x <= r.y + 1);
            text += name + ".where(" + name + ".x <= " + name + ".y + 1);\n";
        }
        const Term tap = call(source, {x_ + r.x, "x + " + name + ".x"}, {y_ + r.y, "y + " + name + ".y"});
        f(x_, y_) += tap.value;
        write("(x, y) += " + tap.text);
    }

    void add_tuple_update(Func f) {
        nodes.back().definitions.push_back({{{"x"}, {"y"}}});
        f(x_, y_) = Tuple(Expr(f(x_, y_)[1]), Expr(f(x_, y_)[0]) * 5);
        write("(x, y) = Tuple(" + nodes.back().name + "(x, y)[1], " + nodes.back().name + "(x, y)[0] * 5)");
    }

    void add_scan(Func f) {
        const RDom r = begin_update({{1, 12}}, {{"x"}}, false);
        const std::string row = nodes.back().definitions.back().loops[0].name;
        f(x_, r.x) += f(x_, r.x - 1);
        write("(x, " + row + ") += " + nodes.back().name + "(x, " + row + " - 1)");
    }

    void add_histogram(Func f, int source) {
        const RDom r = begin_update({{0, 18}}, {{"y"}}, true);
        const Term tap = call(source, {r.x, nodes.back().definitions.back().loops[0].name}, {y_, "y"});
        f(cast<int>(tap.value % 8), y_) += cast(type_, 1);
        write("(cast<int>(" + tap.text + " % 8), y) += cast(UInt(" + std::to_string(type_.bits()) + "), 1)");
    }

    Random random_;
    Type type_;
    Var x_{"x"}, y_{"y"};
    bool reads_previous_ = true, has_downsampled_ = false;
};

} // namespace peer
