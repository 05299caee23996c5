// The product of two matrices, in float or in half with float sums; perhaps with a bias and a rectifier after it.
#include "kernels/products.h"

namespace apps {

namespace {

using namespace Halide;

struct Matmul {
    ImageParam a, b, bias{Float(32), 1, "bias"};
    Func sums{"sums"}, output{"matmul"};
    Var x{"x"}, y{"y"}, xo{"xo"}, yo{"yo"}, xi{"xi"}, yi{"yi"}, tx{"tx"}, ty{"ty"};
    RVar ko{"ko"}, ki{"ki"};
    RDom k;
    Program program;

    Matmul(Type type, bool is_layer) : a(type, 2, "a"), b(type, 2, "b"), k(0, a.width(), "k"), program{{a, b}, output} {
        sums(x, y) += cast<float>(a(k, y)) * cast<float>(b(x, k));
        output(x, y) = cast(type, is_layer ? max(sums(x, y) + bias(x), 0.0f) : Expr(sums(x, y)));
        if (is_layer) program.inputs.emplace_back(bias);
        for (const OutputImageParam &array : {OutputImageParam(a), OutputImageParam(b), output.output_buffer()})
            start_at_zero(array);
    }

    /// Blocks go down groups of tiles, so that those that run together share their operands in the cache.
    void make_blocks(int columns, int rows) {
        output.tile(x, y, xo, yo, x, y, columns, rows, TailStrategy::GuardWithIf);
        output.split(yo, yo, yi, 8, TailStrategy::GuardWithIf).reorder(yi, xo).gpu_blocks(yi, xo, yo);
    }

    Program on_matrix_units(int columns, int rows, int stages) {
        make_blocks(columns, rows);
        output.split(x, tx, xi, 8).split(y, y, ty, 16 * rows / columns).vectorize(xi).gpu_threads(tx, ty).unroll(y, 4);
        sums.compute_at(output, yi).bound_storage(x, columns + 8);
        sums.update().split(k, ko, ki, 64).tensor_core(x, y, ki, stages);
        return program;
    }

    /// 16 by 16 threads keep squares of 4 by 4 sums in registers, while tiles of both operands pass through shared
    /// memory.
    Program in_registers(int columns, int rows, int depth) {
        constexpr TailStrategy masked = TailStrategy::GuardWithIf;
        Var row("row");
        make_blocks(columns, rows);
        sums.compute_at(output, yi).store_in(MemoryType::Register);
        for (Stage stage : {Stage(output), Stage(sums), sums.update()}) {
            stage.tile(x, y, x, y, xi, row, 4, 4, masked).tile(x, y, x, y, tx, ty, 16, 16, masked);
            stage.reorder(xi, x, row, y, tx, ty).vectorize(xi).unroll(x).unroll(row).unroll(y).gpu_threads(tx, ty);
        }
        sums.update().split(k, ko, ki, depth).reorder(xi, x, row, y, ki, tx, ty, ko).unroll(ki);

        Func left = a.in(), right = b.in();
        for (Func tile : {left, right}) tile.compute_at(sums, ko).hoist_storage(output, yi).ring_buffer(3);
        // Transposed on the way, so that a thread's rows are one load; and padded against bank conflicts.
        left.reorder_storage(_1, _0).bound_storage(_1, rows + 4).tile(_0, _1, x, y, depth, rows, masked);
        left.tile(x, y, x, y, tx, ty, 16, 16).reorder(x, y, tx, ty).unroll(x).unroll(y).gpu_threads(tx, ty);
        right.tile(_0, _1, x, y, columns, depth, masked).split(x, x, xi, 4).vectorize(xi).fuse(x, y, x);
        right.split(x, x, tx, 16).split(x, x, ty, 16).reorder(x, tx, ty).unroll(x).gpu_threads(tx, ty);
        return program;
    }

    /// Each task copies a panel of b, and takes it down all of a with a patch of sums in registers.
    Program in_panels(const Target &target) {
        const int lanes = target.natural_vector_size<float>(), vectors = lanes == 16 ? 4 : 2;
        output.tile(x, y, xo, yo, x, y, vectors * lanes, 6)
            .reorder(yo, xo)
            .parallel(xo)
            .vectorize(x, lanes)
            .unroll(x)
            .unroll(y);
        sums.compute_at(output, yo).vectorize(x, lanes).unroll(x).unroll(y);
        sums.update().reorder(x, y, k).vectorize(x, lanes).unroll(x).unroll(y);
        b.in().compute_at(output, xo).vectorize(_0, lanes).unroll(_0);
        return program;
    }
};

Expected reference(const Setting &setting, const std::vector<const void *> &inputs) {
    const size_t columns = setting.output.extents[0];
    std::vector<double> product =
        product_of(as_floats(setting.inputs[0], inputs[0]).data(), as_floats(setting.inputs[1], inputs[1]).data(),
                   setting.output.extents[1], columns, setting.inputs[0].extents[0]);
    for (size_t i = 0; inputs.size() > 2 && i < product.size(); i++)
        product[i] = std::max(product[i] + static_cast<const float *>(inputs[2])[i % columns], 0.0);
    return table(std::move(product));
}

Setting shaped(Type type, bool is_layer, int columns, int rows, int depth) {
    Setting setting{{{.type = type, .extents = {depth, rows}, .is_signed = true},
                     {.type = type, .extents = {columns, depth}, .is_signed = true}},
                    {type, {columns, rows}}};
    if (is_layer) setting.inputs.push_back({Float(32), {columns}});
    return setting;
}

Workload matmul(const std::string &name, Type type, bool is_layer, int size) {
    const bool is_half = type.bits() == 16;
    Workload app{name,
                 {},
                 shaped(type, is_layer, size, size, size),
                 [=](int width, int height) { return shaped(type, is_layer, width, height, width / 2 + height); },
                 reference,
                 is_half ? Tolerance{1e-3, 4} : Tolerance{1e-4, 16}};
    if (!is_layer) app.cuda.peers = {"cublas"};
    // A small product needs small tiles to fill the device.
    const int columns = size > 1024 ? 256 : 128, rows = columns / 2;
    const auto build = [=](const Target &) {
        Matmul made(type, is_layer);
        return is_half ? made.on_matrix_units(columns, rows, size > 1024 ? 4 : 6)
                       : made.in_registers(columns, rows, size > 1024 ? 16 : 32);
    };
    app.cuda.variants = {{"usual", build, true}};
    app.emulated_sizes = {{5, 3}, {136, 72}};
    return app;
}

} // namespace

std::vector<Workload> matrix_products() {
    std::vector<Workload> all{matmul("matmul_f32", Float(32), false, 4096),
                              matmul("matmul_f16", Float(16), false, 4096),
                              matmul("matmul_layer", Float(16), true, 4096)};
    all[0].cpu = shaped(Float(32), false, 1024, 1024, 1024);
    all[0].cpu.peers = {"openblas"};
    all[0].cpu.variants = {
        {"panels", [](const Target &target) { return Matmul(Float(32), false).in_panels(target); }, true}};
    for (const int size : {1024, 8192})
        for (const int bits : {32, 16})
            all.push_back(
                matmul("matmul_f" + std::to_string(bits) + "_" + std::to_string(size), Float(bits), false, size));
    return all;
}

} // namespace apps
