include(${CMAKE_CURRENT_LIST_DIR}/HeddleTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/HeddleFunctions.cmake)
