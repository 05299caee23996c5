// Serves thumbnails of tiles of a large image: bounds queries say what to fetch, and a thread pool runs one Callable.
#include "Halide.h"
#include "common.h"
#include "halide_thread_pool.h"

#include <future>

using namespace Halide;
using namespace compat;

namespace {

void print_region(const char *name, const Buffer<> &buffer) {
    std::printf("%s", name);
    for (int d = 0; d < buffer.dimensions(); d++) std::printf(" %d..%d", buffer.dim(d).min(), buffer.dim(d).max());
    std::printf("\n");
}

} // namespace

int main() {
    ImageParam input(UInt(8), 3, "input");
    Param<int> factor("factor");
    Var x("x"), y("y"), c("c");
    RDom r(-1, factor + 2, "r");
    Func columns("columns"), small("small");
    columns(x, y, c) = sum(cast<uint16_t>(input(x, y * factor + r, c)));
    small(x, y, c) = cast<uint8_t>(sum(columns(x * factor + r, y, c)) / ((factor + 2) * (factor + 2)));
    small.vectorize(x, 8, TailStrategy::GuardWithIf);
    columns.compute_at(small, y).vectorize(x, 8, TailStrategy::GuardWithIf);

    Pipeline pipeline(small);
    for (const Argument &argument : pipeline.infer_arguments())
        std::printf("argument %s: %s, %d bits, %d dimensions\n", argument.name.c_str(),
                    argument.is_buffer() ? "buffer" : "scalar", argument.type.bits(), argument.dimensions);

    Buffer<uint8_t> archive = photo({330, 260, 3}, 40);
    archive.translate({-10, -10});

    // One tile by hand: the query allocates the input, and we fill it.
    factor.set(4);
    Buffer<uint8_t> corner(13, 9, 2);
    corner.set_min(5, 7, 1);
    small.infer_input_bounds(corner);
    Buffer<uint8_t> fetched = input.get();
    print_region("a corner needs", fetched);
    fetched.copy_from(archive);
    fetched.set_host_dirty();
    small.realize(corner);
    corner.copy_to_host();
    digest("corner", corner);
    input.reset();
    factor.set(3);
    pipeline.infer_input_bounds({101, 79, 3});
    print_region("everything needs", input.get());

    // All tiles at once. A buffer with no memory turns the call into a query.
    const Target target = get_jit_target_from_environment().without_feature(Target::NoBoundsQuery);
    confirm("the target survives as a string", Target(target.to_string()) == target);
    Callable shrink = pipeline.compile_to_callable({input, factor}, target);
    const Runtime::Buffer<uint8_t> &source = *archive.get();
    Runtime::Buffer<uint8_t> thumbnail(101, 79, 3);
    thumbnail.fill(0);
    auto serve = [&](int left, int top) {
        Runtime::Buffer<uint8_t> tile = thumbnail.cropped(0, left, std::min(32, 101 - left));
        tile.crop(1, top, std::min(24, 79 - top));
        Runtime::Buffer<uint8_t> query(nullptr, 0, 0, 0);
        if (!query.is_bounds_query() || shrink(query, 3, tile) != 0) return -1;
        query.allocate();
        query.copy_from(source);
        return shrink(query, 3, tile) == 0 ? static_cast<int>(query.number_of_elements()) : -1;
    };
    Tools::ThreadPool<int> pool(3);
    std::vector<std::future<int>> jobs;
    for (int top = 0; top < 79; top += 24)
        for (int left = 0; left < 101; left += 32) jobs.push_back(pool.async(serve, left, top));
    std::printf("fetched");
    for (std::future<int> &job : jobs) std::printf(" %d", job.get());
    std::printf("\n");
    digest("thumbnail", thumbnail);

    auto typed = shrink.make_std_function<Buffer<uint8_t>, int, Buffer<uint8_t>>();
    Buffer<uint8_t> whole(101, 79, 3);
    confirm("one call succeeds", typed(archive, 3, whole) == 0);
    bool same = true;
    thumbnail.for_each_value([&](uint8_t a, uint8_t b) { same = same && a == b; }, *whole.get());
    confirm("tiles equal the whole", same);
    return 0;
}
