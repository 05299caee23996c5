// Geodesy on a grid: Mercator and transverse Mercator there and back, and distance and bearing to a city.
#include "Halide.h"
#include "common.h"

using namespace Halide;
using namespace compat;

namespace {

void survey(Type type) {
    Var x("x"), y("y");
    Expr degree = cast(type, Expr(3.141592653589793 / 180));
    Expr longitude = (x * 2 + 1) * degree, latitude = (y * 2 + 1) * degree;

    Func mercator("mercator"), transverse("transverse"), route("route"), error("error");
    mercator(x, y) = asinh(tan(latitude));
    transverse(x, y) = {atanh(cos(latitude) * sin(longitude)), atan2(tan(latitude), cos(longitude))};

    Expr city_latitude = 48.85f * degree, east = 100.5f * degree - longitude;
    Expr haversine =
        pow(sin((city_latitude - latitude) / 2), 2) + cos(latitude) * cos(city_latitude) * pow(sin(east / 2), 2);
    Expr bearing = atan2(sin(east), cos(latitude) * tan(city_latitude) - sin(latitude) * cos(east));
    route(x, y) = {2 * asin(sqrt(haversine)), bearing};

    Expr easting = transverse(x, y)[0], northing = transverse(x, y)[1];
    Expr arc = acos(sin(latitude) * sin(city_latitude) + cos(latitude) * cos(city_latitude) * cos(east));
    error(x, y) = max(abs(atan(sinh(mercator(x, y))) - latitude), abs(tanh(mercator(x, y)) - sin(latitude)),
                      abs(asin(sin(northing) / cosh(easting)) - latitude), abs(arc - route(x, y)[0]),
                      abs(acosh(1 / cos(latitude)) - abs(mercator(x, y))));

    std::vector<Func> outputs{mercator, transverse, route, error};
    std::vector<Buffer<>> buffers;
    for (Func f : outputs) {
        f.compute_root().vectorize(x, 256 / type.bits()).parallel(y, 16);
        for (const Type &element : f.types()) {
            Buffer<> buffer(element, 59, 71);
            buffer.set_min(-30, -35);
            buffers.push_back(buffer);
        }
    }
    Realization results(std::move(buffers));
    Pipeline(outputs).realize(results);

    const char *const names[] = {"mercator", "easting", "northing", "distance", "bearing"};
    for (int i = 0; i < 5; i++) digest(names[i], results[i]);
    Buffer<> errors = results[5];
    RDom all(errors);
    const double worst = evaluate<double>(cast<double>(maximum(errors(all.x, all.y))));
    confirm("the inverses agree", worst < (type == Float(64) ? 1e-11 : 1e-3));
}

} // namespace

int main() {
    survey(Float(32));
    survey(Float(32).with_bits(64));
    return 0;
}
