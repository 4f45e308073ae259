add_library(scalift_scalapack SHARED cholesky.c lu.c operands.c pblas.c stand_in.c)
target_link_libraries(scalift_scalapack PUBLIC scalift PRIVATE scalift_basics)
install(TARGETS scalift_scalapack LIBRARY DESTINATION lib)
