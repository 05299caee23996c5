// The loop nests behind Runtime::Buffer's for_each_value and for_each_element.
#pragma once

#include <heddle/runtime_buffer_base.h>

#include <type_traits>

namespace heddle::Runtime::detail {

/// One loop over N buffers at once.
template <size_t N>
struct ValueLoop {
    int64_t extent, stride[N];
};

/// Orders the loops by the first buffer's strides, innermost first, and fuses those that continue one another.
/// Returns how many there are: none if the buffers are empty.
template <size_t N>
int plan_value_loops(const halide_buffer_t *const (&buffers)[N], ValueLoop<N> *loops) {
    const halide_buffer_t &first = *buffers[0];
    for (const halide_buffer_t *buffer : buffers) {
        bool same = buffer->dimensions == first.dimensions;
        for (int d = 0; same && d < first.dimensions; ++d)
            same = buffer->dim[d].min == first.dim[d].min && buffer->dim[d].extent == first.dim[d].extent;
        if (!same) fail(ErrorKind::Argument, "for_each_value needs buffers with equal mins and extents.");
        if (!buffer->host && buffer->number_of_elements())
            fail(ErrorKind::Argument, "The buffer has no memory.\nCall allocate() first.");
    }
    if (!first.number_of_elements()) return 0;

    int count = 0;
    loops[0] = {1, {}};
    for (int d = 0; d < first.dimensions; ++d) {
        if (first.dim[d].extent == 1) continue;
        ValueLoop<N> loop{first.dim[d].extent, {}};
        for (size_t b = 0; b < N; ++b) loop.stride[b] = buffers[b]->dim[d].wide_stride();
        int place = count++;
        for (; place > 0 && __builtin_llabs(loops[place - 1].stride[0]) > __builtin_llabs(loop.stride[0]); --place)
            loops[place] = loops[place - 1];
        loops[place] = loop;
    }
    int last = 0;
    for (int next = 1; next < count; ++next) {
        bool continues = true;
        for (size_t b = 0; b < N; ++b) continues &= loops[next].stride[b] == loops[last].stride[b] * loops[last].extent;
        if (continues)
            loops[last].extent *= loops[next].extent;
        else
            loops[++last] = loops[next];
    }
    return last + 1;
}

template <typename Fn, size_t... I, typename... Values>
void run_value_loops(Fn &f, const ValueLoop<sizeof...(I)> *loops, int level, std::index_sequence<I...> indices,
                     Values *...values) {
    const ValueLoop<sizeof...(I)> loop = loops[level];
    if (level > 0) {
        for (int64_t i = 0; i < loop.extent; ++i)
            run_value_loops(f, loops, level - 1, indices, (values + i * loop.stride[I])...);
    } else if (((loop.stride[I] == 1) && ...)) { // Apart, so that it can be vectorized.
        for (int64_t i = 0; i < loop.extent; ++i) f(values[i]...);
    } else {
        for (int64_t i = 0; i < loop.extent; ++i) f(values[i * loop.stride[I]]...);
    }
}

/// How many ints `Fn` takes, or -1 if it takes them as an array.
template <typename Fn, typename... Ints>
constexpr int coordinate_count() {
    if constexpr (std::is_invocable_v<Fn &, Ints...>) {
        return sizeof...(Ints);
    } else if constexpr (sizeof...(Ints) < HEDDLE_MAX_DIMENSIONS) {
        return coordinate_count<Fn, int, Ints...>();
    } else {
        static_assert(std::is_invocable_v<Fn &, const int *>, "the function must take ints or a const int *");
        return -1;
    }
}

template <typename Fn, size_t... I>
decltype(auto) call_with_ints(Fn &f, [[maybe_unused]] const int *position, std::index_sequence<I...>) {
    return f(int{position[I]}...);
}

template <typename Fn>
decltype(auto) call_at(Fn &f, const int *position) {
    if constexpr (coordinate_count<Fn>() < 0)
        return f(position);
    else
        return call_with_ints(f, position, std::make_index_sequence<coordinate_count<Fn>()>());
}

/// How many of the buffer's dimensions `Fn` takes.
template <typename Fn>
int dimensions_taken(const halide_buffer_t &buffer) {
    constexpr int count = coordinate_count<Fn>();
    if (count > buffer.dimensions)
        fail(ErrorKind::Argument, "The function takes % coordinates, but the buffer has % dimensions.",
             {count, buffer.dimensions});
    return count < 0 ? buffer.dimensions : count;
}

/// Calls visit(position) for each point of the first `count` dimensions, dimension 0 fastest.
template <typename Visit>
void visit_positions(const halide_dimension_t *shape, int count, Visit visit) {
    int position[HEDDLE_MAX_DIMENSIONS] = {};
    for (int d = 0; d < count; ++d) {
        if (shape[d].extent <= 0) return;
        position[d] = shape[d].min;
    }
    const int min = position[0], extent = count ? shape[0].extent : 1;
    for (;;) {
        for (int i = 0; i < extent; ++i) {
            position[0] = min + i;
            visit(static_cast<const int *>(position));
        }
        int d = 1;
        for (; d < count && position[d] - shape[d].min == shape[d].extent - 1; ++d) position[d] = shape[d].min;
        if (d >= count) return;
        ++position[d];
    }
}

} // namespace heddle::Runtime::detail
