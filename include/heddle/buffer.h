// Buffer: a named handle to a Runtime::Buffer, which expressions can read.
#pragma once

#include <heddle/runtime_buffer.h>
#include <heddle/target.h>
#include <heddle/var.h>

namespace heddle {

inline constexpr int AnyDims = Runtime::AnyDims;

template <typename T = void, int Dims = AnyDims>
class Buffer;

namespace detail {

struct BufferContents {
    std::string name;
    Runtime::Buffer<> buffer;
    std::weak_ptr<lang::Parameter> parameter; ///< What stands for it in expressions, while there are any.
};

/// An empty name is replaced by a new one.
HEDDLE_EXPORT std::shared_ptr<BufferContents> make_buffer_contents(Runtime::Buffer<> buffer, const std::string &name);
HEDDLE_EXPORT Expr call_buffer(const std::shared_ptr<BufferContents> &contents, const std::vector<Expr> &coordinates,
                               SourceLocation where);
[[noreturn]] HEDDLE_EXPORT void refuse_undefined_buffer();

/// Extents, optionally followed by a name.
struct SizesAndName {
    template <typename... Args>
    explicit SizesAndName(const Args &...args) {
        (add(args), ...);
    }
    template <typename Size, std::enable_if_t<std::is_convertible_v<Size, int>, int> = 0>
    void add(const Size &size) {
        sizes.push_back(static_cast<int>(size));
    }
    void add(const std::string &text) { name = text; }

    std::vector<int> sizes;
    std::string name;
};

template <typename... Args>
using if_sizes_and_name =
    std::enable_if_t<((std::is_convertible_v<Args, int> || std::is_convertible_v<Args, std::string>) && ...), int>;

// Lets a Buffer be passed where a method of Runtime::Buffer wants another of its kind.
template <typename Value>
Value &unwrap(Value &value) {
    return value; // NOLINT(bugprone-return-const-ref-from-parameter): used only within the caller's expression.
}
template <typename T, int Dims>
Runtime::Buffer<T, Dims> &unwrap(Buffer<T, Dims> &buffer) {
    return *buffer.get();
}
template <typename T, int Dims>
const Runtime::Buffer<T, Dims> &unwrap(const Buffer<T, Dims> &buffer) {
    return *buffer.get();
}

} // namespace detail

/// Copies share the shape as well as the memory. The methods are those of Runtime::Buffer, which documents them.
template <typename T, int Dims>
class Buffer {
    template <typename, int>
    friend class Buffer;
    friend struct lang::Handles;

    using View = Runtime::Buffer<T, Dims>;
    using Mutable = std::remove_const_t<T>;
    using Void = std::conditional_t<std::is_const_v<T>, const void, void>;
    using Context = Runtime::detail::ContextArgument;
    using Name = const std::string &;
    using Ints = const std::vector<int> &;
    using Box = const std::vector<std::pair<int, int>> &;
    template <int Change>
    using Reshaped = Buffer<T, Dims == Runtime::AnyDims ? Dims : Dims + Change>;
    template <typename T2, int D2>
    using IfMayView = std::enable_if_t<std::is_convertible_v<const Runtime::Buffer<T2, D2> &, View>, int>;

public:
    using ElemType = T;
    static constexpr int AnyDims = Runtime::AnyDims;
    static constexpr bool has_static_halide_type = View::has_static_halide_type;
    static constexpr bool has_static_dimensions = View::has_static_dimensions;
    static constexpr halide_type_t static_halide_type() { return View::static_halide_type(); }
    static constexpr int static_dimensions() { return Dims; }

    /// Undefined.
    Buffer() = default;
    /// What is not known statically is checked.
    template <typename T2, int D2, IfMayView<T2, D2> = 0>
    Buffer(const Buffer<T2, D2> &other) : contents_(other.contents_) {
        if (contents_) View::assert_can_convert_from(*other.get());
    }
    template <typename T2, int D2, IfMayView<T2, D2> = 0>
    Buffer(const Runtime::Buffer<T2, D2> &view, Name name = "") {
        View::assert_can_convert_from(view);
        // Constness belongs to the handle's type; the contents are always kept untyped.
        const Runtime::detail::BufferBase &base = view;
        contents_ = detail::make_buffer_contents(static_cast<const Runtime::Buffer<> &>(base), name);
    }

