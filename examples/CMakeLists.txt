if(NOT CMAKE_Fortran_COMPILER)
  return()
endif()

add_executable(solve-reference solve.f90)
target_link_libraries(solve-reference PRIVATE ${SCALAPACK_LIBRARY})

# The same source, with one more library before ScaLAPACK.
add_executable(solve-scalift solve.f90)
target_link_libraries(solve-scalift PRIVATE scalift_scalapack ${SCALAPACK_LIBRARY})

configure_file(scalift-demo ${PROJECT_BINARY_DIR}/bin/scalift-demo COPYONLY)
