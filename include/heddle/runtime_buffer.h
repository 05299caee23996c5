// Runtime::Buffer: a typed, shared view of an array with any mins and strides. It needs only the runtime library.
//
// Host access brings data back from the device by itself. Whatever could write (non-const element access, and data()
// or for_each_value on non-const elements) makes the next use on a device upload again. Errors throw RuntimeError;
// element access checks its coordinates only if HALIDE_RUNTIME_BUFFER_CHECK_INDICES is defined as 1.
#pragma once

#include <heddle/runtime_buffer_base.h>
#include <heddle/runtime_buffer_loops.h>
#include <heddle/runtime_element_type.h>

namespace heddle::Runtime {

inline constexpr int AnyDims = -1;

/// `T` may be const, and is void when the type is known only at run time.
template <typename T = void, int Dims = AnyDims>
class Buffer : public detail::BufferBase {
    template <typename, int>
    friend class Buffer;

    static constexpr bool writable = !std::is_const_v<T>;
    using Mutable = std::remove_const_t<T>;
    using Void = std::conditional_t<writable, void, const void>;
    /// T, or for void a stand-in that keeps declarations well-formed.
    using Element = std::conditional_t<std::is_void_v<T>, std::conditional_t<writable, uint8_t, const uint8_t>, T>;
    using Value = std::remove_const_t<Element>;
    template <typename... Args>
    using IfInts = std::enable_if_t<(std::is_convertible_v<Args, int> && ...)>;
    template <typename T2, int D2>
    static constexpr bool may_view =
        (!writable || !std::is_const_v<T2>) && (Dims == AnyDims || D2 == AnyDims || Dims == D2) &&
        (std::is_void_v<T> || std::is_void_v<T2> || std::is_same_v<Mutable, std::remove_const_t<T2>>);
    template <int Change>
    using Reshaped = Buffer<T, Dims == AnyDims ? AnyDims : Dims + Change>;

public:
    using ElemType = T;
    static constexpr bool has_static_halide_type = !std::is_void_v<T>;
    static constexpr bool has_static_dimensions = Dims != AnyDims;
    static constexpr halide_type_t static_halide_type() { return halide_type_of<Value>(); }
    static constexpr int static_dimensions() { return Dims; }

    /// Has no memory.
    Buffer() : BufferBase(static_halide_type(), has_static_dimensions ? Dims : 0) {}

    // These allocate, with dimension 0 innermost unless `order` lists them from the innermost.

    template <typename... Ints, typename = IfInts<Ints...>>
    Buffer(halide_type_t type, int first, Ints... rest) : Buffer(Sizes{}, type, {first, static_cast<int>(rest)...}) {
        allocate();
    }
    explicit Buffer(int size) : Buffer(own_type(), size) {}
    template <typename... Ints, typename = IfInts<Ints...>>
    Buffer(int first, int second, Ints... rest) : Buffer(own_type(), first, second, rest...) {}
    Buffer(halide_type_t type, const std::vector<int> &sizes) : Buffer(Sizes{}, type, sizes) { allocate(); }
    explicit Buffer(const std::vector<int> &sizes) : Buffer(own_type(), sizes) {}
    Buffer(halide_type_t type, const std::vector<int> &sizes, const std::vector<int> &order)
        : Buffer(Sizes{}, type, sizes) {
        check_permutation(order, dimensions());
        pack(order.data());
        allocate();
    }
    Buffer(const std::vector<int> &sizes, const std::vector<int> &order) : Buffer(own_type(), sizes, order) {}

    // These wrap the caller's memory, whose element at the mins is at `data`. With null they make a bounds query.

