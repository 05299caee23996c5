// The bodies of specialize() and specialize_fail().
#pragma once

#include <heddle/stage.h>

namespace heddle::lang {

Stage specialize(const Stage &stage, const Expr &condition, SourceLocation where);
void specialize_fail(const Stage &stage, const std::string &message, SourceLocation where);

} // namespace heddle::lang
