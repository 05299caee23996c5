// The part of Runtime::Buffer that does not depend on its element type: shape, ownership and the device.
#pragma once

#include <heddle/runtime_buffer_parts.h>

#include <utility>
#include <vector>

namespace heddle::Runtime::detail {

/// A view that shares its allocation with its copies. Its one representation is a halide_buffer_t, so that changes
/// made through raw_buffer() take effect.
class BufferBase {
public:
    using Dimension = BufferDimension;

    halide_type_t type() const { return raw_.type; }
    int dimensions() const { return raw_.dimensions; }
    Dimension dim(int d) const { return Dimension(shape(d)); }
    int min(int d) const { return shape(d).min; }
    int extent(int d) const { return shape(d).extent; }
    int stride(int d) const { return dim(d).stride(); }
    int width() const { return dimensions() > 0 ? raw_.dim[0].extent : 1; }
    int height() const { return dimensions() > 1 ? raw_.dim[1].extent : 1; }
    int channels() const { return dimensions() > 2 ? raw_.dim[2].extent : 1; }
    int left() const { return dim(0).min(); }
    int right() const { return dim(0).max(); }
    int top() const { return dim(1).min(); }
    int bottom() const { return dim(1).max(); }
    size_t number_of_elements() const { return raw_.number_of_elements(); }
    size_t size_in_bytes() const { return raw_.size_in_bytes(); }
    bool is_bounds_query() const { return raw_.is_bounds_query(); }
    bool owns_host_memory() const { return owns_host_; }

    /// Does not bring data back from the device, and does not count as a write.
    halide_buffer_t *raw_buffer() { return &raw_; }
    const halide_buffer_t *raw_buffer() const { return &raw_; }
    operator halide_buffer_t *() { return &raw_; }

    bool contains(const std::vector<int> &coordinates) const {
        bool inside = true;
        for (int d = 0; d < static_cast<int>(coordinates.size()); ++d)
            inside &= coordinates[d] >= min(d) && int64_t{coordinates[d]} - min(d) < extent(d);
        return inside;
    }
    template <typename... Ints>
    bool contains(Ints... coordinates) const {
        return contains(std::vector<int>{static_cast<int>(coordinates)...});
    }

    /// Gives the shape new, uninitialised memory, letting go of the old. The functions need not align.
    void allocate(AllocateFunction allocate_fn = nullptr, DeallocateFunction deallocate_fn = nullptr) {
        deallocate();
        NativeView view(&raw_);
        check_status(heddle_buffer_allocate_with(nullptr, view.get(),
                                                 allocate_fn ? allocate_fn : DefaultAllocator::allocate,
                                                 deallocate_fn ? deallocate_fn : DefaultAllocator::deallocate));
        adopt(*view.get());
        owns_host_ = true;
    }
    /// For all later allocations, of any element type. Call these before other threads make buffers.
    static void set_default_allocate_fn(AllocateFunction function) { DefaultAllocator::allocate = function; }
    static void set_default_deallocate_fn(DeallocateFunction function) { DefaultAllocator::deallocate = function; }
    /// Throws if the elements, packed, would need more than 2^63 bytes.
    void check_overflow() const {
        int64_t bytes = type().bytes();
        for (int d = 0; d < dimensions(); ++d)
            if (__builtin_mul_overflow(bytes, extent(d), &bytes))
                fail(ErrorKind::Resource, "A buffer cannot have more than 2^63 bytes.");
    }
    /// Lets go of the memory and keeps the shape.
    void deallocate() noexcept {
        heddle_storage_release(raw_.storage());
        raw_.device = raw_.flags = 0;
        raw_.host = nullptr;
        owns_host_ = false;
    }

    void crop(int d, int min, int extent) {
        const halide_dimension_t old = shape(d);
        if (extent < 0 || min < old.min || int64_t{min} + extent > int64_t{old.min} + old.extent)
            fail(ErrorKind::Bounds, "Cannot crop dimension % to min % and extent %: it has min % and extent %.",
                 {d, min, extent, old.min, old.extent});
        if (raw_.host && extent) raw_.host += (int64_t{min} - old.min) * old.wide_stride() * type().bytes();
        raw_.dim[d].min = min;
        raw_.dim[d].extent = extent;
    }
    /// One (min, extent) for each of the first dimensions.
    void crop(const std::vector<std::pair<int, int>> &box) {
        BufferBase result = *this;
        for (int d = 0; d < static_cast<int>(box.size()); ++d) result.crop(d, box[d].first, box[d].second);
        *this = std::move(result);
    }