    explicit Buffer(halide_type_t type, Void *data, const std::vector<int> &sizes) : Buffer(Sizes{}, type, sizes) {
        wrap(data);
    }
    explicit Buffer(T *data, const std::vector<int> &sizes) : Buffer(own_type(), data, sizes) {}
    template <typename... Ints, typename = IfInts<Ints...>>
    explicit Buffer(halide_type_t type, Void *data, int first, Ints... rest)
        : Buffer(type, data, std::vector<int>{first, static_cast<int>(rest)...}) {}
    template <typename... Ints, typename = IfInts<Ints...>>
    explicit Buffer(T *data, int first, Ints... rest) : Buffer(own_type(), data, first, rest...) {}
    explicit Buffer(halide_type_t type, Void *data, int count, const halide_dimension_t *shape)
        : Buffer(Blank{}, type, count) {
        for (int d = 0; d < count; ++d) raw_.dim[d] = shape[d];
        wrap(data);
    }
    explicit Buffer(T *data, int count, const halide_dimension_t *shape) : Buffer(own_type(), data, count, shape) {}
    explicit Buffer(halide_type_t type, Void *data, const std::vector<halide_dimension_t> &shape)
        : Buffer(type, data, static_cast<int>(shape.size()), shape.data()) {}
    explicit Buffer(T *data, const std::vector<halide_dimension_t> &shape) : Buffer(own_type(), data, shape) {}
    /// The array's last index is dimension 0.
    template <typename Row, size_t N>
    explicit Buffer(Row (&array)[N])
        : Buffer(halide_type_of<std::remove_const_t<std::remove_all_extents_t<Row>>>(), array, array_sizes<Row[N]>()) {}
    /// Unless `ownership` is Unmanaged, it takes over freeing a plain structure's device memory.
    explicit Buffer(const halide_buffer_t &raw, BufferDeviceOwnership ownership = BufferDeviceOwnership::Unmanaged)
        : Buffer(Blank{}, raw.type, raw.dimensions) {
        wrap_raw(raw, ownership);
    }

    /// Shares `other`'s memory. What is not known statically is checked.
    template <typename T2, int D2, typename = std::enable_if_t<may_view<T2, D2>>>
    Buffer(const Buffer<T2, D2> &other) : BufferBase(other) {
        check_fits(type(), dimensions());
    }

    template <typename T2, int D2>
    static bool can_convert_from(const Buffer<T2, D2> &other) {
        return may_view<T2, D2> && (!has_static_halide_type || other.type() == static_halide_type()) &&
               (!has_static_dimensions || other.dimensions() == Dims);
    }
    template <typename T2, int D2>
    static void assert_can_convert_from(const Buffer<T2, D2> &other) {
        static_assert(may_view<T2, D2>, "the element types, their constness or the dimensions differ");
        check_fits(other.type(), other.dimensions());
    }

    /// This same object under another static type, which is checked.
    template <typename T2, int D2 = Dims>
    Buffer<T2, D2> &as() & {
        Buffer<T2, D2>::assert_can_convert_from(*this);
        return static_cast<Buffer<T2, D2> &>(static_cast<BufferBase &>(*this));
    }
    template <typename T2, int D2 = Dims>
    const Buffer<T2, D2> &as() const & {
        return const_cast<Buffer &>(*this).template as<T2, D2>();
    }
    template <typename T2, int D2 = Dims>
    Buffer<T2, D2> as() && {
        return std::move(as<T2, D2>());
    }
    Buffer<const T, Dims> &as_const() & { return as<const T>(); }
    const Buffer<const T, Dims> &as_const() const & { return as<const T>(); }
    Buffer<const T, Dims> as_const() && { return std::move(as<const T>()); }
    /// Lets a function that takes `Buffer<const T> &` or `Buffer<> &` be called with this.
    template <typename T2, typename = std::enable_if_t<!std::is_same_v<T, T2> &&
                                                       (std::is_same_v<const T, T2> || std::is_same_v<Void, T2> ||
                                                        std::is_same_v<const void, T2>)>>
    operator Buffer<T2, Dims> &() & {
        return as<T2>();
    }

