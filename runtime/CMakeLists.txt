# The runtime is C, so that it links into any program with only libc, libdl and pthreads.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(heddle_runtime_objects OBJECT ${sources})
target_include_directories(heddle_runtime_objects PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(heddle_runtime_objects PRIVATE _GNU_SOURCE)
set_target_properties(heddle_runtime_objects PROPERTIES C_STANDARD 11)

add_library(heddle_runtime SHARED $<TARGET_OBJECTS:heddle_runtime_objects>)
add_library(heddle_runtime_static STATIC $<TARGET_OBJECTS:heddle_runtime_objects>)
# Never unloaded, since its worker threads outlive any dlclose.
target_link_options(heddle_runtime PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions LINKER:--no-undefined)
set_target_properties(heddle_runtime PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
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
