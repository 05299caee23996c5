// A script as the statements that a user would write.
#pragma once

#include "autoschedule/script.h"

namespace heddle::autoschedule {

enum class Language : uint8_t { Cpp, Python };

/// Before the script is applied. The statements find their Funcs through a Pipeline called `pipeline`.
std::string to_source(const Script &script, const plan::Request &request, Language language);

} // namespace heddle::autoschedule
