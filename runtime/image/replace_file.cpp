#include "replace_file.h"

#include "formats.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <memory>

namespace heddle::image {
namespace {

namespace fs = std::filesystem;

void require(bool succeeded) {
    if (!succeeded) throw Problem(std::generic_category().message(errno));
}

/// Unlike canonical(), also for a link whose target does not exist yet. The caller has ruled out a cycle.
fs::path follow_links(fs::path path) {
    std::error_code error;
    for (int hops = 0; hops < 64; ++hops) {
        const fs::path target = fs::read_symlink(path, error);
        if (error) break;
        path = path.parent_path() / target;
    }
    return path;
}

void write_and_close(int descriptor, const std::function<void(FILE *)> &write, bool durable) {
    std::unique_ptr<FILE, int (*)(FILE *)> file(fdopen(descriptor, "wb"), std::fclose);
    if (!file) close(descriptor);
    require(file != nullptr);
    try {
        write(file.get());
    } catch (const Problem &) {
        require(!std::ferror(file.get())); // The system's reason is better than the codec's.
        throw;
    }
    require(!std::ferror(file.get()) && std::fflush(file.get()) == 0 &&
            (!durable || fsync(descriptor) == 0 || errno == EINVAL));
    require(std::fclose(file.release()) == 0);
}

} // namespace

void replace_file(const std::string &path, const std::function<void(FILE *)> &write) {
    struct stat old{};
    const bool exists = stat(path.c_str(), &old) == 0;
    require(exists ? faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0 : errno == ENOENT);
    if (exists && !S_ISREG(old.st_mode)) {
        const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
        require(descriptor >= 0);
        return write_and_close(descriptor, write, false);
    }

    static std::atomic<unsigned> serial;
    const fs::path target = follow_links(path);
    fs::path temporary;
    int descriptor = -1;
    while (descriptor < 0) {
        temporary = target.parent_path() / (".heddle-" + std::to_string(getpid()) + "-" + std::to_string(serial++));
        descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
        require(descriptor >= 0 || errno == EEXIST);
    }
    if (exists) { // As far as this user and this file system allow.
        if (fchown(descriptor, old.st_uid, old.st_gid) != 0 && fchown(descriptor, -1, old.st_gid) != 0)
            old.st_mode &= ~S_IRWXG | (old.st_mode & S_IRWXO) << 3; // Another group gets no more than everyone.
        fchmod(descriptor, old.st_mode & 0777);
    }
    try {
        write_and_close(descriptor, write, exists);
        require(std::rename(temporary.c_str(), target.c_str()) == 0);
    } catch (...) {
        unlink(temporary.c_str());
        throw;
    }
}

} // namespace heddle::image