    // NOLINTBEGIN(performance-unnecessary-value-param): by value, a literal name decays to a pointer.
    template <typename... Rest, detail::if_sizes_and_name<Rest...> = 0>
    explicit Buffer(Type type, int first, Rest... rest) : Buffer(type, detail::SizesAndName(first, rest...)) {}
    template <typename... Rest, detail::if_sizes_and_name<Rest...> = 0>
    explicit Buffer(int first, Rest... rest) : Buffer(type_of<T>(), first, rest...) {}
    // NOLINTEND(performance-unnecessary-value-param)
    explicit Buffer(Type type, Ints sizes, Name name = "") : Buffer(View(type, sizes), name) {}
    explicit Buffer(Type type, Ints sizes, Ints order, Name name = "") : Buffer(View(type, sizes, order), name) {}
    explicit Buffer(Ints sizes, Name name = "") : Buffer(View(sizes), name) {}
    explicit Buffer(Ints sizes, Ints order, Name name = "") : Buffer(View(sizes, order), name) {}

    template <typename... Rest, detail::if_sizes_and_name<Rest...> = 0>
    explicit Buffer(Type type, Void *data, int first, Rest... rest)
        : Buffer(type, data, detail::SizesAndName(first, rest...)) {}
    template <typename... Rest, detail::if_sizes_and_name<Rest...> = 0>
    explicit Buffer(T *data, int first, Rest... rest) : Buffer(type_of<T>(), data, first, rest...) {}
    explicit Buffer(Type type, Void *data, Ints sizes, Name name = "") : Buffer(View(type, data, sizes), name) {}
    explicit Buffer(T *data, Ints sizes, Name name = "") : Buffer(View(data, sizes), name) {}
    explicit Buffer(Type type, Void *data, int count, const halide_dimension_t *shape, Name name = "")
        : Buffer(View(type, data, count, shape), name) {}
    explicit Buffer(T *data, int count, const halide_dimension_t *shape, Name name = "")
        : Buffer(View(data, count, shape), name) {}
    template <typename Row, size_t N>
    explicit Buffer(Row (&array)[N], Name name = "") : Buffer(View(array), name) {}
    explicit Buffer(const halide_buffer_t &raw, Name name = "") : Buffer(View(raw), name) {}

    static Buffer make_scalar(Name name = "") { return {View::make_scalar(), name}; }
    static Buffer<Void, Dims> make_scalar(Type type, Name name = "") { return {View::make_scalar(type), name}; }
    template <typename Data, std::enable_if_t<std::is_same_v<Data, T> || std::is_same_v<Data, Mutable>, int> = 0>
    static Buffer make_scalar(Data *data, Name name = "") {
        return {View::make_scalar(data), name};
    }
    static Buffer make_interleaved(int width, int height, int channels, Name name = "") {
        return {View::make_interleaved(width, height, channels), name};
    }
    static Buffer<void, Dims> make_interleaved(Type type, int width, int height, int channels, Name name = "") {
        return {View::make_interleaved(type, width, height, channels), name};
    }
    static Buffer make_interleaved(T *data, int width, int height, int channels, Name name = "") {
        return {View::make_interleaved(data, width, height, channels), name};
    }
    static Buffer<Void, Dims> make_interleaved(Type type, T *data, int width, int height, int channels,
                                               Name name = "") {
        return {View::make_interleaved(type, data, width, height, channels), name};
    }
    template <typename Other>
    static Buffer make_with_shape_of(const Other &other, Runtime::AllocateFunction allocate_fn = nullptr,
                                     Runtime::DeallocateFunction deallocate_fn = nullptr, Name name = "") {
        return {View::make_with_shape_of(detail::unwrap(other), allocate_fn, deallocate_fn), name};
    }
    template <typename Other>
    static Buffer make_with_shape_of(const Other &other, Name name) {
        return make_with_shape_of(other, nullptr, nullptr, name);
    }

    bool defined() const { return contents_ != nullptr; }
    void reset() { contents_.reset(); }
    template <typename T2, int D2>
    bool same_as(const Buffer<T2, D2> &other) const {
        return contents_ == other.contents_;
    }
    const std::string &name() const { return contents().name; }
    void set_name(Name name) { contents().name = name; }
    Type type() const { return get()->type(); }

