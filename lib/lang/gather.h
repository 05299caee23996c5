// scatter() and gather(): an update that holds them becomes one with several stores.
#pragma once

#include "lang/function.h"

namespace heddle::lang {

/// Leaves no Gather node in `update`, which is called `name`.
void expand_gathers(const Function &function, Definition &update, const std::string &name);

} // namespace heddle::lang
