# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# The program's process stays its own: it sees what it sees without Scalift.

# The programs of process/ start MPI without a launcher.
without_launcher() { export OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_btl=self; }

# as_without_scalift COMMAND...: its output is the same, and stays in the file `seen`.
as_without_scalift() {
  without_launcher
  echo "+ $*" >&2
  "$@" >expected
  rm -f report.json
  scalift-run --blas "$@" >seen
  diff expected seen || fail "Scalift changes what $* sees"
}

# ends_as_without_scalift ENDING SCENARIO...
ends_as_without_scalift() {
  as_without_scalift test-process "${@:2}"
  expect_lines 1 "^ended $1$" seen
}

runs_as_without_scalift() { ends_as_without_scalift 'with status 0' "$@"; }

both_handlers_run_when_and_as_they_did() {
  runs_as_without_scalift handle blas terminate pass_cpu_limit terminate
  expect_lines 1 '^3 calls, code -1, value 43, masked 3' seen
  expect_served dgemm
  runs_as_without_scalift blas handle terminate pass_cpu_limit
  runs_as_without_scalift handle_on_a_small_stack blas terminate
  runs_as_without_scalift handle blas chain terminate unchain terminate
  runs_as_without_scalift blas chain terminate
  runs_as_without_scalift ignore blas terminate chain terminate
  runs_as_without_scalift blas wait_for_signals
  runs_as_without_scalift blas terminate_a_child
  ends_as_without_scalift 'by signal 15' handle_once blas terminate terminate
  ends_as_without_scalift 'by signal 15' blas chain unchain terminate
}

both_a_time_limit_ends_the_process_and_leaves_all_its_calls() {
  for row in 'by signal 15:terminate' 'by signal 24:pass_cpu_limit'; do
    ends_as_without_scalift "${row%:*}" blas blas blas "${row#*:}"
    expect_report '.final == false and .routines.dgemm.served == 3'
  done
  ends_as_without_scalift 'with status 15' handle_by_leaving blas terminate
  expect_report '.final == false and .routines.dgemm.served == 1'
  SCALIFT_REPORT=1 runs_as_without_scalift handle blas pass_cpu_limit pass_cpu_limit 2>errors
  expect_lines 2 '^Scalift report' errors
  expect_lines 1 '^  The job has not ended' errors
}

host_a_process_ends_with_its_last_thread() {
  export SCALIFT_TIMELINE=timeline.json
  runs_as_without_scalift blas leave_thread
  expect_report '.final and .routines.dgemm.served == 1'
  runs_as_without_scalift blas_on_a_thread leave_thread
  runs_as_without_scalift blas leave_to_another_thread
  expect_report '.final and .routines.dgemm.served == 2'
  SCALIFT_REPORT=1 runs_as_without_scalift blas leave_thread 2>errors
  expect_lines 1 '^Scalift report' errors
  runs_as_without_scalift cancel_a_caller blas
  expect_report '.routines.dgemm.served == 2'
}

expect_vendors_threads_unnoticed() {
  for scenarios in 'blas leave_thread' 'blas_on_a_thread leave_thread' 'blas wait_for_signals' 'blas leave_to_another_thread'; do
    rm -f report.json
    # shellcheck disable=SC2086  # several words
    "$@" test-process $scenarios >seen
    expect_lines 1 '^ended with status 0$' seen
    expect_served dgemm
  done
  expect_report '.final and .routines.dgemm.served == 2'
}

host_the_vendors_threads_are_not_the_programs() {
  expect_vendors_threads_unnoticed env LD_PRELOAD="$(scalift-run --blas printenv LD_PRELOAD):$build/lib/libtest-lasting-thread.so"
}

cuda_the_vendors_threads_are_not_the_programs() { expect_vendors_threads_unnoticed scalift-run --blas; }

