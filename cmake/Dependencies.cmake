# The compiler's dependencies, all linked statically so that its binaries move between distributions.
find_package(Threads REQUIRED)

find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-22 /usr/lib/llvm-19)
if(NOT LLVM_VERSION_MAJOR MATCHES "^(19|22)$")
    message(FATAL_ERROR "Heddle builds with LLVM 22 or 19, and found ${LLVM_VERSION} in ${LLVM_DIR}. Set LLVM_DIR.")
endif()
set(llvm_components core passes linker irreader bitreader bitwriter object orcjit transformutils)
foreach(back_end X86 AArch64 NVPTX)
    list(APPEND llvm_components ${back_end}CodeGen ${back_end}Desc ${back_end}Info)
endforeach()
llvm_map_components_to_libnames(llvm_libraries ${llvm_components} X86AsmParser AArch64AsmParser)
add_library(heddle_llvm INTERFACE)
target_link_libraries(heddle_llvm INTERFACE ${llvm_libraries})

find_library(BOOST_CONTEXT_LIBRARY NAMES libboost_context.a boost_context REQUIRED)

# Debian ships {fmt} only as a shared library, and its header-only mode adds a second to every file. So its compiled
# part is built here, once.
find_package(fmt REQUIRED)
if(fmt_VERSION_MAJOR EQUAL 9)
    add_library(heddle_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt_static.cpp)
    target_include_directories(heddle_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
    add_library(heddle_fmt ALIAS fmt::fmt)
endif()
