# The apps see only what users see: the public headers and the shared library.
file(GLOB app_sources CONFIGURE_DEPENDS *.cpp common/*.cpp kernels/*.cpp)
add_library(heddle_apps STATIC ${app_sources})
target_include_directories(heddle_apps PUBLIC
    ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/halide)
target_link_libraries(heddle_apps PUBLIC ${CMAKE_DL_LIBS})

add_executable(heddle_demo demo/main.cpp demo/picture.cpp)
target_link_libraries(heddle_demo PRIVATE heddle_apps Heddle::Heddle)

add_executable(heddle_first_compile bench/first_compile.cpp)
target_link_libraries(heddle_first_compile PRIVATE Heddle::Halide)

add_executable(heddle_bench
    bench/main.cpp bench/contenders.cpp bench/large_programs.cpp bench/measure.cpp bench/options.cpp
    bench/process.cpp bench/results.cpp)
target_link_libraries(heddle_bench PRIVATE heddle_apps Heddle::Heddle)
add_dependencies(heddle_bench heddle_first_compile)
