cmake_minimum_required(VERSION 3.22)
project(Scalift VERSION 0.1.0 DESCRIPTION "ScaLAPACK programs on GPUs, unchanged" LANGUAGES C)

option(SCALIFT_CUDA "Build the CUDA back end, if there is a toolkit" ON)
option(SCALIFT_TESTS "Build the tests and examples, if there is a ScaLAPACK" ${PROJECT_IS_TOP_LEVEL})
option(SCALIFT_WERROR "Treat warnings as errors" OFF)
option(SCALIFT_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/dependencies.cmake)
include(cmake/conventions.cmake)

add_subdirectory(src)
add_subdirectory(compat)
add_subdirectory(tools)
if(SCALIFT_TESTS AND SCALAPACK_LIBRARY)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