    void translate(int d, int delta) { move_to(d, int64_t{min(d)} + delta); }
    void translate(const std::vector<int> &deltas) {
        for (int d = static_cast<int>(deltas.size()); d-- > 0;) translate(d, deltas[d]);
    }
    void set_min(const std::vector<int> &mins) {
        for (int d = static_cast<int>(mins.size()); d-- > 0;) move_to(d, mins[d]);
    }
    template <typename... Ints>
    void set_min(Ints... mins) {
        set_min(std::vector<int>{static_cast<int>(mins)...});
    }

    void transpose(int d1, int d2) {
        const halide_dimension_t first = shape(d1);
        raw_.dim[d1] = shape(d2);
        raw_.dim[d2] = first;
    }
    /// Dimension i becomes dimension order[i].
    void transpose(const std::vector<int> &order) {
        check_permutation(order, dimensions());
        const std::vector<halide_dimension_t> old(raw_.dim, raw_.dim + dimensions());
        for (int d = 0; d < dimensions(); ++d) raw_.dim[order[d]] = old[d];
    }

    // The device. Each of these throws on failure, and returns 0 as Halide's does on success.

    bool host_dirty() const { return raw_.host_dirty(); }
    bool device_dirty() const { return raw_.device_dirty(); }
    /// Needed only after writing through a pointer or reference that was taken before the last use on a device.
    void set_host_dirty(bool dirty = true) { set_dirty(HEDDLE_HOST, dirty); }
    /// Needed only after writing to the device copy with code of your own.
    void set_device_dirty(bool dirty = true) { set_dirty(HEDDLE_DEVICE, dirty); }
    bool has_device_allocation() const { return heddle_buffer_device_interface(NativeView(&raw_).get()); }

    int copy_to_host(ContextArgument context = {}) const {
        if (raw_.device) acquire(context.get(), HEDDLE_HOST, false);
        return 0;
    }
    int copy_to_device(const heddle_device_interface *device, ContextArgument context = {}) {
        device_address(device, false, context);
        return 0;
    }
    int device_malloc(const heddle_device_interface *device, ContextArgument context = {}) {
        return copy_to_device(device, context);
    }
    /// Makes the device copy current and says where its element at the mins is, for kernels of your own.
    uint64_t device_address(const heddle_device_interface *device, bool writes, ContextArgument context = {}) {
        if (is_bounds_query()) allocate();
        heddle_context on_device = context.on(device);
        return reinterpret_cast<uint64_t>(acquire(&on_device, HEDDLE_DEVICE, writes));
    }
    /// Uses the caller's memory, laid out like this buffer, as the device copy. Its contents count as current, unless
    /// this buffer's own host memory has been written.
    int device_wrap_native(const heddle_device_interface *device, uint64_t address, ContextArgument context = {}) {
        if (is_bounds_query()) allocate(); // Untouched pages cost nothing.
        const bool host_wins = owns_host_ && host_dirty();
        heddle_context on_device = context.on(device);
        check_status(heddle_buffer_wrap_device(&on_device, NativeView(&raw_, true).get(), address));
        if (host_wins) set_host_dirty();
        return 0;
    }
    /// Brings the data back first if the device's is newer.
    int device_free(ContextArgument context = {}) {
        check_status(heddle_buffer_device_free(context.get(), NativeView(&raw_).get()));
        return 0;
    }
    int device_detach_native(ContextArgument context = {}) { return device_free(context); }
    int device_and_host_malloc(const heddle_device_interface *device, ContextArgument context = {}) {
        allocate();
        return device_malloc(device, context);
    }
    int device_and_host_free(const heddle_device_interface * /*device*/, ContextArgument /*context*/ = {}) {
        deallocate();
        return 0;
    }
    BufferDeviceOwnership device_ownership() const {
        return static_cast<BufferDeviceOwnership>(heddle_halide_device_ownership(&raw_));
    }
    void device_deallocate() { device_free(); }
    int device_sync(ContextArgument context = {}) const {
        check_status(heddle_buffer_device_sync(context.get(), NativeView(&raw_).get()));
        return 0;
    }

protected:
    BufferBase(halide_type_t type, int dimensions) {
        raw_.type = type;
        resize(dimensions);
    }
    BufferBase(const BufferBase &other) : BufferBase(other.type(), other.dimensions()) {
        for (int d = 0; d < dimensions(); ++d) raw_.dim[d] = other.raw_.dim[d];
        share(other.raw_);
        owns_host_ = other.owns_host_;
    }
    BufferBase(BufferBase &&other) noexcept { take(other); }
    BufferBase &operator=(const BufferBase &other) { return *this = BufferBase(other); }
    BufferBase &operator=(BufferBase &&other) noexcept {
        if (this != &other) {
            destroy();
            take(other);
        }
        return *this;
    }
    ~BufferBase() { destroy(); }

