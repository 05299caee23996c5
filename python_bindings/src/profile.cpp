// What the target feature `profile` has measured.
#include "binding.h"

#include <heddle/profile.h>
#include <nanobind/stl/filesystem.h>

namespace heddle::python {

namespace {

std::vector<heddle_profile_row> all_rows() {
    std::vector<heddle_profile_row> rows; // Their texts last as long as the process.
    const nb::gil_scoped_release released;
    heddle_profile_rows(
        [](void *user, const heddle_profile_row *row) { static_cast<decltype(rows) *>(user)->push_back(*row); }, &rows);
    return rows;
}

const char *kind_of(const heddle_profile_row &row) {
    constexpr const char *names[] = {"pipeline", "func", "kernel", "copy", "global", "shared"};
    return names[row.kind];
}

void write_trace(const std::filesystem::path &path) {
    if (heddle_profile_write_trace(nullptr, path.c_str()) != HEDDLE_OK) fail(ErrorKind::File, heddle_last_error(), "");
}

} // namespace

void bind_profile(nb::module_ &module) {
    using Row = heddle_profile_row;
    nb::class_<Row>(module, "ProfileRow", "One line of a profile. Its seconds are those of all calls together.")
        .def_ro("pipeline", &Row::pipeline)
        .def_ro("name", &Row::name)
        .def_prop_ro("kind", kind_of, "One of pipeline, func, kernel, copy, global and shared.")
        .def_prop_ro("in_kernel", [](const Row &row) { return row.in_kernel != 0; })
        .def_ro("count", &Row::count)
        .def_ro("seconds", &Row::seconds)
        .def_ro("threads", &Row::threads)
        .def_ro("recomputation", &Row::recomputation)
        .def_ro("bytes", &Row::bytes)
        .def_ro("transactions", &Row::transactions)
        .def_ro("least_transactions", &Row::least_transactions);
    module.def("profile_rows", all_rows, "What pipelines that were compiled with the feature `profile` have measured.");
    module.def("write_profile_trace", write_trace, "path"_a, "Writes a trace that Perfetto opens.");
    module.def("reset_profile", heddle_profile_reset, "Forgets all that has been measured.");
}

} // namespace heddle::python
