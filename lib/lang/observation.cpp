// The directives that let a user watch a pipeline: tracing, and debug_to_file.
#include "lang/checks.h"
#include "lang/revision.h"

namespace heddle {

using namespace lang;

namespace {

template <typename Owner>
    requires requires(Owner owner) { owner.tracing; }
Tracing &changed_tracing(Owner &owner) {
    owner.revision = next_revision();
    return owner.tracing;
}

Tracing &changed_tracing(const ImageParam &image) {
    if (!image.defined())
        refuse_definition({}, "An ImageParam that was never constructed cannot be traced.", "Give it a type first.");
    return changed_tracing(*Handles::parameter(image));
}

} // namespace

Func &Func::trace_loads() {
    changed_tracing(*function_).loads = true;
    return *this;
}

Func &Func::trace_stores() {
    changed_tracing(*function_).stores = true;
    return *this;
}

Func &Func::trace_realizations() {
    changed_tracing(*function_).realizations = true;
    return *this;
}

Func &Func::add_trace_tag(const std::string &tag) {
    changed_tracing(*function_).tags.push_back(tag);
    return *this;
}

void ImageParam::trace_loads() {
    changed_tracing(*this).loads = true;
}

ImageParam &ImageParam::add_trace_tag(const std::string &tag) {
    changed_tracing(*this).tags.push_back(tag);
    return *this;
}

void Func::debug_to_file(const std::string &filename, Where where) {
    for (const char *extension : {".tif", ".tiff", ".mat"})
        if (filename.ends_with(extension))
            refuse(ErrorKind::Schedule, where,
                   fmt::format("{}.debug_to_file() cannot write a {} file.", name(), extension),
                   "End the name in .npy, or in .tmp for the ImageStack format.");
    function_->schedule.debug_file = filename;
    function_->schedule.debug_where = where;
    function_->revision = next_revision();
}

} // namespace heddle
