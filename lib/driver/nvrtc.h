// NVIDIA's compiler for CUDA C++, opened at run time so that neither building nor running needs the toolkit.
#pragma once

#include <heddle/error.h>

#include <string>
#include <vector>

namespace heddle::driver {

class Nvrtc {
public:
    struct Output {
        bool compiled = false;
        std::string log, ptx, cubin;
        std::string symbol; ///< Of the name that was asked for.
    };

    /// The toolkit that the environment names, then the loader's own search, then the usual toolkit.
    static std::vector<std::string> usual_places();
    /// Opened from usual_places() on first use.
    static const Nvrtc &shared(SourceLocation where);

    /// Opens the first of `places` that serves, for the life of the process, or throws.
    Nvrtc(const std::vector<std::string> &places, SourceLocation where);

    /// `name`, unless empty, is looked up and instantiated. The toolkit's headers are found after any in `flags`.
    Output compile(const std::string &source, const std::string &name, std::vector<std::string> flags) const;

private:
    using Program = struct OpaqueProgram *;
    struct Text {
        int (*size)(Program, size_t *) = nullptr;
        int (*copy)(Program, char *) = nullptr;

        std::string of(Program program) const;
    };

    bool bind(void *library);
    void find_companions();

    int (*version_)(int *, int *) = nullptr;
    const char *(*describe_)(int) = nullptr;
    int (*create_)(Program *, const char *, const char *, int, const char *const *, const char *const *) = nullptr;
    int (*destroy_)(Program *) = nullptr;
    int (*add_name_)(Program, const char *) = nullptr;
    int (*compile_)(Program, int, const char *const *) = nullptr;
    int (*lowered_name_)(Program, const char *, const char **) = nullptr;
    Text log_, ptx_, cubin_;
    std::vector<std::string> include_flags_;
};

} // namespace heddle::driver
