# Heddle under the names of Halide's packages. It is found only where Halide_ROOT names the folder above this one.
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/Heddle/HeddleConfig.cmake)
heddle_provide_halide_names()
set(Halide_ENABLE_EXCEPTIONS ON)
