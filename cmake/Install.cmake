# What users link against, here and once installed. Nothing installed names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

set(alias_include_dir ${CMAKE_INSTALL_INCLUDEDIR}/heddle-halide)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Heddle)
set(libraries heddle heddle_runtime heddle_image)

add_library(Heddle INTERFACE)
target_link_libraries(Heddle INTERFACE ${libraries})
add_library(Heddle::Heddle ALIAS Heddle)

add_library(heddle_halide INTERFACE)
target_link_libraries(heddle_halide INTERFACE Heddle)
target_include_directories(heddle_halide INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/halide> $<INSTALL_INTERFACE:${alias_include_dir}>)
# So that the JIT finds the program's extern functions.
target_link_options(heddle_halide INTERFACE -rdynamic)
set_target_properties(heddle_halide PROPERTIES EXPORT_NAME Halide)
add_library(Heddle::Halide ALIAS heddle_halide)

set_target_properties(${libraries} PROPERTIES
    INSTALL_RPATH $ORIGIN VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS Heddle heddle_halide ${libraries} EXPORT Heddle)
install(DIRECTORY include/heddle TYPE INCLUDE)
install(DIRECTORY include/halide/ DESTINATION ${alias_include_dir})

install(EXPORT Heddle NAMESPACE Heddle:: FILE HeddleConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(HeddleConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/HeddleConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(module heddle heddle-halide)
    configure_file(cmake/${module}.pc.in ${module}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
