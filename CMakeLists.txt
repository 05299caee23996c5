cmake_minimum_required(VERSION 3.24)
project(Heddle VERSION 0.1.0 LANGUAGES C CXX)

option(HEDDLE_BUILD_TESTS "Build the tests, the fuzzer and the apps" ${PROJECT_IS_TOP_LEVEL})
option(HEDDLE_PYTHON "Build the Python package" OFF)
option(HEDDLE_INSTALL "Install Heddle with the project" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(runtime)
add_subdirectory(lib)
include(cmake/Install.cmake)

if(HEDDLE_PYTHON)
    add_subdirectory(python_bindings)
endif()

if(HEDDLE_BUILD_TESTS)
    add_subdirectory(apps)
    enable_testing()
    add_subdirectory(test)
endif()
