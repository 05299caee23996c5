// Writes a set of files, or none of them.
#pragma once

#include <heddle/error.h>

#include <string>
#include <vector>

namespace heddle::driver {

struct File {
    std::string name, contents;
};

/// Each is written beside its place, and all are then renamed, so a failure leaves the old files whole. A symbolic
/// link to a file is followed. What is not a file, such as a terminal, is written in place.
void write_files(const std::vector<File> &files, SourceLocation where);

} // namespace heddle::driver
