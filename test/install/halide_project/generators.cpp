#include "Halide.h"

namespace {

enum class Edge { Repeat, Mirror };

class Box : public Halide::Generator<Box> {
public:
    GeneratorParam<int> radius{"radius", 1, 0, 16};
    GeneratorParam<Edge> edge{"edge", Edge::Repeat, {{"repeat", Edge::Repeat}, {"mirror", Edge::Mirror}}};
    GeneratorParam<bool> threaded{"threaded", true};
    GeneratorParam<LoopLevel> rows_at{"rows_at", LoopLevel::root()};
    Input<Buffer<void, 2>> input{"input"};
    Output<Buffer<void, 2>> output{"output"};

    void generate() {
        Func padded = edge == Edge::Mirror ? Halide::BoundaryConditions::mirror_image(input)
                                           : Halide::BoundaryConditions::repeat_edge(input);
        RDom r(0 - radius, 2 * radius + 1);
        rows(x, y) = sum(cast<int>(padded(x + r, y)));
        output(x, y) = cast(input.type(), sum(rows(x, y + r)) / ((2 * radius + 1) * (2 * radius + 1)));
    }
    void schedule() {
        if (using_autoscheduler()) return;
        rows.compute_at(rows_at);
        output.vectorize(x, natural_vector_size(input.type()), TailStrategy::GuardWithIf);
        if (threaded && !get_target().has_gpu_feature()) output.parallel(y);
    }

private:
    Var x{"x"}, y{"y"};
    Func rows{"rows"};
};

class Halve : public Halide::Generator<Halve> {
public:
    Input<Func> source{"source", 2};
    Input<float> gain{"gain"};
    Output<Func> half{"half", Float(32), 2};

    void generate() {
        Var x, y;
        half(x, y) = gain * (source(2 * x, 2 * y) + source(2 * x + 1, 2 * y + 1));
    }
};

class Pyramid : public Halide::Generator<Pyramid> {
public:
    Input<Buffer<float, 2>> image{"image"};
    Input<float> gain{"gain", 0.5F, 0.0F, 1.0F};
    Output<Func[]> levels{"levels", Float(32), 2};
    Output<Func> peak{"peak", {Int(32), Int(32), Float(32)}, 0};

    void generate() {
        Var x, y;
        levels[0](x, y) = image(x, y);
        Func previous = Halide::BoundaryConditions::repeat_edge(image);
        for (size_t i = 1; i < levels.size(); i++) {
            previous = apply<Halve>(previous, Expr(gain))->half;
            previous.compute_root();
            levels[i](x, y) = previous(x, y);
        }
        RDom all(image);
        peak() = argmax(image(all.x, all.y));
        image.set_estimates({{0, 64}, {0, 48}});
        gain.set_estimate(0.25F);
    }
};

class Blend : public Halide::Generator<Blend> {
public:
    GeneratorParam<int> extra_layers{"extra_layers", 0};
    Input<Buffer<uint8_t, 3>> base{"base"};
    Input<int32_t[2]> offsets{"offsets", 0};
    Output<Buffer<uint8_t, 3>> result{"result"};

    void configure() {
        for (int i = 0; i < extra_layers; i++)
            layers.push_back(add_input<Buffer<uint8_t, 2>>("layer" + std::to_string(i)));
    }
    void generate() {
        Var x, y, c;
        Expr total = cast<int>(base(x, y, c)) + offsets[0] - offsets[1];
        for (auto *layer : layers) total += (*layer)(x, y);
        result(x, y, c) = Halide::saturating_cast<uint8_t>(total);
        base.dim(0).set_stride(3).dim(2).set_stride(1).set_bounds(0, 3);
        base.dim(1).set_stride(3 * base.width());
        result.dim(0).set_stride(3).dim(2).set_stride(1).set_bounds(0, 3);
        result.reorder(c, x, y).unroll(c);
        add_requirement(offsets[0] >= 0, "a negative offset:", offsets[0]);
    }

private:
    std::vector<Input<Buffer<uint8_t, 2>> *> layers;
};

} // namespace

HALIDE_REGISTER_GENERATOR(Box, box)
HALIDE_REGISTER_GENERATOR_ALIAS(byte_box, box, {{"input.type", "uint8"}, {"rows_at", "inlined"}})
HALIDE_REGISTER_GENERATOR(Pyramid, pyramid)
HALIDE_REGISTER_GENERATOR(Blend, blend, darkroom::Blend);
