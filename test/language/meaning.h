// What definitions mean, by the reference evaluator: these tests need no compiler.
#pragma once

#include "evaluate/evaluator.h"
#include "lang/handles.h"
#include "support/catch.h"

#include <heddle/heddle.h>

#include <sstream>

namespace heddle::test {

inline const lang::Function &data(const Func &func) {
    return *lang::Handles::function(func);
}

/// Every element at each point, in one list.
inline std::vector<double> values_at(const Func &func, const std::vector<reference::Point> &points) {
    reference::Evaluator evaluator({&data(func)});
    std::vector<double> values;
    for (const reference::Point &point : points)
        for (const reference::Scalar &element : evaluator.value_at(data(func), point))
            values.push_back(static_cast<double>(reference::to_real(element)));
    return values;
}

/// Of a Func of one dimension, from `first` to `last`.
inline std::vector<double> row(const Func &func, int first, int last) {
    std::vector<reference::Point> points;
    for (int x = first; x <= last; x++) points.push_back({x});
    return values_at(func, points);
}

inline double value_of(const Expr &expr) {
    return values_at(lambda(expr), {{}})[0];
}

template <typename Printable>
std::string text_of(const Printable &value) {
    std::ostringstream stream;
    stream << value;
    return stream.str();
}

template <typename Action>
void check_refusal(const Action &action, const std::string &words, SourceLocation where) {
    try {
        action();
        FAIL_CHECK("line " << where.line << " was accepted");
    } catch (const CompileError &error) {
        using Catch::Matchers::ContainsSubstring;
        CHECK_THAT(error.what(), ContainsSubstring(std::string(where.file) + ":" + std::to_string(where.line) + ": "));
        CHECK_THAT(error.what(), ContainsSubstring(words));
        CHECK_THAT(error.what(), ContainsSubstring("\n  ")); // The remedy.
    }
}

} // namespace heddle::test

/// The statement must throw a CompileError that has this line, `words` and a remedy.
#define CHECK_REFUSED(words, ...)                                                                                      \
    ::heddle::test::check_refusal([&] { (void)(__VA_ARGS__); }, words, ::heddle::SourceLocation::here())