    static Buffer<void, Dims> make_interleaved(halide_type_t type, int width, int height, int channels) {
        return Buffer<void, Dims>(type, std::vector<int>{width, height, channels}, std::vector<int>{2, 0, 1});
    }
    static Buffer make_interleaved(int width, int height, int channels) {
        return make_interleaved(own_type(), width, height, channels);
    }
    static Buffer<Void, Dims> make_interleaved(halide_type_t type, T *data, int width, int height, int channels) {
        return Buffer<Void, Dims>(type, data, channels, width, height).transposed({2, 0, 1});
    }
    static Buffer make_interleaved(T *data, int width, int height, int channels) {
        return make_interleaved(own_type(), data, width, height, channels);
    }
    static Buffer<Void, Dims> make_scalar(halide_type_t type) { return Buffer<Void, Dims>(type, std::vector<int>()); }
    static Buffer make_scalar() { return Buffer(std::vector<int>()); }
    static Buffer make_scalar(T *data) { return Buffer(data, std::vector<int>()); }
    /// New, dense memory with `other`'s mins, extents and nesting of dimensions.
    template <typename T2, int D2>
    static Buffer make_with_shape_of(const Buffer<T2, D2> &other, AllocateFunction allocate_fn = nullptr,
                                     DeallocateFunction deallocate_fn = nullptr) {
        Buffer result(Blank{}, has_static_halide_type ? static_halide_type() : other.type(), other.dimensions());
        result.pack_like(other.raw_);
        result.allocate(allocate_fn, deallocate_fn);
        return result;
    }

    void reset() { *this = Buffer(); }
    Buffer alias() const { return *this; }

    Buffer<Mutable, Dims> copy(AllocateFunction allocate_fn = nullptr,
                               DeallocateFunction deallocate_fn = nullptr) const {
        return filled_from_this(Buffer<Mutable, Dims>::make_with_shape_of(*this, allocate_fn, deallocate_fn));
    }
    Buffer<Mutable, Dims> copy_to_planar(AllocateFunction allocate_fn = nullptr,
                                         DeallocateFunction deallocate_fn = nullptr) const {
        return copy_in_order(nullptr, allocate_fn, deallocate_fn);
    }
    Buffer<Mutable, Dims> copy_to_interleaved(AllocateFunction allocate_fn = nullptr,
                                              DeallocateFunction deallocate_fn = nullptr) const {
        const std::vector<int> order{2, 0, 1};
        check_permutation(order, dimensions());
        return copy_in_order(order.data(), allocate_fn, deallocate_fn);
    }
    /// Copies the elements whose coordinates lie in both buffers.
    template <typename T2, int D2>
    void copy_from(const Buffer<T2, D2> &source) {
        static_assert(writable, "cannot copy into const elements");
        check_status(heddle_buffer_copy(nullptr, NativeView(&source.raw_).get(), NativeView(&raw_).get()));
    }

    // Other views of the same memory. The forms that change this view, such as crop(), are in BufferBase.

    Buffer cropped(int d, int min, int extent) const {
        return changed([&](Buffer &view) { view.crop(d, min, extent); });
    }
    Buffer cropped(const std::vector<std::pair<int, int>> &box) const {
        return changed([&](Buffer &view) { view.crop(box); });
    }
    Buffer translated(int d, int delta) const {
        return changed([&](Buffer &view) { view.translate(d, delta); });
    }
    Buffer translated(const std::vector<int> &deltas) const {
        return changed([&](Buffer &view) { view.translate(deltas); });
    }
    Buffer transposed(int d1, int d2) const {
        return changed([&](Buffer &view) { view.transpose(d1, d2); });
    }
    Buffer transposed(const std::vector<int> &order) const {
        return changed([&](Buffer &view) { view.transpose(order); });
    }
    Reshaped<-1> sliced(int d, int position) const {
        static_assert(Dims != 0, "cannot slice a scalar");
        Buffer<T> view = *this;
        view.slice(d, position);
        return view;
    }
    Reshaped<-1> sliced(int d) const { return sliced(d, min(d)); }
    Reshaped<1> embedded(int d, int position = 0) const {
        Buffer<T> view = *this;
        view.embed(d, position);
        return view;
    }

