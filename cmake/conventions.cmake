# What all targets have in common.
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The assertions guard buffer sizes, and cost nothing beside a kernel launch.
string(REPLACE "-DNDEBUG" "" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

# The build folder is laid out like an installation, and can be moved like one.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
add_compile_options("$<$<COMPILE_LANGUAGE:C,Fortran>:-Wall;-Wextra>" $<$<COMPILE_LANGUAGE:C>:-Wpedantic>
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
  # Old releases warn of the fields that a designated initializer leaves zero.
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-Wno-missing-field-initializers>)
endif()
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # GCC clears a struct with `rep stos`, whose slow start was a sixth of what forwarding adds to a call.
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-mstringop-strategy=libcall>)
endif()
if(SCALIFT_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C,Fortran>:-Werror>
                      $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
if(SCALIFT_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C>:-fsanitize=address,undefined;-fno-sanitize-recover=all;-g;-O1>")
  add_link_options(-fsanitize=address,undefined)
endif()

# Links a library of shims to the core, without the MPI that a program gets with it.
function(scalift_link_core target)
  add_dependencies(${target} scalift)
  target_link_libraries(${target} PRIVATE $<TARGET_LINKER_FILE:scalift>)
endfunction()
