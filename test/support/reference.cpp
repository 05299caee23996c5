#include "support/reference.h"

#include "lang/handles.h"
#include "support/guarded_buffer.h"

#include <cmath>
#include <fmt/format.h>

namespace heddle::test {
namespace {

bool is_close(reference::Scalar a, reference::Scalar b, int ulps) {
    if (reference::same_value(a, b)) return true;
    if (!a.type.is_float() || !std::isfinite(to_real(a)) || !std::isfinite(to_real(b))) return false;
    // Floats of one sign are in the order of their encodings.
    return std::max(a.bits, b.bits) - std::min(a.bits, b.bits) <= static_cast<uint64_t>(ulps);
}

} // namespace

Reference::Reference(const std::vector<Func> &outputs, const Realization &buffers) : buffers_(buffers) {
    std::vector<const lang::Function *> functions;
    for (const Func &output : outputs) functions.push_back(lang::Handles::function(output).get());
    reference::Evaluator evaluator(functions);
    size_t next = 0;
    for (const lang::Function *function : functions) {
        for (const auto &output : function->output_buffers) evaluator.bind(*output, *buffers[next++].get());
    }
    for (const lang::Function *function : functions) {
        for (size_t element = 0; element < function->types.size(); element++) {
            names_.push_back(function->name + (function->types.size() > 1 ? fmt::format("[{}]", element) : ""));
            std::vector<reference::Scalar> values;
            for_each_element(buffers[expected_.size()], [&](const reference::Point &point, const std::byte *) {
                values.push_back(evaluator.value_at(*function, point)[element]);
            });
            expected_.push_back(std::move(values));
        }
    }
    overflowed_ = evaluator.overflowed();
}

std::optional<Mismatch> Reference::find_mismatch(int ulps) const {
    std::optional<Mismatch> first;
    for (size_t b = 0; b < expected_.size(); b++) {
        size_t next = 0;
        for_each_element(buffers_[b], [&](const reference::Point &point, const std::byte *element) {
            const reference::Scalar expected = expected_[b][next++];
            // A bool is read as a byte, so that only 0 and 1 pass.
            const ir::Type stored = expected.type.is_bool() ? ir::Type{ir::TypeCode::UInt, 8} : expected.type;
            const reference::Scalar actual{expected.type, reference::load(stored, element).bits};
            if (first || is_close(actual, expected, ulps)) return;
            first = {b, point, actual, expected,
                     fmt::format("{} at ({}) is {}, and should be {}", names_[b], fmt::join(point, ", "),
                                 reference::to_string(actual), reference::to_string(expected))};
        });
    }
    return first;
}

} // namespace heddle::test
