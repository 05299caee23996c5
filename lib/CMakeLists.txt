# One object library per folder, so that each can be built and tested alone.
add_library(heddle_internal INTERFACE)
target_include_directories(heddle_internal INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(heddle_internal SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

foreach(part support ir arith lang evaluate plan gpu lower codegen emulator driver)
    file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
    if(sources)
        add_library(heddle_${part} OBJECT ${sources})
        target_link_libraries(heddle_${part} PUBLIC heddle_internal)
    endif()
endforeach()
