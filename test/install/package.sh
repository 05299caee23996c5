#!/bin/bash
# package.sh BUILD LIBDIR: packs Heddle, and builds users' projects against the unpacked tarball.
build=$1 libdir=$2
source "$(dirname "$0")/common.sh"

cpack --config "$build/CPackConfig.cmake" -G TGZ -B packages >/dev/null
mkdir "un packed"
tar -xf packages/*.tar.gz --strip-components=1 -C "un packed"
prefix="$scratch/un packed"
if grep -rIlF "$build" "$prefix" || readelf -d "$prefix"/bin/* "$prefix/$libdir"/*.so | grep -F "$build"; then exit 1; fi

photograph=${HEDDLE_TEST_DATA:-}/photos/coffee.png
if [[ ! -f $photograph ]]; then
    "$build/apps/heddle_demo" >/dev/null
    photograph=$scratch/sharpened.png
fi

cp -r "$here/product" source
cmake -G Ninja -S source -B product -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build product
check_product product "$photograph"
cmake --build product --target automatic
prints ".vectorize(" cat product/automatic.schedule.h
c++ -std=c++17 -Wall -Werror -fsyntax-only -I"$prefix/include" -include product/automatic.schedule.h -xc++ /dev/null
if ldd product/edge | grep -vE 'vdso|ld-linux|lib(c|m|dl|pthread)[.]'; then exit 1; fi

# The runner.
prints "input  bias: int16, default 0, min -255, max 255, estimate 5" product/runner --describe
prints "input: [642,480,3] from [-1,0,0]" product/runner --estimate_all --verbose
prints "sharpen BEST_TIME_MSEC_PER_ITER" product/runner --estimate_all --benchmarks=all --benchmark_min_time=0.01 --parsable_output
prints "at most 0 bytes" product/runner --estimate_all --track_memory
product/runner input=constant:60:auto bias=estimate output=flat.ppm '--output_extents=[2,1,3]'
[[ $(tail -c 6 flat.ppm) == AAAAAA ]]
refuses "No value is given for: input, bias." product/runner
refuses "There are: input, bias, output." product/runner image=a.png
refuses "absent.png" product/runner input=absent.png bias=0
refuses "type int16" product/runner --estimate_all bias=40000
refuses "its maximum is 255" product/runner --estimate_all bias=256 output=never.png
refuses "has 3 dimensions" product/runner 'input=zero:[4]' bias=0
refuses "out of bounds" product/runner 'input=zero:[4,4,3]' bias=0 '--output_extents=[4,4,3]'
refuses "one of: sharpen." product/runner --name=blur
[[ ! -e never.png ]]

# The library is the same from another process and folder, and is made again exactly when something has changed.
product/generators -g sharpen -e object -o again target=host-no_runtime strength=2
cmp again/sharpen.o product/sharpen.o
prints "no work to do" cmake --build product
cmake product -DSTRENGTH=1 >/dev/null
cmake --build product --target edge
prints "90 120" product/edge
sed -i 's/+ bias/+ bias + 1/' source/sharpen_generator.cpp
cmake --build product --target edge
prints "91 121" product/edge
touch "$prefix/$libdir"/libheddle.so.*.*
prints "Generating the pipeline" cmake --build product --target edge

if command -v aarch64-linux-gnu-gcc qemu-aarch64; then
    cmake -G Ninja -S source -B arm -DCMAKE_PREFIX_PATH="$prefix" -DProduct-halide_generators_ROOT="$scratch/product" \
        -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc >/dev/null
    cmake --build arm
    prints "81 131" qemu-aarch64 -L /usr/aarch64-linux-gnu arm/edge
fi

# A project for Halide finds Heddle only if it asks to, and then prints what it does with Halide.
refuses "HalideConfig.cmake" cmake -G Ninja -S "$here/halide_project" -B unasked -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF -DCMAKE_MAKE_PROGRAM="$(command -v ninja)"
cmake -G Ninja -S "$here/halide_project" -B halide -DHalide_ROOT="$prefix/$libdir/heddle-halide" >/dev/null
cmake --build halide
halide/caller | diff - "$here/halide_project/expected.txt"

if command -v dpkg-shlibdeps file; then
    cpack --config "$build/CPackConfig.cmake" -G DEB -B packages >/dev/null
    prints "libpng" dpkg-deb --field packages/*.deb Depends
    if grep -i llvm printed; then exit 1; fi
    dpkg-deb --extract packages/*.deb root
    root/usr/bin/heddle-generate -r runtime -o . target=host
    [[ -s runtime.a ]]
fi