    void slice(int d, int position) { reshapable().remove_dimension(d, position); }
    void slice(int d) { slice(d, min(d)); }
    /// Adds a dimension `d` of extent 1 at coordinate `position`.
    void embed(int d, int position = 0) { reshapable().insert_dimension(d, {position, 1, next_stride()}); }
    void add_dimension() { embed(dimensions()); }
    void add_dimension_with_stride(int stride) { reshapable().insert_dimension(dimensions(), {0, 1, stride}); }

    /// The element at the mins.
    T *data() const { return reinterpret_cast<T *>(host(writable)); }
    /// The lowest address, and one past the highest.
    T *begin() const { return data() ? reinterpret_cast<T *>(raw_.begin()) : nullptr; }
    T *end() const { return data() ? reinterpret_cast<T *>(raw_.end()) : nullptr; }

    /// Coordinates that are left out are at their mins.
    template <typename... Ints, typename = IfInts<Ints...>>
    __attribute__((always_inline)) const Element &operator()(Ints... coordinates) const {
        return *address(false, static_cast<int>(coordinates)...);
    }
    template <typename... Ints, typename = IfInts<Ints...>>
    __attribute__((always_inline)) Element &operator()(Ints... coordinates) {
        return *address(writable, static_cast<int>(coordinates)...);
    }
    const Element &operator()(const int *position) const { return *address_at(false, position); }
    Element &operator()(const int *position) { return *address_at(writable, position); }

    /// Calls f(element, others' elements...) at each position, in the order of this buffer's memory.
    template <typename Fn, typename... Others>
    const Buffer &for_each_value(Fn &&f, Others &&...others) const {
        static_assert(has_static_halide_type, "call as<T>() first");
        constexpr size_t count = 1 + sizeof...(Others);
        const halide_buffer_t *const buffers[count] = {&raw_, others.raw_buffer()...};
        detail::ValueLoop<count> loops[HEDDLE_MAX_DIMENSIONS];
        if (const int depth = detail::plan_value_loops(buffers, loops))
            detail::run_value_loops(f, loops, depth - 1, std::make_index_sequence<count>(), data(), others.data()...);
        return *this;
    }
    template <typename Fn, typename... Others>
    Buffer &for_each_value(Fn &&f, Others &&...others) {
        std::as_const(*this).for_each_value(f, others...);
        return *this;
    }

    /// Calls f(x, y, ...) over as many dimensions as it takes, or f(const int *position) over all; x varies fastest.
    template <typename Fn>
    const Buffer &for_each_element(Fn &&f) const {
        detail::visit_positions(raw_.dim, detail::dimensions_taken<Fn>(raw_),
                                [&](const int *position) { detail::call_at(f, position); });
        return *this;
    }
    template <typename Fn>
    Buffer &for_each_element(Fn &&f) {
        std::as_const(*this).for_each_element(f);
        return *this;
    }

    Buffer &fill(Value value) {
        return for_each_value([value](Element &element) { element = value; });
    }
    /// Sets each element to f(x, y, ...) or f(position). (A lambda without captures is empty, and converts to bool.)
    template <typename Fn,
              typename = std::enable_if_t<!std::is_convertible_v<Fn, Value> || std::is_empty_v<std::decay_t<Fn>>>>
    Buffer &fill(Fn &&f) {
        detail::dimensions_taken<Fn>(raw_);
        detail::visit_positions(raw_.dim, dimensions(), [&](const int *position) {
            const auto value = static_cast<Value>(detail::call_at(f, position));
            (*this)(position) = value;
        });
        return *this;
    }
    bool all_equal(Value value) const {
        bool equal = true;
        as_const().for_each_value([&](const Element &element) { equal &= element == value; });
        return equal;
    }

private:
    struct Blank {
        explicit Blank() = default;
    };
    struct Sizes {
        explicit Sizes() = default;
    };

