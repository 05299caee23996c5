# The package is complete in this folder of the build, so that tests can import it from there.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(heddle_python NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(heddle_python PRIVATE heddle_parts heddle_runtime_static)
# Only what runs on each call is worth the time that optimising takes.
list(FILTER sources EXCLUDE REGEX "/(callable|call_site|lease|scalars|buffers)[.]cpp")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O1)
set_target_properties(heddle_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY heddle)

# Pickled code runs wherever these, which are all that it knows of the runtime, are the same.
set(identity "")
foreach(header runtime/pipeline_support.h runtime/routines.h runtime/profile.h
               include/heddle/runtime.h include/heddle/halide_abi.h)
    file(SHA256 ${PROJECT_SOURCE_DIR}/${header} hash)
    string(SHA256 identity "${identity}${hash}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
endforeach()
string(SUBSTRING ${identity} 0 12 identity)
set_property(SOURCE src/module.cpp PROPERTY COMPILE_DEFINITIONS
             HEDDLE_VERSION="${PROJECT_VERSION}" HEDDLE_RUNTIME_IDENTITY="${identity}")

if(SKBUILD)
    install(TARGETS heddle_python DESTINATION heddle COMPONENT python)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/heddle ${PROJECT_SOURCE_DIR}/include/halide/
            DESTINATION heddle/include COMPONENT python)
else()
    file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} heddle/*.py heddle/*.pyi heddle/py.typed)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/heddle)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR}/heddle/include SYMBOLIC)
    foreach(module IN LISTS modules)
        file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
    endforeach()
endif()
