# A user's project that ships a pipeline. package.sh builds it against a package, and fetched.sh against a repository.
cmake_minimum_required(VERSION 3.24)
project(Product LANGUAGES C)
if(NOT CMAKE_CROSSCOMPILING)
    enable_language(CXX)
endif()

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(Heddle GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
    FetchContent_MakeAvailable(Heddle)
else()
    find_package(Heddle 0.1 REQUIRED)
endif()

set(STRENGTH 2 CACHE STRING "")
heddle_add_generator(generators SOURCES sharpen_generator.cpp)
heddle_add_library(sharpen FROM generators PARAMS strength=${STRENGTH} REGISTRATION registration)
heddle_add_library(automatic FROM generators GENERATOR sharpen AUTOSCHEDULER Heddle PARAMS autoscheduler.parallelism=4
                   SCHEDULE schedule)

add_executable(edge edge.c)
target_link_libraries(edge PRIVATE sharpen)

if(NOT CMAKE_CROSSCOMPILING)
    add_executable(photograph photograph.cpp)
    target_link_libraries(photograph PRIVATE sharpen Heddle::ImageIO)

    add_executable(runner ${registration})
    target_link_libraries(runner PRIVATE sharpen Heddle::Runner)
endif()
