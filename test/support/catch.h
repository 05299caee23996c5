// Catch2, version 2 or 3. Both give `Approx`, `Catch::Matchers::ContainsSubstring` and `SKIP("why")`.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)

#include <catch2/catch_all.hpp>

using Catch::Approx;

#else

#include <catch2/catch.hpp>

#include <sstream>
#include <string>

namespace Catch {
using Detail::Approx;
namespace Matchers {
inline StdString::ContainsMatcher ContainsSubstring(const std::string &text) {
    return Contains(text);
}
} // namespace Matchers
} // namespace Catch

namespace heddle::test {
[[noreturn]] void skip(const std::string &reason);
} // namespace heddle::test

/// Ends the test case or section. Unless something in it fails, the summary and CTest report the case as skipped.
#define SKIP(reason) ::heddle::test::skip((std::ostringstream() << reason).str())

#endif
