# A user's project. run.sh builds it against an installed Heddle.
cmake_minimum_required(VERSION 3.16)
project(Consumer LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(Heddle 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE Heddle::Halide)
