// C = alpha * A * B + beta * C with packed panels and a register tile, in float and double, at awkward sizes.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

namespace {

template <typename T>
void multiply_all(const char *name) {
    ImageParam a(type_of<T>(), 2, "a"), b(type_of<T>(), 2, "b"), c(type_of<T>(), 2, "c");
    Param<T> alpha("alpha"), beta("beta");
    Var i("i"), j("j"), io("io"), jo("jo"), ii("ii"), ji("ji"), p("p");
    const int lanes = get_host_target().natural_vector_size(type_of<T>()), panel = 2 * lanes;

    Func a_padded = BoundaryConditions::constant_exterior(a, cast<T>(0)), b_padded = BoundaryConditions::repeat_edge(b);
    Func packed("packed"), product("product"), result("result");
    packed(ii, p, io) = a_padded(io * panel + ii, p);
    RDom k(0, a.height(), "k");
    product(i, j) += packed(i % panel, k, i / panel) * b_padded(k, j);
    result(i, j) = alpha * product(i, j) + beta * c(i, j);

    result.tile(i, j, io, jo, ii, ji, panel, 4, TailStrategy::GuardWithIf).vectorize(ii, lanes).unroll(ji);
    result.specialize(c.height() >= 32).parallel(jo);
    product.compute_at(result, io).bound_extent(i, panel).bound_extent(j, 4).vectorize(i, lanes).unroll(i).unroll(j);
    product.update().reorder(i, j, k).vectorize(i, lanes).unroll(i).unroll(j).unroll(k, 2);
    packed.compute_root().bound(ii, 0, panel).vectorize(ii, lanes);
    b_padded.in(product).compute_at(result, jo).reorder_storage(_1, _0);
    result.output_buffer().dim(0).set_min(0).dim(1).set_min(0);
    result.compile_jit();

    const int shapes[][3] = {{67, 53, 41}, {1, 1, 97}, {64, 32, 1}, {5, 131, 3}};
    for (const auto &[rows, columns, inner] : shapes) {
        Buffer<T> left = noise<T>({rows, inner}, 21, -1, 1), right = noise<T>({inner, columns}, 22, -1, 1);
        Buffer<T> addend = noise<T>({rows, columns}, 23, -1, 1);
        a.set(left);
        b.set(right);
        c.set(addend);
        alpha.set(T(0.5));
        beta.set(T(-2));
        Buffer<T> out(rows, columns);
        result.realize(out);
        digest(name, out);

        double worst = 0;
        for (int column = 0; column < columns; column++) {
            for (int row = 0; row < rows; row++) {
                double expected = -2.0 * addend(row, column);
                for (int n = 0; n < inner; n++) expected += 0.5 * left(row, n) * right(n, column);
                worst = std::max(worst, std::abs(expected - out(row, column)));
            }
        }
        confirm("equals the triple loop", worst < 1e-4);
    }
}

} // namespace

int main() {
    multiply_all<float>("sgemm");
    multiply_all<double>("dgemm");
    return 0;
}
