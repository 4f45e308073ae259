add_library(tester_checks STATIC tester/judge.c tester/random.c tester/spectrum.c)
target_include_directories(tester_checks PUBLIC .)
target_link_libraries(tester_checks PUBLIC scalift_oracle)

add_executable(scalift-tester tester/main.c)
target_link_libraries(scalift-tester PRIVATE tester_checks)

file(GLOB scenarios CONFIGURE_DEPENDS contract/*.c)
add_executable(test-scenarios ${scenarios})
target_link_libraries(test-scenarios PRIVATE tester_checks Threads::Threads)

# It loads ELPA when it runs, so that one build tests every release.
file(GLOB elpa_sources CONFIGURE_DEPENDS elpa/*.c)
add_executable(scalift-elpa-tester ${elpa_sources})
target_link_libraries(scalift-elpa-tester PRIVATE scalift_client scalift_elpa)

if(TARGET Scalift::fortran)
  add_executable(test-module module_test.f90)
  target_link_libraries(test-module PRIVATE Scalift::fortran ${SCALAPACK_LIBRARY})
  add_executable(test-module-arrays module_arrays_test.f90)
  target_link_libraries(test-module-arrays PRIVATE Scalift::fortran)
endif()

add_executable(test-leaders leaders_test.c ../src/comm/leaders.c)
target_link_libraries(test-leaders PRIVATE scalift_basics)

add_executable(test-launcher launcher_test.c ../src/runtime/launcher.c)
target_link_libraries(test-launcher PRIVATE scalift_basics)

add_executable(test-calibration calibration_test.c ../src/route/calibration.c)
target_link_libraries(test-calibration PRIVATE scalift_basics m)

add_executable(test-ranking ranking_test.c ../src/route/ranking.c ../src/route/forecast.c ../src/route/machine.c)
target_link_libraries(test-ranking PRIVATE scalift_basics m)

add_executable(test-own-calls own_calls_test.c)
target_link_libraries(test-own-calls PRIVATE scalift_basics m)
scalift_link_core(test-own-calls)

add_library(test-exchange MODULE exchange_test.c)
target_link_libraries(test-exchange PRIVATE scalift_core scalift_host)

add_library(test-stages MODULE stages_test.c)
target_link_libraries(test-stages PRIVATE scalift_core scalift_host)

add_library(test-dry-runs MODULE dry_runs_test.c)
target_link_libraries(test-dry-runs PRIVATE scalift_core scalift_host)

add_library(test-cores MODULE cores.c)

if(scalift_with_cuda)
  add_library(test-profiler MODULE profiler.c)
  target_include_directories(test-profiler SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

add_subdirectory(kernels)
include(mock/libraries.cmake)
include(lapack/programs.cmake)
include(linking/programs.cmake)
include(process/programs.cmake)

find_path(NETLIB_TESTERS xdlu PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/scalapack/openmpi-tests
          DOC "The folder of netlib's testers and their .dat files")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/netlib-folder "${NETLIB_TESTERS}\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/source-folder "${PROJECT_SOURCE_DIR}\n")

# Each function in cases/ is a test. Its prefix says what it runs on, and "# full" keeps it out of the
# short suite. Commands name no absolute path, so that the build folder can be carried to another machine.
configure_file(run-case run-case COPYONLY)
configure_file(strict.jq strict.jq COPYONLY)
set(seconds_on_host 300)
set(seconds_on_cuda 900) # Each tiny call waits for the other tests' turns on the GPU.
file(GLOB case_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cases/*.sh)
foreach(file IN LISTS case_files)
  configure_file(${file} ${file} COPYONLY)
  file(STRINGS ${file} headers REGEX "^(both|host|cuda)_[a-z0-9_]+\\(\\)")
  foreach(header IN LISTS headers)
    string(REGEX MATCH "^([a-z]+)_([a-z0-9_]+)" function "${header}")
    set(name ${CMAKE_MATCH_2})
    string(REPLACE both "host;cuda" backends ${CMAKE_MATCH_1})
    string(REGEX MATCH "# full$" mark "${header}")
    string(REPLACE "# " "" length "${mark}")
    foreach(backend IN LISTS backends)
      add_test(NAME ${backend}.${name} COMMAND bash run-case ${backend} ${function})
      set_tests_properties(${backend}.${name} PROPERTIES LABELS "${backend};${length}" SKIP_RETURN_CODE 77
                           TIMEOUT ${seconds_on_${backend}})
    endforeach()
  endforeach()
endforeach()
# These read the GPU's free memory, fill it, or look at the order of events in time.
set_tests_properties(cuda.the_program_gets_the_memory_back cuda.grids_and_jobs_share_a_gpu
                     cuda.an_eigenproblem_past_two_to_the_15
                     cuda.transfers_overlap_the_compute cuda.a_team_computes_while_it_places_and_returns
                     PROPERTIES RUN_SERIAL ON)