host_the_report_stays_fresh_after_its_first_thread() {
  scalift-run --blas test-process blas_on_a_thread blas die_once_reported >seen &
  for _ in {1..600}; do
    if grep -qs '"calls": 2' report.json; then break; fi
    sleep 0.1
  done
  touch enough && wait $!
  expect_report '.final == false and .routines.dgemm.calls == 2'
}

# The mock aborts if its exit handler runs during its start.
# ends_during_a_start START ENDING STATUS
ends_during_a_start() {
  scalift-run --blas test-process "$1" "$2" >seen
  expect_lines 1 "^ended with status $3$" seen
}

host_any_thread_may_exit_during_a_start() {
  use_mock_gpu
  export SCALIFT_OFFLOAD=auto MOCK_START_GATE=1 MOCK_START_LOG=started
  aside ends_during_a_start start_in_background exit_from_a_third_thread 3
  aside ends_during_a_start start_in_a_call return_during_start 0
  aside ends_during_a_start start_in_a_call exit_from_a_third_thread 3
  runs_as_without_scalift nearly_large_blas leave_thread
  runs_as_without_scalift large_blas_at_exit large_blas 2>errors
  expect_lines 0 '^[^+]' errors
  runs_as_without_scalift blas large_blas_at_exit large_blas
  expect_report '.routines.dgemm | .served == 1 and .forwarded == {small: 1, exiting: 1}'
  await_those_aside
}

host_an_exit_gives_up_on_a_start_that_hangs() { # full
  use_mock_gpu
  export SCALIFT_OFFLOAD=auto MOCK_START_GATE=never MOCK_START_LOG=started
  scalift-run --blas test-process start_in_background exit_from_a_third_thread >seen
  expect_lines 1 '^ended with status 3$' seen
  runs_as_without_scalift nearly_large_blas leave_thread
  expect_lines 2 . started
}

both_the_programs_descriptors_stay_its_own() {
  export SCALIFT_TIMELINE=timeline.json
  runs_as_without_scalift blas reuse_descriptors blas use_descriptors blas
  # CUDA's driver has some of those descriptors, and loses the GPU with them.
  expect_report ".routines.dgemm | .calls == 3 and .served == $(by_backend 3 1)"
  [[ $(<own) =~ ^x{32}$ ]] || fail "the program's file has $(<own)"
  cp timeline.json report.json
  expect_report 'map(select(.name == "dgemm")) | length == 3'
  SCALIFT_OFFLOAD=auto runs_as_without_scalift close_output large_scalapack print
  cp timeline.json report.json
  expect_report 'map(select(.name == "pdgemm")) | length == 1'
  rm own
  SCALIFT_REPORT=1 runs_as_without_scalift blas reuse_standard_error
  [[ -e own && ! -s own ]] || fail "the program's file has $(<own)"
}

both_small_stacks_are_enough() {
  need_elpa
  [[ $backend == cuda ]] || use_mock_gpu
  export SCALIFT_TIMELINE=timeline.json
  for row in blas:dgemm scalapack:pdgemm elpa:elpa_cholesky; do
    runs_as_without_scalift start_mpi "${row%:*}_on_a_small_stack"
    expect_report ".backend == \"cuda\" and .routines.${row#*:}.served == 2"
    SCALIFT_OFFLOAD=never runs_as_without_scalift start_mpi "${row%:*}_on_a_small_stack"
    expect_report ".routines.${row#*:}.forwarded == {never: 2}"
  done
  test-small-stack
  expect_report '.backend == "cuda" and .routines.scalift_heev.served == 1'
}

host_calls_are_served_after_a_jump() {
  for scenario in jump_out_of_{blas,cblas}; do
    runs_as_without_scalift "$scenario"
    expect_report '.routines.dgemm | .served == 2 and .forwarded == {invalid: 2}'
  done
  runs_as_without_scalift jump_out_of_scalapack
  expect_report '.routines | .pdgemm.served == 2 and .pdpotrf.forwarded == {invalid: 2}'
  SCALIFT_OFFLOAD=never runs_as_without_scalift jump_out_of_scalapack_to_blas
  expect_report '.routines.dgemm.forwarded == {never: 2}'
  need_elpa
  SCALIFT_OFFLOAD=never runs_as_without_scalift jump_out_of_elpa
  expect_report '.routines | keys == ["elpa_cholesky"] and .elpa_cholesky.calls == 4'
}