    View *get() { return const_cast<View *>(std::as_const(*this).get()); }
    const View *get() const {
        const Runtime::detail::BufferBase &base = contents().buffer;
        return static_cast<const View *>(&base);
    }
    /// In Halide, cropped() and its like give a Runtime::Buffer.
    template <typename T2, int D2,
              std::enable_if_t<std::is_convertible_v<const View &, Runtime::Buffer<T2, D2>>, int> = 0>
    operator Runtime::Buffer<T2, D2>() && {
        return std::as_const(*get());
    }
    template <typename T2, int D2 = Dims>
    Buffer<T2, D2> as() const {
        return *this;
    }
    template <typename T2, int D2>
    static bool can_convert_from(const Buffer<T2, D2> &other) {
        return !other.defined() || View::can_convert_from(*other.get());
    }

#define HEDDLE_FORWARD(method, qualifier)                                                                              \
    template <typename... Args>                                                                                        \
    decltype(auto) method(Args &&...args) qualifier {                                                                  \
        return get()->method(detail::unwrap(args)...);                                                                 \
    }
    // clang-format off
    HEDDLE_FORWARD(dimensions, const) HEDDLE_FORWARD(dim, const) HEDDLE_FORWARD(contains, const)
    HEDDLE_FORWARD(min, const) HEDDLE_FORWARD(extent, const) HEDDLE_FORWARD(stride, const)
    HEDDLE_FORWARD(width, const) HEDDLE_FORWARD(height, const) HEDDLE_FORWARD(channels, const)
    HEDDLE_FORWARD(left, const) HEDDLE_FORWARD(right, const) HEDDLE_FORWARD(top, const) HEDDLE_FORWARD(bottom, const)
    HEDDLE_FORWARD(number_of_elements, const) HEDDLE_FORWARD(size_in_bytes, const)
    HEDDLE_FORWARD(is_bounds_query, const) HEDDLE_FORWARD(owns_host_memory, const) HEDDLE_FORWARD(all_equal, const)
    HEDDLE_FORWARD(data, const) HEDDLE_FORWARD(begin, const) HEDDLE_FORWARD(end, const)
    HEDDLE_FORWARD(raw_buffer, const) HEDDLE_FORWARD(raw_buffer, )
    HEDDLE_FORWARD(allocate, ) HEDDLE_FORWARD(deallocate, ) HEDDLE_FORWARD(copy_from, )
    HEDDLE_FORWARD(crop, ) HEDDLE_FORWARD(translate, ) HEDDLE_FORWARD(set_min, ) HEDDLE_FORWARD(transpose, )
    HEDDLE_FORWARD(slice, ) HEDDLE_FORWARD(embed, ) HEDDLE_FORWARD(add_dimension, )
    HEDDLE_FORWARD(add_dimension_with_stride, )
    HEDDLE_FORWARD(host_dirty, const) HEDDLE_FORWARD(device_dirty, const)
    HEDDLE_FORWARD(set_host_dirty, ) HEDDLE_FORWARD(set_device_dirty, ) HEDDLE_FORWARD(has_device_allocation, const)
    HEDDLE_FORWARD(copy_to_host, const) HEDDLE_FORWARD(device_sync, const)
    HEDDLE_FORWARD(device_free, ) HEDDLE_FORWARD(device_deallocate, ) HEDDLE_FORWARD(device_detach_native, )
    // clang-format on
#undef HEDDLE_FORWARD

        // Braced lists cannot pass through the templates above.
        bool contains(Ints coordinates) const {
        return get()->contains(coordinates);
    }
    void crop(Box box) { get()->crop(box); }
    void translate(Ints deltas) { get()->translate(deltas); }
    void set_min(Ints mins) { get()->set_min(mins); }
    void transpose(Ints order) { get()->transpose(order); }

    /// The device is the target's: the GPU, or the emulator.
    int copy_to_device(const Target &target = get_jit_target_from_environment(), Context context = {}) {
        return copy_to_device(DeviceAPI::Default_GPU, target, context);
    }
    int copy_to_device(DeviceAPI device, const Target &target = get_jit_target_from_environment(),
                       Context context = {}) {
        return copy_to_device(get_device_interface_for_device_api(device, target, "copy_to_device", {}), context);
    }
    int copy_to_device(const heddle_device_interface *device, Context context = {}) {
        return get()->copy_to_device(device, context);
    }
    int device_malloc(const Target &target = get_jit_target_from_environment(), Context context = {}) {
        return device_malloc(DeviceAPI::Default_GPU, target, context);
    }
    int device_malloc(DeviceAPI device, const Target &target = get_jit_target_from_environment(),
                      Context context = {}) {
        return device_malloc(get_device_interface_for_device_api(device, target, "device_malloc", {}), context);
    }
    int device_malloc(const heddle_device_interface *device, Context context = {}) {
        return get()->device_malloc(device, context);
    }
    int device_wrap_native(DeviceAPI device, uint64_t address, const Target &target = get_jit_target_from_environment(),
                           Context context = {}) {
        return device_wrap_native(get_device_interface_for_device_api(device, target, "device_wrap_native", {}),
                                  address, context);
    }
    int device_wrap_native(const heddle_device_interface *device, uint64_t address, Context context = {}) {
        return get()->device_wrap_native(device, address, context);
    }

