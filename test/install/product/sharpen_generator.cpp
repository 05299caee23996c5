#include <heddle/heddle.h>

/// It reads one sample to each side, and has no boundary condition.
class Sharpen : public heddle::Generator<Sharpen> {
public:
    GeneratorParam<int> strength{"strength", 1, 0, 8};
    Input<Buffer<uint8_t, 3>> input{"input"};
    Input<int16_t> bias{"bias", 0, -255, 255};
    Output<Buffer<uint8_t, 3>> output{"output"};

    void generate() {
        Func wide;
        wide(x_, y_, c_) = cast<int16_t>(input(x_, y_, c_));
        const Expr detail = 2 * wide(x_, y_, c_) - wide(x_ - 1, y_, c_) - wide(x_ + 1, y_, c_);
        output(x_, y_, c_) = heddle::saturating_cast<uint8_t>(wide(x_, y_, c_) + detail * strength + bias);
    }
    void schedule() {
        if (!using_autoscheduler()) output.vectorize(x_, natural_vector_size<int16_t>()).parallel(y_);
        output.set_estimates({{0, 640}, {0, 480}, {0, 3}});
        bias.set_estimate(5);
    }

private:
    Var x_, y_, c_;
};

HEDDLE_REGISTER_GENERATOR(Sharpen, sharpen)
