cmake_minimum_required(VERSION 3.24)
project(Heddle VERSION 0.1.0 LANGUAGES C CXX)

option(HEDDLE_BUILD_TESTS "Build the tests and the fuzzer" ${PROJECT_IS_TOP_LEVEL})
option(HEDDLE_BUILD_APPS "Build the demo and the benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)

if(EXISTS ${PROJECT_SOURCE_DIR}/runtime/CMakeLists.txt)
    add_subdirectory(runtime)
endif()
add_subdirectory(lib)

if(HEDDLE_BUILD_TESTS)
    enable_testing()
    add_subdirectory(test)
endif()
