# The apps see only what users see: the public headers and the shared library.
file(GLOB app_sources CONFIGURE_DEPENDS *.cpp common/*.cpp further/*.cpp held_out/*.cpp kernels/*.cpp)
add_library(heddle_apps STATIC ${app_sources})
target_include_directories(heddle_apps PUBLIC
    ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/halide)
target_link_libraries(heddle_apps PUBLIC ${CMAKE_DL_LIBS})

add_executable(heddle_demo demo/main.cpp demo/picture.cpp)
target_link_libraries(heddle_demo PRIVATE heddle_apps Heddle::Heddle)

add_executable(heddle_app command/main.cpp)
target_link_libraries(heddle_app PRIVATE heddle_apps Heddle::Heddle)

add_executable(heddle_compile_time bench/compile_time.cpp)
target_link_libraries(heddle_compile_time PRIVATE heddle_apps Heddle::Halide)

add_executable(heddle_bench
    bench/main.cpp bench/compile_times.cpp bench/contenders.cpp bench/growth.cpp bench/large_programs.cpp
    bench/measure.cpp bench/options.cpp bench/process.cpp bench/results.cpp)
target_link_libraries(heddle_bench PRIVATE heddle_apps Heddle::Heddle)
add_dependencies(heddle_bench heddle_compile_time)
