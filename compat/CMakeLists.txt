file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(scalift_scalapack SHARED ${sources})
target_link_libraries(scalift_scalapack PUBLIC scalift PRIVATE scalift_basics m)
install(TARGETS scalift_scalapack LIBRARY DESTINATION lib)
