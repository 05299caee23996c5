#include "driver/write_files.h"

#include "support/diagnostics.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <list>

namespace heddle::driver {

namespace {

namespace fs = llvm::sys::fs;

std::error_code write(const std::string &path, fs::CreationDisposition disposition, const std::string &contents) {
    int descriptor = -1;
    if (const std::error_code error = fs::openFileForWrite(path, descriptor, disposition)) return error;
    llvm::raw_fd_ostream stream(descriptor, true);
    stream << contents;
    stream.close();
    const std::error_code error = stream.error();
    stream.clear_error(); // LLVM aborts over one that is left.
    return error;
}

/// Names such as /dev/stdout stand for a descriptor, which renaming would not reach even if it is a file's.
bool is_stream(const std::string &name) {
    fs::file_status status;
    return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") ||
           (!fs::status(name, status) && !fs::is_regular_file(status));
}

struct Replacement {
    const File &file;
    std::string path, temporary;

    ~Replacement() { std::ignore = fs::remove(temporary); }
};

} // namespace

void write_files(const std::vector<File> &files, SourceLocation where) {
    auto check = [&](const File &file, std::error_code error) {
        if (!error) return;
        refuse(ErrorKind::File, where, fmt::format("Cannot write \"{}\": {}.", file.name, error.message()),
               "Name a file in a folder that exists and can be written.");
    };
    std::list<Replacement> replacements;
    llvm::StringSet<> paths;
    for (const File &file : files) {
        if (file.name.empty()) check(file, std::make_error_code(std::errc::no_such_file_or_directory));
        if (is_stream(file.name)) continue;
        llvm::SmallString<128> path, suffix;
        if (fs::real_path(file.name, path)) path = file.name;
        if (!paths.insert(path).second) {
            refuse(ErrorKind::File, where, fmt::format("Two outputs are named \"{}\".", file.name),
                   "Give each its own file.");
        }
        fs::createUniquePath(".%%%%%%%%.tmp", suffix, false);
        const Replacement &next = replacements.emplace_back(file, path.str().str(), (path + suffix).str());
        check(file, write(next.temporary, fs::CD_CreateNew, file.contents));
    }
    for (const File &file : files) {
        if (is_stream(file.name)) check(file, write(file.name, fs::CD_CreateAlways, file.contents));
    }
    for (const Replacement &next : replacements) check(next.file, fs::rename(next.temporary, next.path));
}

} // namespace heddle::driver
