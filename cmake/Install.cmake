# What users link against, here and once installed. Nothing installed names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

set(alias_include_dir ${CMAKE_INSTALL_INCLUDEDIR}/heddle-halide)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Heddle)
set(libraries heddle heddle_runtime heddle_image)

set(public_targets)
macro(heddle_publish target name)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    add_library(Heddle::${name} ALIAS ${target})
    list(APPEND public_targets ${target})
endmacro()
macro(heddle_publish_interface name)
    add_library(heddle_${name} INTERFACE)
    target_link_libraries(heddle_${name} INTERFACE ${ARGN})
    heddle_publish(heddle_${name} ${name})
endmacro()

heddle_publish(heddle heddle)
heddle_publish_interface(Heddle ${libraries})
# All that a generated library needs, on any architecture.
heddle_publish_interface(Headers m ${CMAKE_DL_LIBS} -pthread)
target_include_directories(heddle_Headers INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/halide> $<INSTALL_INTERFACE:${alias_include_dir}>)
# -rdynamic, so that the JIT finds the program's extern functions.
heddle_publish_interface(Halide Heddle::Heddle Heddle::Headers -rdynamic)
heddle_publish_interface(Generator heddle_generator_main Heddle::Halide)
heddle_publish_interface(Runtime heddle_runtime_static Heddle::Headers)
heddle_publish_interface(ImageIO heddle_image Heddle::Headers)
heddle_publish_interface(Runner heddle_runner Heddle::ImageIO)
set_target_properties(heddle_generate PROPERTIES EXPORT_NAME generate OUTPUT_NAME heddle-generate)
add_executable(Heddle::generate ALIAS heddle_generate)
include(cmake/HeddleFunctions.cmake)

set_target_properties(${libraries} PROPERTIES
    INSTALL_RPATH $ORIGIN VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(NOT HEDDLE_INSTALL)
    return()
endif()

file(RELATIVE_PATH bindir_to_libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(heddle_generate PROPERTIES INSTALL_RPATH $ORIGIN/${bindir_to_libdir})
install(TARGETS ${public_targets} heddle_runtime heddle_image heddle_runtime_static heddle_generator_main heddle_runner
                heddle_generate EXPORT Heddle)
install(DIRECTORY include/heddle TYPE INCLUDE)
install(DIRECTORY include/halide/ DESTINATION ${alias_include_dir})
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/heddle)

install(EXPORT Heddle NAMESPACE Heddle:: FILE HeddleTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(HeddleConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/HeddleConfig.cmake cmake/HeddleFunctions.cmake ${PROJECT_BINARY_DIR}/HeddleConfigVersion.cmake
        DESTINATION ${package_dir})

# The version is that of the Halide whose API Heddle follows.
write_basic_package_version_file(HalideVersion.cmake VERSION 21.0.0 COMPATIBILITY AnyNewerVersion)
foreach(package Halide HalideHelpers)
    set(folder ${CMAKE_INSTALL_LIBDIR}/heddle-halide/cmake)
    install(FILES cmake/HalideConfig.cmake DESTINATION ${folder} RENAME ${package}Config.cmake)
    install(FILES ${PROJECT_BINARY_DIR}/HalideVersion.cmake DESTINATION ${folder} RENAME ${package}ConfigVersion.cmake)
endforeach()

file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(module heddle heddle-halide)
    configure_file(cmake/${module}.pc.in ${module}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ DEB)
    set(CPACK_PACKAGE_NAME heddle)
    set(CPACK_PACKAGE_FILE_NAME heddle-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A language for images and arrays, with schedules for the CPU and the GPU")
    set(CPACK_PACKAGE_DESCRIPTION "The compiler, its runtime, headers, and CMake and pkg-config files.")
    set(CPACK_PACKAGE_CONTACT "The Heddle project" CACHE STRING "The Maintainer field of the .deb")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    include(CPack)
endif()
