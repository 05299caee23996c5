#include "bench/large_programs.h"

#include <heddle/heddle.h>

#include <sys/resource.h>

#include <chrono>
#include <iostream>
#include <map>

namespace apps {

using namespace heddle;

namespace {

constexpr int width = 64, margin = 512;

/// A function of x in [-margin, width + margin), in plain C++.
struct Row {
    std::vector<uint32_t> values = std::vector<uint32_t>(width + 2 * margin);

    uint32_t &operator()(int x) { return values[x + margin]; }
};

/// Each returns a pipeline over `in`, and turns `row` from the input into what that should give.
using Program = Func (*)(const ImageParam &in, Row &row);

Func stencils(const ImageParam &in, Row &row) {
    const Var x;
    Func f = lambda(x, in(x));
    for (int i = 0; i < 20; i++) {
        f = lambda(x, f(x - 1) + 3 * f(x) + f(x + 1));
        Row before = row;
        for (int j = 1 - margin; j < width + margin - 1; j++) row(j) = before(j - 1) + 3 * before(j) + before(j + 1);
    }
    return f.vectorize(x, 8);
}

Func stages(const ImageParam &in, Row &row) {
    const Var x;
    Func f = lambda(x, in(x));
    for (int i = 0; i < 500; i++) {
        f = lambda(x, f(x) * 3 + f(x + 1) + i);
        f.compute_root().vectorize(x, 8);
        for (int j = -margin; j < width + margin - 1; j++) row(j) = row(j) * 3 + row(j + 1) + i;
    }
    return f;
}

Func updates(const ImageParam &in, Row &row) {
    const Var x;
    Func f = lambda(x, in(x));
    for (int i = 0; i < 1000; i++) {
        if (i % 2 == 0) {
            f(x) = f(x) * 3 + in(x + i % 5);
        } else {
            f(i % width) += f(i * 7 % width);
        }
    }
    Row input = row;
    for (int i = 0; i < 1000; i += 2) {
        for (int j = 0; j < width; j++) row(j) = row(j) * 3 + input(j + i % 5);
        row((i + 1) % width) += row((i + 1) * 7 % width);
    }
    return f;
}

/// No step of it folds away.
Func depth(const ImageParam &in, Row &row) {
    const Var x;
    const Expr first = in(x);
    Expr e = first;
    Row input = row;
    for (int i = 0; i < 100000; i += 2) {
        e = (e + (i + 1)) ^ first;
        for (int j = 0; j < width; j++) row(j) = (row(j) + (i + 1)) ^ input(j);
    }
    return lambda(x, e);
}

const std::map<std::string, Program> &programs() {
    static const std::map<std::string, Program> all{{"compile:stencils", stencils},
                                                    {"compile:stages", stages},
                                                    {"compile:updates", updates},
                                                    {"compile:depth", depth}};
    return all;
}

double microseconds(const std::string &name, const Target &target) {
    Row row;
    for (size_t i = 0; i < row.values.size(); i++) row.values[i] = static_cast<uint32_t>(i * 2654435761U);
    Row input = row;
    Buffer<uint32_t> data(input.values.data(), width + 2 * margin);
    data.set_min(-margin);
    ImageParam in(UInt(32), 1);
    in.set(data);

    const auto start = std::chrono::steady_clock::now();
    const Buffer<uint32_t> out = programs().at(name)(in, row).realize({width}, target);
    const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
    for (int x = 0; x < width; x++)
        if (out(x) != row(x)) throw std::runtime_error(name + " is wrong at " + std::to_string(x));
    return elapsed.count();
}

} // namespace

std::vector<std::string> large_programs() {
    std::vector<std::string> names;
    for (const auto &[name, program] : programs()) names.push_back(name);
    return names;
}

Result measure_large_program(const std::string &name) {
    const Target host = get_host_target();
    Result result{name, "cpu", microseconds(name, host.with_feature(Target::FastMath)), microseconds(name, host)};
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::cerr << name << ": at most " << usage.ru_maxrss / 1024 << " MB\n";
    return result;
}

} // namespace apps
