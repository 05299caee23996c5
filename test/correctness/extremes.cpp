#include "correctness/extremes.h"

#include "driver/inspect.h"
#include "evaluate/evaluator.h"
#include "lang/handles.h"

#include <cmath>

namespace heddle::test {

std::vector<Type> all_types() {
    return {Bool(),   Int(8),   Int(16),   Int(32),    Int(64),   UInt(8),  UInt(16),
            UInt(32), UInt(64), Float(16), BFloat(16), Float(32), Float(64)};
}

Values extremes(Type public_type) {
    const ir::Type type = lang::to_ir(public_type);
    const uint64_t top = uint64_t{1} << (type.bits - 1);
    if (type.is_bool()) return {{type, 0}, {type, 1}};
    Values values;
    if (type.is_integer()) {
        const uint64_t width = type.bits;
        for (const uint64_t bits : std::initializer_list<uint64_t>{0, 1, 2, 7, width - 1, width, -width, -uint64_t{1},
                                                                   -uint64_t{7}, top - 1, top, top + 1}) {
            values.push_back(reference::from_bits(type, bits));
        }
        return values;
    }
    for (const double real : {0.0, -0.0, 1.0, -1.5, 2.5, 0.1, -7.0, 255.5, HUGE_VAL, -HUGE_VAL, std::nan("")}) {
        values.push_back(reference::from_real(type, real));
    }
    const uint64_t largest = reference::from_real(type, HUGE_VAL).bits - 1;
    values.insert(values.end(), {{type, largest}, {type, 1}, {type, top | 3}});
    return values;
}

Buffer<> buffer_of(const Values &values) {
    const ir::Type type = values[0].type;
    Buffer<> buffer(lang::to_public(type), static_cast<int>(values.size()));
    auto *data = static_cast<std::byte *>(buffer.data());
    for (size_t i = 0; i < values.size(); i++) reference::store(values[i], data + i * type.bytes());
    return buffer;
}

Expr literal(reference::Scalar value) {
    const Type type = lang::to_public(value.type);
    if (type.is_float()) return cast(type, Expr(static_cast<double>(to_real(value))));
    return cast(type, type.is_int() ? Expr(static_cast<int64_t>(value.bits)) : Expr(value.bits));
}

void require_folded(const std::vector<Expr> &constants) {
    Func f("f");
    f() = Tuple(constants);
    const lang::Function *function = lang::Handles::function(f).get();
    const Values expected = reference::Evaluator({function}).value_at(*function, {});

    const ir::Module module = driver::lowered_module(f, host());
    std::map<const ir::Buffer *, ir::Expr> stored;
    for (const ir::Store &store : find_all<ir::Store>(module)) {
        for (const ir::Write &write : store.writes) stored[write.buffer] = write.value;
    }
    for (size_t i = 0; i < constants.size(); i++) {
        const ir::Expr value = stored.at(module.arguments.at(i).buffer);
        if (!ir::is_const(value)) FAIL(constants[i] << " was not folded");
        const reference::Scalar folded = value.type().is_float()
                                             ? reference::from_real(value.type(), value->float_value())
                                             : reference::from_bits(value.type(), value->value);
        if (!same_value(folded, expected[i])) {
            FAIL(constants[i] << " was folded to " << to_string(folded) << ", and should be "
                              << to_string(expected[i]));
        }
    }
    SUCCEED();
}

} // namespace heddle::test