    Buffer<Mutable, Dims> copy() const { return get()->copy(); }
    Buffer<Mutable, Dims> copy_to_planar() const { return get()->copy_to_planar(); }
    Buffer<Mutable, Dims> copy_to_interleaved() const { return get()->copy_to_interleaved(); }
    Buffer cropped(int d, int min, int extent) const { return get()->cropped(d, min, extent); }
    Buffer cropped(Box box) const { return get()->cropped(box); }
    Buffer translated(int d, int delta) const { return get()->translated(d, delta); }
    Buffer translated(Ints deltas) const { return get()->translated(deltas); }
    Buffer transposed(int d1, int d2) const { return get()->transposed(d1, d2); }
    Buffer transposed(Ints order) const { return get()->transposed(order); }
    Reshaped<-1> sliced(int d, int position) const { return get()->sliced(d, position); }
    Reshaped<-1> sliced(int d) const { return get()->sliced(d); }
    Reshaped<1> embedded(int d, int position = 0) const { return get()->embedded(d, position); }

    template <typename ValueOrFunction>
    Buffer &fill(ValueOrFunction &&source) {
        get()->fill(std::forward<ValueOrFunction>(source));
        return *this;
    }
    template <typename Fn, typename... Others>
    Buffer &for_each_value(Fn &&f, Others &&...others) {
        get()->for_each_value(f, detail::unwrap(others)...);
        return *this;
    }
    template <typename Fn, typename... Others>
    const Buffer &for_each_value(Fn &&f, Others &&...others) const {
        get()->for_each_value(f, detail::unwrap(others)...);
        return *this;
    }
    template <typename Fn>
    Buffer &for_each_element(Fn &&f) {
        get()->for_each_element(f);
        return *this;
    }
    template <typename Fn>
    const Buffer &for_each_element(Fn &&f) const {
        get()->for_each_element(f);
        return *this;
    }

    /// An element.
    template <typename... Coordinates, detail::if_all_convert<int, Coordinates...> = 0>
    decltype(auto) operator()(Coordinates... coordinates) {
        return (*get())(coordinates...);
    }
    template <typename... Coordinates, detail::if_all_convert<int, Coordinates...> = 0>
    decltype(auto) operator()(Coordinates... coordinates) const {
        return (*get())(coordinates...);
    }
    decltype(auto) operator()(const int *position) { return (*get())(position); }
    decltype(auto) operator()(const int *position) const { return (*get())(position); }

    /// A read by a pipeline, which keeps the Buffer alive and sees whatever it holds when the pipeline runs.
    Expr operator()(const std::vector<Expr> &coordinates, SourceLocation where = SourceLocation::here()) const {
        return detail::call_buffer(contents_, coordinates, where);
    }
    Expr operator()(const std::vector<Var> &coordinates, SourceLocation where = SourceLocation::here()) const {
        return detail::call_buffer(contents_, {coordinates.begin(), coordinates.end()}, where);
    }
    template <typename... Rest, detail::if_all_convert<Expr, Rest...> = 0>
    Expr operator()(Expr first, Rest &&...rest) const {
        return detail::call_buffer(contents_, detail::collect(std::move(first), std::forward<Rest>(rest)...), {});
    }

private:
    Buffer(Type type, const detail::SizesAndName &shape) : Buffer(type, shape.sizes, shape.name) {}
    Buffer(Type type, Void *data, const detail::SizesAndName &shape) : Buffer(type, data, shape.sizes, shape.name) {}

    detail::BufferContents &contents() const {
        if (!contents_) detail::refuse_undefined_buffer();
        return *contents_;
    }

    std::shared_ptr<detail::BufferContents> contents_;
};

} // namespace heddle
