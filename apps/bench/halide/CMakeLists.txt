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

file(GLOB app_sources CONFIGURE_DEPENDS ${apps}/*.cpp ${apps}/further/*.cpp ${apps}/held_out/*.cpp)
add_library(apps OBJECT ${app_sources})
target_link_libraries(apps PUBLIC ${HALIDE_LIBRARY})
target_precompile_headers(apps PRIVATE <Halide.h>)

add_executable(generate generate.cpp)
target_link_libraries(generate PRIVATE apps)

add_executable(compile_time ../compile_time.cpp)
target_link_libraries(compile_time PRIVATE apps)

add_library(library OBJECT library.cpp)
set_target_properties(library PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The target `name` builds name.so, with every variant compiled for `halide_target`; or with an autoscheduler's
# plug-in as well, every app as that schedules it.
function(add_peer_library name halide_target)
    add_custom_command(
        OUTPUT ${name}.so
        COMMAND rm -rf ${name}.objects
        COMMAND mkdir ${name}.objects
        COMMAND generate ${name}.objects ${halide_target} ${ARGN}
        COMMAND ${CMAKE_CXX_COMPILER} -shared -s -fuse-ld=lld -Wl,-Bsymbolic -o ${name}.so
                ${name}.objects/*.o $<TARGET_OBJECTS:library>
        DEPENDS generate library $<TARGET_OBJECTS:library>
        COMMENT "Compiling the apps with Halide for ${halide_target}")
    add_custom_target(${name} DEPENDS ${name}.so)
endfunction()

add_peer_library(host host)
add_peer_library(avx2 x86-64-linux-sse41-avx-f16c-fma-avx2)
add_peer_library(avx512 x86-64-linux-sse41-avx-f16c-fma-avx2-avx512-avx512_skylake)
cmake_path(GET HALIDE_LIBRARY PARENT_PATH libraries)
add_peer_library(adams2019 host ${libraries}/libautoschedule_adams2019.so)
