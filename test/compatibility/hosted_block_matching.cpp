// Motion estimation inside a host application that supplies its own allocator and its own parallel loops.
#include "Halide.h"
#include "common.h"

#include <cstdlib>
#include <set>

using namespace Halide;
using namespace Halide::ConciseCasts;
using namespace compat;

namespace {

struct Host : JITUserContext {
    std::set<void *> live;
    int allocations = 0, tasks = 0;
    bool exhausted = false, foreign_free = false, complained = false;
};

void *allocate(JITUserContext *context, size_t size) {
    Host &host = *static_cast<Host *>(context);
    if (host.exhausted) return nullptr;
    void *block = std::aligned_alloc(128, (size + 255) / 128 * 128);
    host.allocations++;
    host.live.insert(block);
    return block;
}

void release(JITUserContext *context, void *block) {
    Host &host = *static_cast<Host *>(context);
    if (host.live.erase(block) == 0) host.foreign_free = true;
    std::free(block);
}

// One thread, last task first: the order must not matter.
int run_backwards(JITUserContext *context, int (*task)(JITUserContext *, int, uint8_t *), int min, int extent,
                  uint8_t *closure) {
    for (int index = min + extent - 1; index >= min; index--) {
        static_cast<Host *>(context)->tasks++;
        if (const int status = task(context, index, closure)) return status;
    }
    return 0;
}

} // namespace

int main() {
    const int width = 136, height = 88, block = 8;
    ImageParam current(UInt(8), 2, "current"), previous(UInt(8), 2, "previous");
    Param<int> reach("reach", 4, 1, 8);
    Var x("x"), y("y"), dx("dx"), dy("dy"), bx("bx"), by("by");

    Func reference("reference"), sad("sad"), motion("motion");
    reference(x, y) = previous(clamp(likely(x), 0, width - 1), clamp(likely(y), 0, height - 1));
    RDom pixel(0, block, 0, block, "pixel"), search(-reach, 2 * reach + 1, -reach, 2 * reach + 1, "search");
    Expr px = bx * block + pixel.x, py = by * block + pixel.y;
    sad(dx, dy, bx, by) += u16(absd(current(px, py), reference(px + dx, py + dy)));
    Tuple best = argmin(sad(search.x, search.y, bx, by) + u16(abs(search.x) + abs(search.y)));
    motion(bx, by) = {i8(best[0]), i8(best[1]), best[2]};

    motion.parallel(by).prefetch(current, bx, bx, 2);
    reference.compute_at(motion, by).store_in(MemoryType::Heap).align_storage(x, 32).align_bounds(x, 16);
    reference.vectorize(x, 16).partition(x, Partition::Always).never_partition(y);
    reference.prefetch(previous, y, y, 2, PrefetchBoundStrategy::Clamp);
    sad.compute_at(motion, bx)
        .hoist_storage(motion, by)
        .bound_storage(dx, 17)
        .bound_storage(dy, 17)
        .never_partition_all();
    sad.update().unroll(pixel.x).unroll(pixel.y, 2).prefetch(reference, dy, dy, 1, PrefetchBoundStrategy::NonFaulting);
    current.set_host_alignment(32).dim(0).set_bounds(0, width).dim(1).set_bounds(0, height).set_stride(width);

    Buffer<uint8_t> before = photo({width, height}, 58), after(width, height);
    after.for_each_element([&](int i, int j) {
        after(i, j) =
            before(std::clamp(i + (j < 40 ? 3 : -2), 0, width - 1), std::clamp(j + i / 48 - 1, 0, height - 1));
    });
    previous.set(before);
    current.set(after);

    Pipeline estimator(motion);
    JITHandlers &handlers = estimator.jit_handlers();
    handlers.custom_malloc = allocate;
    handlers.custom_free = release;
    handlers.custom_do_par_for = run_backwards;
    handlers.custom_error = [](JITUserContext *context, const char *) {
        static_cast<Host *>(context)->complained = true;
    };

    for (int range : {2, 8}) {
        Host host;
        reach.set(range);
        Realization field = estimator.realize(&host, {width / block, height / block});
        digest("dx", field[0]);
        digest("dy", field[1]);
        digest("cost", field[2]);
        std::printf("%d tasks\n", host.tasks);
        confirm("our allocator was used", host.allocations > 0);
        confirm("everything came back", host.live.empty() && !host.foreign_free && !host.complained);
    }

    Host starved;
    starved.exhausted = true;
    Buffer<int8_t> across(17, 11), down(17, 11);
    Buffer<uint16_t> costs(17, 11);
    JITUserContext *context = &starved;
    Callable estimate = estimator.compile_to_callable({current, previous, reach});
    const int status = estimate(context, after, before, 3, across, down, costs);
    confirm("running out of memory is reported", status == halide_error_code_out_of_memory && starved.complained);
    return 0;
}