    /// The one check that host access makes.
    __attribute__((always_inline)) uint8_t *host(bool writes) const {
        if (__builtin_expect(raw_.device && (writes ? raw_.freshness() != HEDDLE_HOST_NEWER
                                                    : raw_.freshness() == HEDDLE_DEVICE_NEWER),
                             0))
            acquire(nullptr, HEDDLE_HOST, writes);
        return raw_.host;
    }

    const halide_dimension_t &shape(int d) const {
        if (d < 0 || d >= dimensions())
            fail(ErrorKind::Argument, "There is no dimension % in a buffer of % dimensions.", {d, dimensions()});
        return raw_.dim[d];
    }

    /// Packs the dimensions densely, order[0] innermost; with no order, dimension 0.
    void pack(const int *order = nullptr) {
        int64_t stride = 1;
        for (int i = 0; i < dimensions(); ++i) {
            halide_dimension_t &d = raw_.dim[order ? order[i] : i];
            if (d.extent < 0) fail(ErrorKind::Argument, "A buffer cannot have the negative extent %.", {d.extent});
            d = {d.min, d.extent, stride};
            if (__builtin_mul_overflow(stride, d.extent ? d.extent : 1, &stride))
                fail(ErrorKind::Resource, "A buffer cannot have more than 2^63 elements.");
        }
    }
    /// Takes `other`'s mins and extents, packed densely with the dimensions nested as its are.
    void pack_like(const halide_buffer_t &other) {
        const auto size = [&](int d) { return __builtin_llabs(other.dim[d].wide_stride()); };
        int order[HEDDLE_MAX_DIMENSIONS];
        for (int d = 0; d < dimensions(); ++d) {
            raw_.dim[d] = other.dim[d];
            int place = d;
            for (; place > 0 && size(order[place - 1]) > size(d); --place) order[place] = order[place - 1];
            order[place] = d;
        }
        pack(order);
    }

    /// With null, the buffer stays a bounds query.
    void wrap(const void *data) {
        if (!data) return;
        raw_.host = static_cast<uint8_t *>(const_cast<void *>(data));
        NativeView view(&raw_);
        check_status(heddle_buffer_wrap_host(nullptr, view.get()));
        adopt(*view.get());
    }
    void wrap_raw(const halide_buffer_t &other, BufferDeviceOwnership ownership) {
        NativeView view(&other);
        for (int d = 0; d < dimensions(); ++d) {
            const heddle_dimension &given = view.get()->dim[d];
            raw_.dim[d] = {given.min, given.extent, given.stride};
        }
        if (!other.device) return wrap(other.host);
        share(other);
        if (ownership != BufferDeviceOwnership::Unmanaged && other.device_interface == heddle_halide_holder(0))
            heddle_storage_release(other.storage());
        if (!raw_.host) raw_.host = static_cast<uint8_t *>(acquire(nullptr, HEDDLE_HOST, false));
    }

