#include "lang/handles.h"

namespace heddle {

const std::string &FuncHandle::name() const {
    return function_->name;
}

int FuncHandle::dimensions() const {
    return static_cast<int>(function_->variables.size());
}

int FuncHandle::outputs() const {
    return static_cast<int>(function_->types.size());
}

std::vector<std::string> FuncHandle::args() const {
    return function_->variables;
}

std::vector<Type> FuncHandle::output_types() const {
    return Func(*this).defined() ? Func(*this).types() : std::vector<Type>();
}

bool FuncHandle::has_pure_definition() const {
    return Func(*this).defined() && !has_extern_definition();
}

bool FuncHandle::has_update_definition() const {
    return Func(*this).has_update_definition();
}

bool FuncHandle::has_extern_definition() const {
    return Func(*this).is_extern();
}

} // namespace heddle
