# The runtime is C, so that it links into any program with only libc, libdl and pthreads.
file(GLOB sources CONFIGURE_DEPENDS *.c)

# Makes the target NAME_objects, and NAME.o of them all, so that a program that has several copies takes all of one.
function(add_runtime name)
    add_library(${name}_objects OBJECT ${sources})
    target_include_directories(${name}_objects PUBLIC ${PROJECT_SOURCE_DIR}/include)
    target_compile_definitions(${name}_objects PRIVATE _GNU_SOURCE)
    target_compile_options(${name}_objects PRIVATE ${ARGN})
    set_target_properties(${name}_objects PROPERTIES C_STANDARD 11)
    add_custom_command(OUTPUT ${name}.o
        COMMAND ${CMAKE_C_COMPILER} -r -nostdlib $<TARGET_OBJECTS:${name}_objects> -o ${name}.o
        DEPENDS ${name}_objects $<TARGET_OBJECTS:${name}_objects> COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

add_runtime(heddle_runtime)
set(whole_runtime ${CMAKE_CURRENT_BINARY_DIR}/heddle_runtime.o)

add_library(heddle_runtime SHARED $<TARGET_OBJECTS:heddle_runtime_objects>)
# Never unloaded, since its worker threads outlive any dlclose.
target_link_options(heddle_runtime PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions LINKER:--no-undefined)
set_target_properties(heddle_runtime PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# What the compiler puts into libraries must not need a sanitizer's own.
set(native_runtime ${whole_runtime})
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
    add_runtime(heddle_plain_runtime -fno-sanitize=all)
    set(native_runtime ${CMAKE_CURRENT_BINARY_DIR}/heddle_plain_runtime.o)
endif()

# The same for the other architecture, if there is a compiler for it.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    find_program(HEDDLE_CROSS_C_COMPILER x86_64-linux-gnu-gcc)
else()
    find_program(HEDDLE_CROSS_C_COMPILER aarch64-linux-gnu-gcc)
endif()
set(foreign_runtime "")
if(HEDDLE_CROSS_C_COMPILER)
    set(foreign_runtime ${CMAKE_CURRENT_BINARY_DIR}/heddle_foreign_runtime.o)
    add_custom_command(OUTPUT ${foreign_runtime}
        COMMAND ${HEDDLE_CROSS_C_COMPILER} -std=gnu11 -O2 -fPIC -fvisibility=hidden -fno-semantic-interposition
                -ffp-contract=off -ffunction-sections -fdata-sections -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/include
                -r -nostdlib ${sources} -o ${foreign_runtime}
        DEPENDS ${native_runtime} VERBATIM) # Which changes whenever a source or a header does.
endif()
add_custom_target(heddle_whole_runtimes DEPENDS ${whole_runtime} ${native_runtime} ${foreign_runtime})
set(native_runtime ${native_runtime} PARENT_SCOPE)
set(foreign_runtime "${foreign_runtime}" PARENT_SCOPE)

add_library(heddle_runtime_static STATIC ${whole_runtime})
add_dependencies(heddle_runtime_static heddle_whole_runtimes)
set_target_properties(heddle_runtime_static PROPERTIES LINKER_LANGUAGE C)
foreach(library heddle_runtime heddle_runtime_static)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${library} PRIVATE -pthread ${CMAKE_DL_LIBS})
endforeach()

# Image files. libjpeg is linked statically where it can be, since its soname differs between distributions.
find_package(PNG REQUIRED)
find_library(JPEG_LIBRARY NAMES libjpeg.a jpeg REQUIRED)
find_package(JPEG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS image/*.cpp)
add_library(heddle_image_objects OBJECT ${sources})
target_include_directories(heddle_image_objects PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(heddle_image_objects PUBLIC PNG::PNG JPEG::JPEG)

add_library(heddle_image SHARED $<TARGET_OBJECTS:heddle_image_objects> image/jpeg_stderr.c)
target_link_libraries(heddle_image PUBLIC heddle_runtime PRIVATE PNG::PNG JPEG::JPEG)
target_compile_features(heddle_image INTERFACE cxx_std_17)
target_link_options(heddle_image PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:--no-undefined LINKER:--wrap=stderr)
set_target_properties(heddle_image PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# A main() that runs whichever pipelines are linked with it.
file(GLOB sources CONFIGURE_DEPENDS runner/*.cpp)
add_library(heddle_runner STATIC ${sources})
target_link_libraries(heddle_runner PUBLIC heddle_image)
