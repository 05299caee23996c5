// Element access with its checks turned on.
#define HALIDE_RUNTIME_BUFFER_CHECK_INDICES 1

#include "support/catch.h"

#include <HalideBuffer.h>

using Catch::Matchers::ContainsSubstring;

TEST_CASE("Element access can check its coordinates") {
    // A type that no other file uses, since the linker keeps one copy of each method.
    Halide::Runtime::Buffer<char16_t> buffer(4, 3);
    buffer.set_min(-1, 10);
    buffer(2, 12) = u'a';
    const int inside[] = {2, 12}, outside[] = {-2, 12};
    CHECK(buffer(inside) == u'a');
    CHECK_THROWS_WITH(buffer(2, 13), ContainsSubstring("13 is outside dimension 1, which runs from 10 to 12"));
    CHECK_THROWS_WITH(buffer(outside), ContainsSubstring("-2 is outside dimension 0"));
    CHECK_THROWS_WITH(buffer(0, 10, 0), ContainsSubstring("no dimension 2"));
}
