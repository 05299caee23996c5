// Writing a file all at once, or not at all.
#pragma once

#include <cstdio>
#include <functional>
#include <string>

namespace heddle::image {

/// Has `write` fill a new file beside `path`, which then takes its place with the old one's permissions. Symbolic
/// links are followed; a pipe or device is written directly. Throws Problem.
void replace_file(const std::string &path, const std::function<void(FILE *)> &write);

} // namespace heddle::image