    void remove_dimension(int d, int position) {
        crop(d, position, 1);
        for (--raw_.dimensions; d < dimensions(); ++d) raw_.dim[d] = raw_.dim[d + 1];
        raw_.dim[d] = {};
    }
    void insert_dimension(int d, halide_dimension_t added) {
        if (d < 0 || d > dimensions())
            fail(ErrorKind::Argument, "Cannot add a dimension % to a buffer of % dimensions.", {d, dimensions()});
        resize(dimensions() + 1);
        for (int i = dimensions() - 1; i > d; --i) raw_.dim[i] = raw_.dim[i - 1];
        raw_.dim[d] = added;
    }
    /// The stride that continues the outermost dimension.
    int64_t next_stride() const {
        return dimensions() ? shape(dimensions() - 1).wide_stride() * extent(dimensions() - 1) : 1;
    }

    static void check_permutation(const std::vector<int> &order, int count) {
        uint64_t seen = 0;
        for (const int d : order) seen |= d >= 0 && d < count ? uint64_t{1} << d : 0;
        if (static_cast<int>(order.size()) != count || __builtin_popcountll(seen) != count)
            fail(ErrorKind::Argument, "The order must name each of the buffer's % dimensions once.", {count});
    }

private:
    static constexpr int inline_dimensions = 4;

    __attribute__((noinline)) void *acquire(heddle_context *context, int side, bool writes) const {
        void *address = nullptr;
        NativeView view(&raw_, side == HEDDLE_DEVICE, context);
        check_status(heddle_buffer_acquire(context, view.get(), side, writes, &address));
        return address;
    }
    void set_dirty(int side, bool dirty) {
        NativeView view(&raw_);
        if (dirty) return check_status(heddle_buffer_mark_written(nullptr, view.get(), side));
        heddle_buffer_mark_clean(view.get(), side);
    }
    void move_to(int d, int64_t min) {
        if (min < INT32_MIN || min > INT32_MAX || min + extent(d) - 1 > INT32_MAX)
            fail(ErrorKind::Bounds, "With min % and extent %, dimension % has coordinates that do not fit 32 bits.",
                 {min, extent(d), d});
        raw_.dim[d].min = static_cast<int32_t>(min);
    }
    void resize(int count) {
        if (count < 0 || count > HEDDLE_MAX_DIMENSIONS)
            fail(ErrorKind::Resource, "A buffer cannot have % dimensions; the limit is %.",
                 {count, HEDDLE_MAX_DIMENSIONS});
        if (count > inline_dimensions && !large_shape_) {
            raw_.dim = large_shape_ = new halide_dimension_t[HEDDLE_MAX_DIMENSIONS];
            for (int d = 0; d < inline_dimensions; ++d) large_shape_[d] = small_shape_[d];
        }
        raw_.dimensions = count;
    }
    void adopt(const heddle_buffer &view) {
        raw_.host = static_cast<uint8_t *>(view.host);
        raw_.device = reinterpret_cast<uint64_t>(view.storage);
    }
    void share(const halide_buffer_t &other) {
        heddle_storage_retain(other.storage());
        raw_.device = other.device;
        raw_.host = other.host;
        raw_.flags = other.flags;
    }
    void take(BufferBase &other) noexcept {
        raw_ = other.raw_;
        for (int d = 0; d < inline_dimensions; ++d) small_shape_[d] = other.small_shape_[d];
        large_shape_ = std::exchange(other.large_shape_, nullptr);
        owns_host_ = std::exchange(other.owns_host_, false);
        raw_.dim = large_shape_ ? large_shape_ : small_shape_;
        other.raw_ = {0, raw_.device_interface, nullptr, 0, raw_.type, 0, other.small_shape_, nullptr};
    }
    void destroy() noexcept {
        heddle_storage_release(raw_.storage());
        delete[] large_shape_;
    }

    halide_dimension_t small_shape_[inline_dimensions];
    halide_dimension_t *large_shape_ = nullptr;
    bool owns_host_ = false;

protected:
    /// Mutable because a conversion takes over the dirty flags that were set through raw_buffer().
    mutable halide_buffer_t raw_ = {0, heddle_halide_holder(1), nullptr, 0, {}, 0, small_shape_, nullptr};
};

} // namespace heddle::Runtime::detail
