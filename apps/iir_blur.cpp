// A wide blur at a fixed cost: a first-order recursive filter runs down and up each column, and then, after a
// transpose, along each row.
#include "reference.h"

namespace apps {

namespace {

using namespace Halide;

constexpr float fresh = 0.1f; // The weight of each new sample.

enum class Plan { Usual, Strips, Scan };

struct IirBlur : Generator<IirBlur> {
    GeneratorParam<Plan> plan{
        "plan", Plan::Usual, {{"usual", Plan::Usual}, {"strips", Plan::Strips}, {"scan", Plan::Scan}}};
    GeneratorParam<int> columns{"columns", 32}, steps{"steps", 32}; // Of a block; and that a thread takes at once.
    Input<Buffer<float, 3>> input{"input"};
    Output<Buffer<float, 3>> output{"output"};
    Var x{"x"}, y{"y"}, c{"c"}, xo{"xo"}, yo{"yo"}, xi{"xi"}, yi{"yi"};

    Func blur_columns_and_transpose(const Func &source, const Expr &height, const std::string &name) {
        Func column(name + "_column"), turned(name);
        RDom step(1, height - 1);
        Expr up = height - 1 - step;
        column(x, y, c) = undef<float>();
        column(x, 0, c) = source(x, 0, c);
        column(x, step, c) = (1 - fresh) * column(x, step - 1, c) + fresh * source(x, step, c);
        column(x, up, c) = (1 - fresh) * column(x, up + 1, c) + fresh * column(x, up, c);
        turned(x, y, c) = column(y, x, c);
        if (using_autoscheduler()) return turned;

        turned.compute_root();
        if (get_target().has_gpu_feature()) {
            on_gpu(column, turned, step);
            return turned;
        }
        // A strip of several vectors hides the latency of each step, and stays in the cache for the transpose.
        const int lanes = natural_vector_size<float>();
        turned.tile(x, y, xo, yo, x, y, lanes, 4 * lanes).vectorize(x).parallel(yo).parallel(c);
        column.compute_at(turned, yo);
        for (int i = 0; i < 3; i++) column.update(i).vectorize(x, lanes, TailStrategy::GuardWithIf);
        for (int i = 1; i < 3; i++) column.update(i).reorder(x, step);
        return turned;
    }

    /// With strips, a block keeps its whole columns in shared memory, which limits their height.
    void on_gpu(Func column, Func turned, const RVar &step) {
        constexpr int rows = 32;
        if (plan == Plan::Usual) {
            turned.tile(x, y, xi, yi, 16, 16).gpu_threads(xi, yi).gpu_blocks(x, y, c);
            column.compute_root();
        } else {
            Var lane("lane");
            turned.split(y, y, yi, columns).split(x, x, lane, plan == Plan::Scan ? 4 : 1).split(x, x, xi, rows);
            turned.reorder(lane, x, yi, xi, y).gpu_threads(yi, xi).gpu_blocks(y, c);
            if (plan == Plan::Scan) turned.vectorize(lane);
            column.compute_at(turned, y);
        }
        for (int i = 0; i < 3; i++) {
            Stage stage = column.update(i);
            stage.split(x, xo, xi, columns, TailStrategy::GuardWithIf).gpu_threads(xi);
            if (plan == Plan::Usual) stage.gpu_blocks(xo, c);
            if (i == 0) continue;
            RVar tile("tile"), thread("thread"), point("point");
            stage.split(step, tile, point, steps).unroll(point);
#ifdef APPS_HAVE_HEDDLE
            if (plan == Plan::Scan)
                stage.scan().split(tile, tile, thread, rows).reorder(point, xi, thread, tile).gpu_threads(thread);
#endif
        }
    }

    void generate() {
        input.dim(0).set_min(0).dim(1).set_min(0);
        output = blur_columns_and_transpose(blur_columns_and_transpose(input, input.height(), "turned"), input.width(),
                                            "blurred");
        output.dim(0).set_bounds(0, input.width()).dim(1).set_bounds(0, input.height());
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    auto image = Planes<double>::of<float>(setting.inputs[0], inputs[0]);
    for (int c = 0; c < 3; c++) {
        auto follow = [&](int x, int y, int i, int j) {
            image(x, y, c) = mix(image(x + i, y + j, c), image(x, y, c), fresh);
        };
        for (int y = 1; y < image.height; y++)
            for (int x = 0; x < image.width; x++) follow(x, y, 0, -1);
        for (int y = image.height - 2; y >= 0; y--)
            for (int x = 0; x < image.width; x++) follow(x, y, 0, 1);
        for (int y = 0; y < image.height; y++) {
            for (int x = 1; x < image.width; x++) follow(x, y, -1, 0);
            for (int x = image.width - 2; x >= 0; x--) follow(x, y, 1, 0);
        }
    }
    return table(std::move(image));
}

Setting sized(int width, int height) {
    Shape image{Float(32), {width, height, 3}};
    return {{image}, image};
}

} // namespace

Workload iir_blur() {
    Workload app = image_app("iir_blur", sized, 1536, 2560, reference, {1e-5});
    app.cuda.variants.push_back(finalist("iir_blur", "strips", false, {{"columns", "4"}}));
    app.cuda.variants.push_back(finalist("iir_blur", "scan", true, {{"columns", "4"}, {"steps", "27"}}));
    return app;
}

} // namespace apps

HALIDE_REGISTER_GENERATOR(apps::IirBlur, iir_blur)
