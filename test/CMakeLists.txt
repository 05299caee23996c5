find_package(Catch2 REQUIRED)
include(Catch)

# Tests spend their time in Heddle and in generated code, so their own code is built for a quick build.
add_library(heddle_test_options INTERFACE)
target_compile_options(heddle_test_options INTERFACE -O0 $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
target_include_directories(heddle_test_options INTERFACE
    ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include/halide)
target_link_libraries(heddle_test_options INTERFACE heddle_internal Catch2::Catch2)

add_library(heddle_test_main STATIC main/main.cpp main/run_tests.cpp)
target_link_libraries(heddle_test_main PUBLIC heddle_test_options)
set_source_files_properties(main/run_tests.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
if(Catch2_VERSION_MAJOR EQUAL 2)
    target_precompile_headers(heddle_test_main PRIVATE <catch2/catch.hpp>)
else()
    target_precompile_headers(heddle_test_main PRIVATE <catch2/catch_all.hpp>)
endif()
target_precompile_headers(heddle_test_main PRIVATE
    <array> <atomic> <cmath> <cstring> <filesystem> <fstream> <functional> <map> <memory> <optional> <random> <set>
    <span> <sstream> <thread> <unordered_map> <variant> <fmt/core.h>)

function(heddle_add_test_library name kind)
    add_library(${name} ${kind} ${ARGN})
    target_link_libraries(${name} PUBLIC heddle_test_options)
    target_precompile_headers(${name} REUSE_FROM heddle_test_main)
endfunction()

set(runtime_libraries heddle_image_objects heddle_runtime_static)
set(compiler_libraries heddle_parts ${runtime_libraries})
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
if(sources)
    heddle_add_test_library(heddle_test_support STATIC ${sources})
    list(PREPEND compiler_libraries heddle_test_support)
endif()

# Every other folder with sources in it is a suite, test_<folder>.
file(GLOB all_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(TRANSFORM all_sources REPLACE "/.*" "" OUTPUT_VARIABLE suites)
list(REMOVE_DUPLICATES suites)
list(REMOVE_ITEM suites main support install compatibility peer readers)
foreach(suite IN LISTS suites)
    set(sources ${all_sources})
    list(FILTER sources INCLUDE REGEX "^${suite}/")
    list(REMOVE_ITEM sources fuzz/main.cpp)
    heddle_add_test_library(test_${suite}_objects OBJECT ${sources})
    add_executable(test_${suite})
    target_link_libraries(test_${suite} PRIVATE test_${suite}_objects heddle_test_main)
    if(suite STREQUAL "runtime") # Shows that the runtime needs no compiler.
        target_link_libraries(test_${suite} PRIVATE ${runtime_libraries})
    else()
        target_link_libraries(test_${suite} PRIVATE ${compiler_libraries})
    endif()
    # SKIP_IS_FAILURE only keeps Catch2 3 from replacing the status that means a skip here.
    catch_discover_tests(test_${suite} SKIP_IS_FAILURE TEST_PREFIX "${suite}:"
                         PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS ${suite})
endforeach()
target_link_libraries(test_apps_objects PUBLIC heddle_apps)
add_dependencies(test_apps heddle_demo heddle_app)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/main.cpp)
    heddle_add_test_library(heddle_fuzz_main OBJECT fuzz/main.cpp)
    add_executable(heddle_fuzz)
    target_link_libraries(heddle_fuzz PRIVATE heddle_fuzz_main test_fuzz_objects heddle_test_main ${compiler_libraries})

    # For tools/pack.
    list(TRANSFORM suites REPLACE ".+" "test_\\0_objects" OUTPUT_VARIABLE suite_objects)
    add_executable(heddle_tests EXCLUDE_FROM_ALL main/combined.cpp)
    target_link_libraries(heddle_tests PRIVATE heddle_fuzz_main ${suite_objects} heddle_test_main ${compiler_libraries})
    target_link_options(heddle_tests PRIVATE LINKER:--wrap=main)
endif()

# tools/fuzz-readers builds this itself. The target gives the lint its flags.
add_library(heddle_readers OBJECT EXCLUDE_FROM_ALL readers/main.cpp)
target_link_libraries(heddle_readers PRIVATE heddle_internal)

# A mock CUDA driver, which the runtime's tests load from beside their executable.
find_path(HEDDLE_CUDA_INCLUDE_DIR cuda.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(HEDDLE_CUDA_INCLUDE_DIR)
    add_library(heddle_mock_cuda MODULE runtime/mock/cuda.c)
    target_include_directories(heddle_mock_cuda SYSTEM PRIVATE ${HEDDLE_CUDA_INCLUDE_DIR})
    set_target_properties(heddle_mock_cuda PROPERTIES
        OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:test_runtime>/mock)
    add_dependencies(test_runtime heddle_mock_cuda)
    if(TARGET heddle_tests)
        add_dependencies(heddle_tests heddle_mock_cuda)
    endif()
endif()

# Halide programs, each built as a user would build it, and checked against the output that Halide gave.
function(heddle_add_halide_program name)
    add_executable(${name} ${ARGN})
    target_compile_options(${name} PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include/halide)
    target_link_libraries(${name} PRIVATE heddle Threads::Threads)
    target_link_options(${name} PRIVATE -rdynamic)
    set_target_properties(${name} PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET default)
endfunction()

heddle_add_halide_program(peer_schedules peer/schedules.cpp)
target_precompile_headers(peer_schedules PRIVATE <Halide.h>)

file(GLOB programs CONFIGURE_DEPENDS compatibility/*.cpp)
foreach(source IN LISTS programs)
    get_filename_component(name ${source} NAME_WE)
    heddle_add_halide_program(program_${name} ${source})
    target_precompile_headers(program_${name} REUSE_FROM peer_schedules)
    set_target_properties(program_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY compatibility)
    add_test(NAME compatibility:${name} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/compatibility/run.py check
             ${CMAKE_CURRENT_SOURCE_DIR}/compatibility/expected/${name}.txt $<TARGET_FILE:program_${name}>)
    set_tests_properties(compatibility:${name} PROPERTIES TIMEOUT 600 LABELS compatibility)
endforeach()

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/run.sh
         ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR} ${CMAKE_CXX_COMPILER})
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/package.sh ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})

set(example_flags -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/include/halide)
foreach(library heddle heddle_image heddle_runtime)
    list(APPEND example_flags $<TARGET_FILE:${library}> -Wl,-rpath,$<TARGET_FILE_DIR:${library}>)
endforeach()
add_test(NAME examples COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/examples/run.py
         $<TARGET_FILE:heddle_demo> ${CMAKE_CXX_COMPILER} ${example_flags})
set_tests_properties(examples PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME pasted COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/pasted.sh
         ${CMAKE_CXX_COMPILER} $<TARGET_FILE:heddle_apps> ${example_flags} -ldl)
# That script builds this itself. The target gives the lint its flags.
add_library(heddle_pasted OBJECT EXCLUDE_FROM_ALL install/pasted.cpp)
target_link_libraries(heddle_pasted PRIVATE heddle_apps)

if(HEDDLE_PYTHON)
    set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python_bindings PYTHONDONTWRITEBYTECODE=1)
    if(TARGET heddle_mock_cuda)
        list(APPEND environment HEDDLE_MOCK_CUDA=$<TARGET_FILE_DIR:heddle_mock_cuda>)
    endif()
    file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python_bindings/test/test_*.py)
    foreach(module IN LISTS modules)
        string(REGEX REPLACE ".*/test_(.*)[.]py" "python:\\1" name ${module})
        add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -m pytest -q ${module})
        # pytest gives 5 when it has skipped a whole file.
        set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 5 TIMEOUT 600 LABELS python)
    endforeach()
endif()