# plugins WORD...: with a plug-in's name in place of its file.
plugins() {
  local words=()
  for word; do
    if [[ -e $build/lib/libtest-$word.so ]]; then word=$build/lib/libtest-$word.so; fi
    words+=("$word")
  done
  as_without_scalift test-plugin-host "${words[@]}"
}

host_each_caller_gets_its_own_blas() {
  for report in 0 report.json; do
    export SCALIFT_OFFLOAD=auto SCALIFT_REPORT=$report
    plugins with8 with4
    plugins with4 lazy with8 with-real
    plugins with4 outer8
    plugins with4 deep with8
    plugins with4 global with8
    plugins global with4 with8
    plugins with8 close with4 close with8 close with4 with8 close close
  done
  expect_lines 5 '^unloading: [48]$' seen
  expect_report '.routines.dgemm.forwarded == {small: 7, ilp64: 9}'
  SCALIFT_OFFLOAD=always plugins with8 with-real
  expect_report '.routines.dgemm | .served == 2 and .forwarded.ilp64 == 3'
  test-plugin-host "$build"/lib/libtest-with{4,8}.so close "$build/lib/libtest-with8.so" >expected
  test-plugin-host "$build"/lib/libtest-relinked{4,8}.so close "$build/lib/libtest-relinked8.so" | diff expected -
}

host_each_caller_gets_its_own_scalapack() {
  plugins mpi with-ilp64 with-scalapack
  expect_report '.routines.pdpotrf | .served == 1 and .forwarded == {ilp64: 2}'
  SCALIFT_OFFLOAD=never plugins mpi with-scalapack with-ilp64
  expect_report '.routines.pdpotrf.forwarded == {never: 2, ilp64: 1}'
}

expect_flags_as_without_scalift() {
  runs_as_without_scalift exceptions
  expect_lines 10 'flags [1-9]' seen
  expect_report '[.routines[] | .served == 0 and .forwarded == {floating_point: .calls}] | length == 5 and all'
  runs_as_without_scalift no_exceptions
  expect_lines 1 'flags [1-9]' seen
  expect_served dgemm dsyrk dtrsm
}

both_floating_point_flags_are_those_of_the_blas() {
  expect_flags_as_without_scalift
  SCALIFT_TILE=8 expect_flags_as_without_scalift
  SCALIFT_MEMORY=48K expect_flags_as_without_scalift
  runs_as_without_scalift overflow_in_every_row
  expect_lines 1 '^268 of 268 ' seen
  expect_report '.routines | all(.sgemm, .dgemm; .forwarded == {floating_point: 134})'
  # With small tiles and six cores, threads copy the result.
  SCALIFT_TILE=4 LD_PRELOAD=$build/lib/libtest-cores.so runs_as_without_scalift no_exceptions exceptions
  expect_report '.routines.dgemm | .copy_threads > 0 and .served == 3 and .forwarded == {floating_point: 6}'
  for offload in always auto never; do
    SCALIFT_OFFLOAD=$offload SCALIFT_TIMELINE=1 runs_as_without_scalift exact_calls
    expect_lines 5 '^flags 0$' seen
  done
  runs_as_without_scalift trap no_exceptions
  expect_served dgemm dsyrk dtrsm
  ends_as_without_scalift 'by signal 8' trap exceptions
  ends_as_without_scalift 'by signal 8' trap_underflow
  runs_as_without_scalift round_upwards blas
  expect_report '.routines.dgemm.forwarded == {floating_point: 1}'
}
