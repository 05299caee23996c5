// heddle_app NAME IN OUT: runs an image app on a picture, for the target in the environment.
#include "common/data.h"

#include <heddle/image_io.h>

#include <iostream>

namespace {

using namespace heddle;
using Picture = Buffer<float>;
using Tools::ImageTypeConversion;

/// Its edges repeat. A grey picture has every channel, and `c` of -1 asks for the brightness.
float sample(const Picture &picture, int x, int y, int c) {
    x = std::clamp(x, 0, picture.width() - 1);
    y = std::clamp(y, 0, picture.height() - 1);
    if (picture.dimensions() == 2) return picture(x, y);
    if (picture.channels() < 3) return picture(x, y, 0);
    if (c >= 0) return picture(x, y, c);
    return apps::luma[0] * picture(x, y, 0) + apps::luma[1] * picture(x, y, 1) + apps::luma[2] * picture(x, y, 2);
}

/// What turns a sample in [0, 1] into the type conversion's own scale for the array.
float scale_of(const apps::Shape &shape) {
    return static_cast<float>(shape.type.is_float() ? shape.limit : (shape.limit - 1) / ((1 << shape.type.bits()) - 1));
}

/// The picture lies in the middle of an input that has margins.
Buffer<> as_input(const Picture &picture, const apps::Shape &shape, apps::Layout layout) {
    const int first = layout == apps::Layout::Features ? 1 : 0;
    const int left = (shape.extents[first] - picture.width()) / 2,
              top = (shape.extents[first + 1] - picture.height()) / 2;
    Picture input(shape.extents);
    input.for_each_element([&](const int *at) {
        const int x = at[first], y = at[first + 1];
        int c = first ? at[0] % 3 : shape.extents.size() == 3 ? at[2] : -1;
        if (layout == apps::Layout::Mosaic) c = x % 2 == y % 2 ? 1 : y % 2 * 2;
        const float value = sample(picture, x - left, y - top, c);
        // A sensor's values are linear in light.
        input(at) = scale_of(shape) * (layout == apps::Layout::Mosaic ? std::pow(value, 2.2f) : value);
    });
    return ImageTypeConversion::convert_image(input, shape.type);
}

Picture as_picture(const Buffer<> &output, const apps::Shape &shape, apps::Layout layout) {
    Picture picture = ImageTypeConversion::convert_image<float>(output);
    if (layout == apps::Layout::Features) picture = picture.sliced(3, 0).cropped(0, 0, 3).transposed({2, 0, 1});
    picture.for_each_value([scale = scale_of(shape)](float &value) { value /= scale; });
    return picture;
}

} // namespace

int main(int argc, char **argv) try {
    const std::vector<apps::Workload> all = apps::portable_workloads();
    const auto app = argc == 4 ? std::ranges::find(all, argv[1], &apps::Workload::name) : all.end();
    if (app == all.end()) {
        std::cerr << "usage: tools/app NAME IN OUT\nNAME is one of:";
        for (const apps::Workload &known : all) std::cerr << ' ' << known.name;
        std::cerr << '\n';
        return 2;
    }
    const Picture picture = Tools::load_and_convert_image(argv[2]);
    auto shrunken = [&](int extent) { return std::max(static_cast<int>(extent / app->shrinks_by), 1); };
    const apps::Setting setting = app->sized(shrunken(picture.width()), shrunken(picture.height()));
    apps::DataSet data(setting, 0);
    data.arrays()[0] = as_input(picture, setting.inputs[0], app->layout);

    const Target target = get_jit_target_from_environment();
    apps::Program program = (target.has_gpu_feature() ? app->cuda : app->cpu).variants[0].build(target);
    data.run(program.output.compile_to_callable(program.inputs, target));
    Tools::convert_and_save_image(as_picture(data.output(), setting.output, app->layout), argv[3]);
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
