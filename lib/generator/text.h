// Values as a command line spells them.
#pragma once

#include <heddle/type.h>

#include <string>
#include <vector>

namespace heddle::generator {

/// Gives one empty part for empty text.
std::vector<std::string> split(const std::string &text, char separator);

/// "uint8", "float32", "bool". `what` names the setting, for the error.
Type parse_type(const std::string &text, const std::string &what, SourceLocation where);
std::string to_text(const std::vector<Type> &types);

/// Refuses all but a whole number from 0 to `most`.
int parse_count(const std::string &text, int most, const std::string &what, SourceLocation where);

} // namespace heddle::generator
