add_library(heddle_internal INTERFACE)
target_include_directories(heddle_internal INTERFACE
    ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR})
target_include_directories(heddle_internal SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(heddle_internal INTERFACE
    heddle_fmt heddle_llvm ${BOOST_CONTEXT_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})

# One archive per folder. Tests link the archives, and so reach internals; libheddle takes them whole.
set(parts)
foreach(part support ir arith lang evaluate plan gpu lower codegen emulator driver autoschedule generator)
    file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
    if(sources)
        add_library(heddle_${part} STATIC ${sources})
        target_link_libraries(heddle_${part} PUBLIC heddle_internal)
        list(PREPEND parts heddle_${part})
    endif()
endforeach()

# The driver carries the runtime, to put into libraries that are compiled ahead of time.
foreach(kind native foreign)
    add_custom_command(OUTPUT ${kind}_runtime.c
        COMMAND ${CMAKE_COMMAND} -DINPUT=${${kind}_runtime} -DOUTPUT=${kind}_runtime.c -DNAME=${kind}_runtime
                -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS heddle_whole_runtimes ${${kind}_runtime} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM)
    target_sources(heddle_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${kind}_runtime.c)
endforeach()

add_library(heddle_parts INTERFACE)
target_link_libraries(heddle_parts INTERFACE ${parts})
# The JIT finds such a program's own extern functions, but what it takes from archives is not exported.
target_link_options(heddle_parts INTERFACE -rdynamic LINKER:--exclude-libs,ALL)

list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(heddle SHARED ${objects})
target_include_directories(heddle INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(heddle INTERFACE cxx_std_17)
target_link_libraries(heddle PUBLIC heddle_runtime PRIVATE heddle_internal)
target_link_options(heddle PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-Bsymbolic-functions LINKER:--no-undefined)
set_target_properties(heddle PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)

# One more place to look for libdevice at run time.
find_file(HEDDLE_LIBDEVICE libdevice.10.bc
          HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda
          PATH_SUFFIXES nvvm/libdevice NO_CMAKE_SYSTEM_PATH)
if(HEDDLE_LIBDEVICE)
    set_source_files_properties(codegen/libdevice.cpp PROPERTIES
                                COMPILE_DEFINITIONS HEDDLE_LIBDEVICE_PATH="${HEDDLE_LIBDEVICE}")
endif()

# The main() of a generator executable, and such an executable with no generators: it writes runtimes, and runs plug-ins.
add_library(heddle_generator_main STATIC generator/main/main.cpp)
target_link_libraries(heddle_generator_main PUBLIC heddle)
add_executable(heddle_generate generator/main/main.cpp)
target_link_libraries(heddle_generate PRIVATE heddle)
