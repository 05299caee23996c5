// Lowered statements as a web page.
#pragma once

#include <string>

namespace heddle::driver {

/// Self-contained, and with no script. Each line of `listing` that has deeper ones after it folds them away.
std::string listing_as_html(const std::string &title, const std::string &listing);

} // namespace heddle::driver
