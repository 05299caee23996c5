# Halide's side of the benchmark. A project of its own, so that Heddle's build never needs Halide.
cmake_minimum_required(VERSION 3.24)
project(HalidePeer LANGUAGES CXX)

set(HALIDE_WHEEL "" CACHE PATH "The folder of Halide's Python package")
set(CMAKE_CXX_STANDARD 20)
find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
find_library(HALIDE_LIBRARY Halide PATHS ${HALIDE_WHEEL}/lib64 ${HALIDE_WHEEL}/lib NO_DEFAULT_PATH REQUIRED)

cmake_path(SET apps NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
include_directories(${apps})
include_directories(SYSTEM ${HALIDE_WHEEL}/include)
add_link_options(-fuse-ld=lld)

file(GLOB app_sources CONFIGURE_DEPENDS ${apps}/*.cpp)
add_executable(generate generate.cpp ${app_sources})
target_link_libraries(generate PRIVATE ${HALIDE_LIBRARY})

add_executable(first_compile ../first_compile.cpp)
target_compile_options(first_compile PRIVATE -O2)
target_link_libraries(first_compile PRIVATE ${HALIDE_LIBRARY})

add_library(library OBJECT library.cpp)
set_target_properties(library PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The target `name` builds name.so, with every variant compiled for `halide_target`.
function(add_peer_library name halide_target)
    add_custom_command(
        OUTPUT ${name}.so
        COMMAND rm -rf ${name}.objects
        COMMAND mkdir ${name}.objects
        COMMAND generate ${name}.objects ${halide_target}
        COMMAND ${CMAKE_CXX_COMPILER} -shared -s -fuse-ld=lld -Wl,-Bsymbolic -o ${name}.so
                ${name}.objects/*.o $<TARGET_OBJECTS:library>
        DEPENDS generate library $<TARGET_OBJECTS:library>
        COMMENT "Compiling the apps with Halide for ${halide_target}")
    add_custom_target(${name} DEPENDS ${name}.so)
endfunction()

add_peer_library(host host)
add_peer_library(avx2 x86-64-linux-sse41-avx-f16c-fma-avx2)
add_peer_library(avx512 x86-64-linux-sse41-avx-f16c-fma-avx2-avx512-avx512_skylake)
