#!/bin/bash
# run.sh BUILD LIBDIR COMPILER: installs Heddle, moves the installation, and uses it through CMake and pkg-config.
build=$1 libdir=$2
export CXX=$3
source "$(dirname "$0")/common.sh"

cmake --install "$build" --prefix "$scratch/first" >/dev/null
mv first moved

cmake -G Ninja -S "$here" -B by_cmake -DCMAKE_PREFIX_PATH="$scratch/moved" >/dev/null
cmake --build by_cmake
by_cmake/consumer

export PKG_CONFIG_PATH=$scratch/moved/$libdir/pkgconfig
read -ra flags <<<"$(pkg-config --cflags --libs heddle-halide)"
"$CXX" -std=c++17 -Wall -Wextra -Werror "$here/consumer.cpp" -o by_pkg_config "${flags[@]}"
./by_pkg_config

# The library that it has written needs only Heddle's headers.
read -ra flags <<<"$(pkg-config --cflags heddle-halide)"
"$CXX" -std=c++17 -Wall -Wextra -Werror "${flags[@]}" "$here/library_user.cpp" -I. brighter.a -ldl -pthread -o library_user
./library_user

# The module `heddle` gives Heddle's headers, and leaves Halide's names free for Halide.
read -ra flags <<<"$(pkg-config --cflags heddle)"
echo '#include <heddle/heddle.h>' | "$CXX" -std=c++17 -xc++ -M "${flags[@]}" - >heddle.d
grep -q /moved/ heddle.d
echo '#include <Halide.h>' | "$CXX" -std=c++17 -xc++ -M -MG "${flags[@]}" - >halide.d
if grep /moved/ halide.d; then exit 1; fi

# The library exports Heddle's public names alone.
nm -D --defined-only --demangle "moved/$libdir/libheddle.so" >exports
grep -q 'heddle::Func::' exports
if grep -E 'llvm::|fmt::| LLVM| heddle::(ir|arith|plan|gpu|lower|codegen)::' exports; then exit 1; fi