    Buffer(Blank, halide_type_t type, int count) : BufferBase(type, count) { check_fits(type, count); }
    Buffer(Sizes, halide_type_t type, const std::vector<int> &sizes)
        : Buffer(Blank{}, type, static_cast<int>(sizes.size())) {
        for (int d = 0; d < dimensions(); ++d) raw_.dim[d].extent = sizes[d];
        pack();
    }

    static constexpr halide_type_t own_type() {
        static_assert(has_static_halide_type, "a Buffer<void> must be told its type");
        return static_halide_type();
    }
    static void check_fits(halide_type_t type, int count) {
        if (has_static_halide_type && type != static_halide_type()) detail::fail_type(type, static_halide_type());
        if (has_static_dimensions && count != Dims)
            detail::fail(ErrorKind::Argument,
                         "A buffer of % dimensions cannot be used as one of %.\nDeclare the Buffer with that many, or "
                         "with none.",
                         {count, Dims});
    }
    template <typename Array>
    static std::vector<int> array_sizes() {
        std::vector<int> sizes;
        if constexpr (std::is_array_v<Array>) {
            sizes = array_sizes<std::remove_extent_t<Array>>();
            sizes.push_back(std::extent_v<Array>);
        }
        return sizes;
    }

    Buffer &reshapable() {
        static_assert(!has_static_dimensions, "the number of dimensions is fixed; use sliced() or embedded()");
        return *this;
    }
    template <typename Change>
    Buffer changed(Change change) const {
        Buffer view = *this;
        change(view);
        return view;
    }
    Buffer<Mutable, Dims> filled_from_this(Buffer<Mutable, Dims> result) const {
        result.copy_from(*this);
        return result;
    }
    Buffer<Mutable, Dims> copy_in_order(const int *order, AllocateFunction allocate_fn,
                                        DeallocateFunction deallocate_fn) const {
        Buffer<Mutable, Dims> result(type(), nullptr, dimensions(), raw_.dim);
        result.pack(order);
        result.allocate(allocate_fn, deallocate_fn);
        return filled_from_this(std::move(result));
    }

    template <typename... Ints>
    __attribute__((always_inline)) Element *address(bool writes, Ints... coordinates) const {
        static_assert(has_static_halide_type, "call as<T>() first");
        static_assert(!has_static_dimensions || static_cast<int>(sizeof...(Ints)) <= Dims, "too many coordinates");
        const int position[] = {coordinates..., 0};
        check_indices(position, sizeof...(Ints));
        auto *element = reinterpret_cast<Element *>(host(writes));
        [[maybe_unused]] const halide_dimension_t *d = raw_.dim;
        ((element += (int64_t{coordinates} - d->min) * d->wide_stride(), ++d), ...);
        return element;
    }
    Element *address_at(bool writes, const int *position) const {
        static_assert(has_static_halide_type, "call as<T>() first");
        check_indices(position, dimensions());
        host(writes);
        return reinterpret_cast<Element *>(raw_.address_of(position));
    }
    __attribute__((always_inline)) void check_indices([[maybe_unused]] const int *position,
                                                      [[maybe_unused]] int count) const {
#if defined(HALIDE_RUNTIME_BUFFER_CHECK_INDICES) && HALIDE_RUNTIME_BUFFER_CHECK_INDICES
        for (int d = 0; d < count; ++d)
            if (position[d] < min(d) || position[d] > dim(d).max())
                detail::fail(ErrorKind::Bounds, "The coordinate % is outside dimension %, which runs from % to %.",
                             {position[d], d, min(d), dim(d).max()});
#endif
    }
};

} // namespace heddle::Runtime
