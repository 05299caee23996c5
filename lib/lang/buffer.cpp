// How expressions read buffers, through an ImageParam or directly; and Realization.
#include "lang/define.h"
#include "lang/parameter_data.h"

#include <mutex>

namespace heddle {

using namespace lang;

namespace {

Node read_buffer(const std::shared_ptr<lang::Parameter> &parameter, std::vector<Node> coordinates) {
    auto node = make_node(ir::Op::CallBuffer, parameter->type, std::move(coordinates));
    node->parameter = parameter;
    return node;
}

std::shared_ptr<lang::Parameter> parameter_for(const std::shared_ptr<detail::BufferContents> &contents,
                                               SourceLocation where) {
    // Threads that build pipelines of their own may well share a constant table.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const ir::Type type = checked_type(contents->buffer.type(), where);
    const auto dimensions = static_cast<size_t>(contents->buffer.dimensions());
    std::shared_ptr<lang::Parameter> parameter = contents->parameter.lock();
    if (parameter && parameter->type == type && parameter->dimensions.size() == dimensions) return parameter;

    parameter = make_parameter(type, true, dimensions, contents->name, where);
    parameter->buffer = contents;
    parameter->is_embedded = true;
    contents->parameter = parameter;
    return parameter;
}

void require_constructed(const ImageParam &image, SourceLocation where) {
    if (!image.defined())
        refuse_definition(where, "An undefined ImageParam is used.", "Construct it with a type and dimensions.");
}

} // namespace

std::shared_ptr<detail::BufferContents> detail::make_buffer_contents(Runtime::Buffer<> buffer,
                                                                     const std::string &name) {
    auto contents = std::make_shared<BufferContents>();
    contents->name = name.empty() ? fresh_name('b') : name;
    contents->buffer = std::move(buffer);
    return contents;
}

Expr detail::call_buffer(const std::shared_ptr<BufferContents> &contents, const std::vector<Expr> &coordinates,
                         SourceLocation where) {
    where = location_of_call(coordinates, where);
    if (!contents) refuse_definition(where, "An expression reads an undefined Buffer.", "Allocate or load it first.");
    std::vector<Node> nodes = call_coordinates(coordinates, contents->buffer.dimensions(), contents->name, where);
    return Handles::expr(read_buffer(parameter_for(contents, where), std::move(nodes)), where);
}

void detail::refuse_undefined_image(SourceLocation where) {
    refuse_definition(where, "An undefined image is used.",
                      "Allocate or load a Buffer first, or construct an ImageParam with a type and dimensions.");
}

void detail::refuse_undefined_buffer() {
    throw RuntimeError(ErrorKind::Argument, "An undefined Buffer is used.\n  Allocate or load it first.");
}

ImageParam::ImageParam(Type type, int dimensions, const std::string &name, SourceLocation where)
    : ImageParam(heddle::Parameter(type, true, dimensions, name, where), where) {}

ImageParam::ImageParam(const heddle::Parameter &buffer, SourceLocation where)
    : function_(make_function(buffer_data_of(buffer, where).name + "_im")) {
    parameter() = buffer;
    const std::vector<Node> point = expand_placeholder({make_var("_")}, dimensions(), where);
    define(*function_, point, {read_buffer(Handles::parameter(*this), point)}, where);
    function_->frozen = true;
}

void heddle::Parameter::set_buffer(const Buffer<> &buffer, SourceLocation where) {
    if (buffer_data_of(*this, where).is_output)
        refuse(ErrorKind::Argument, where, fmt::format("{} is an output, so no Buffer can be bound to it.", name()),
               "Pass the Buffer to realize().");
    if (buffer.defined() && (buffer.type() != type() || buffer.dimensions() != dimensions()))
        refuse(ErrorKind::Argument, where,
               fmt::format("The ImageParam {} is {} with {}, but the Buffer is {} with {}.", name(),
                           to_string(to_ir(type())), count_of(dimensions(), "dimension"),
                           to_string(to_ir(buffer.type())), buffer.dimensions()),
               "Give it a Buffer of its own type and dimensions.");
    Handles::parameter(*this)->buffer = Handles::contents(buffer);
}

Buffer<> heddle::Parameter::buffer() const {
    return Handles::bound_buffer(buffer_data_of(*this));
}

void ImageParam::set(const Buffer<> &buffer, SourceLocation where) {
    require_constructed(*this, where);
    set_buffer(buffer, where);
}

Buffer<> ImageParam::get() const {
    return defined() ? buffer() : Buffer<>();
}

void ImageParam::reset() {
    set(Buffer<>(), {});
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the same signature as Func's.
Expr ImageParam::operator()(std::vector<Expr> coordinates, SourceLocation where) const {
    where = location_of_call(coordinates, where);
    require_constructed(*this, where);
    return Handles::expr(make_call(function_, call_coordinates(coordinates, dimensions(), name(), where), 0), where);
}

Expr ImageParam::operator()(const std::vector<Var> &coordinates, SourceLocation where) const {
    return (*this)(std::vector<Expr>(coordinates.begin(), coordinates.end()), where);
}

ImageParam::operator Func() const {
    require_constructed(*this, {});
    return Handles::func(function_);
}

Func ImageParam::in(const Func &consumer, SourceLocation where) {
    return operator Func().in(consumer, where);
}
Func ImageParam::in(const std::vector<Func> &consumers, SourceLocation where) {
    return operator Func().in(consumers, where);
}
Func ImageParam::in(SourceLocation where) {
    return operator Func().in(where);
}

const Buffer<> &Realization::operator[](size_t index) const {
    if (index >= size())
        throw RuntimeError(ErrorKind::Argument,
                           fmt::format("A Realization of {} has no element {}.", count_of(size(), "buffer"), index));
    return buffers_[index];
}

Buffer<> &Realization::operator[](size_t index) {
    return const_cast<Buffer<> &>(std::as_const(*this)[index]);
}

const Buffer<> &Realization::only() const {
    if (size() != 1)
        throw RuntimeError(ErrorKind::Argument,
                           fmt::format("A Realization of {} is used as one.\n  Choose one, as in `r[0]`.",
                                       count_of(size(), "buffer")));
    return buffers_[0];
}

int Realization::device_sync(Runtime::detail::ContextArgument context) const {
    for (const Buffer<> &buffer : buffers_) buffer.device_sync(context);
    return 0;
}

} // namespace heddle
