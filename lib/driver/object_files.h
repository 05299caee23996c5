// Joins ELF objects, with no linker or archiver on the machine. The results depend on nothing but the inputs.
#pragma once

#include <string>
#include <vector>

namespace heddle::driver {

struct ObjectFile {
    std::string name, bytes;
};

/// One relocatable object with the sections of all, as `ld -r` would give, but with no debugging information. With
/// `weak`, any number of copies of it can be linked into one program.
std::string merge_objects(const std::vector<ObjectFile> &objects, bool weak);

std::string make_archive(const std::vector<ObjectFile> &objects);

/// All that it defines for other objects, or needs of them.
std::vector<std::string> global_symbols(const std::string &object);

} // namespace heddle::driver
