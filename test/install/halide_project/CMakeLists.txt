# A project that was written for Halide. expected.txt is what `caller` prints when it is built against Halide 21.
cmake_minimum_required(VERSION 3.22)
project(Darkroom LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(Halide 21 REQUIRED)

add_halide_generator(darkroom.generator SOURCES generators.cpp)
add_halide_library(soften FROM darkroom.generator GENERATOR box PARAMS input.type=uint16 radius=2 edge=mirror STMT soften_stmt)
add_halide_library(soften_bytes FROM darkroom.generator GENERATOR byte_box USE_RUNTIME soften.runtime FUNCTION_NAME bytes
                   TARGETS cmake-no_asserts-no_bounds_query-sse41 cmake)
add_halide_library(pyramid FROM darkroom.generator PARAMS levels.size=3 FEATURES user_context REGISTRATION pyramid_registration)
add_halide_library(blend FROM darkroom.generator PARAMS extra_layers=2)

add_executable(caller caller.cpp ${pyramid_registration})
target_link_libraries(caller PRIVATE soften soften_bytes pyramid blend Halide::Runtime Halide::Tools)
