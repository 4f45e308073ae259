# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# SCALIFT_VERIFY.

host_verify_catches_a_spoilt_element() {
  use_mock_gpu
  export SCALIFT_VERIFY=always SCALIFT_EIGENSOLVER=vendor # Or the other solver would mend it.
  ranks 2 test-scenarios a_spoilt_element_is_caught_in_every_routine spoilt_extensions_are_caught
  expect_report '.routines.scalift_gemm.largest_residual > 1'
  ranks 1 test-scenarios spoilt_extensions_are_caught
}

host_verify_catches_it_on_a_team_and_in_blocks() {
  use_mock_gpu
  SCALIFT_EIGENSOLVER=vendor SCALIFT_VERIFY=always SCALIFT_VIRTUAL_GPUS=2 SCALIFT_TILE=8 SCALIFT_TRANSPORT=mpi-host \
    ranks 2 test-scenarios a_spoilt_element_is_caught_in_every_routine
  expect_report '.max_team == 2'
  SCALIFT_VERIFY=always SCALIFT_MEMORY=6K SPOILT_ROUTINE=gemm ranks 2 test-scenarios a_spoilt_call_is_forwarded
}

host_verify_checks_spectra_by_default() {
  unset SCALIFT_VERIFY
  tester 2 --routine gemm,syevd,gesvd --type d --options NN,VL,VV
  expect_report '[.routines.pdgemm, .routines.pdsyevd, .routines.pdgesvd | .verified] == [0, 1, 2]'
  SCALIFT_VERIFY=Off tester 2 --routine syevd --type d
  expect_report '.routines.pdsyevd.verified == 0'
  use_mock_gpu
  # The other solver mends what the first has spoilt.
  MOCK_NO_COOPERATION=1 MOCK_STRETCHES=1 bench 2 --once --routine pdsyevd --n 50 --nb 8
  expect_report '.routines.pdsyevd | .methods == {"two stages": 1} and .verified == 1 and .largest_residual > 1'
  export SCALIFT_EIGENSOLVER=vendor
  ranks 2 test-scenarios a_spoilt_element_is_caught_in_spectra
  expect_report '.routines.scalift_gesvd | .largest_residual > 1 and .methods.vendor > 0'
  SCALIFT_EIGENSOLVER=two-stage MOCK_MOVES_NAN=1 ranks 2 test-scenarios a_spoilt_element_is_caught_in_spectra
  for routine in syevd sygvx; do
    SPOILT_ROUTINE=$routine ranks 2 test-scenarios a_spoilt_call_is_forwarded
    expect_report ".routines.pd$routine | .forwarded.verify_failed == 1 and .verified == 1 and .largest_residual > 1"
    expect_report '.details.verify_failed | test("residual .* A of 20 x 20")'
  done
  # Such a vector is still an eigenvector.
  MOCK_STRETCHES=1 bench 2 --once --routine pdsyevd --n 50 --nb 8
  expect_report '.routines.pdsyevd.forwarded.verify_failed == 1'
}

host_verify_forwards_or_ends_the_job() {
  use_mock_gpu
  export SCALIFT_VERIFY=always
  for routine in gemm geqrf; do
    SCALIFT_REPORT=1 SPOILT_ROUTINE=$routine ranks 2 test-scenarios a_spoilt_call_is_forwarded 2>errors
    expect_lines 1 "pd$routine: 1 forwarded: the result failed its check: its residual" errors
  done
  SPOILT_ROUTINE=getrf expect_failure ranks 2 test-scenarios a_spoilt_call_is_forwarded
  expect_lines 1 '^scalift: ' output
  expect_lines 1 '^scalift: pdgetrf has overwritten .* residual is [0-9.e+]+ times the bound, with A of 20 x 20' output
}

both_verify_passes_right_results() {
  export SCALIFT_VERIFY=always
  local all_pass='all(.routines[]; .served > 0 and .verified == .served and .largest_residual < 0.25)'
  tester 4 --m 45 --n 30 --k 21 --offset 1
  expect_report "$all_pass and .routines.pdgemm.largest_residual > 0"
  as_team 4 6
  tester 4 --m 45 --n 30 --k 21 --type d,c --nb 4
  expect_team
  expect_report "$all_pass"
  # An empty call has nothing to verify, and random sizes bring some.
  tester 4 --random "$(by_backend 4 2)" --n 50
  expect_report '([.routines[].verified] | add) > ([.routines[].served] | add) / 2 and all(.routines[]; .largest_residual < 0.25)'
}

both_verify_raises_no_false_alarm() {
  export SCALIFT_VERIFY=always
  ranks 2 test-scenarios hard_inputs_raise_no_alarm what_is_not_finite_never_vanishes tiny_and_huge_pivots_are_divided_by
  expect_report '([.routines[].verified] | add > 2000) and (.details | has("verify_failed") | not)'
}

both_verify_raises_no_false_alarm_in_long_sums() { # full
  SCALIFT_VERIFY=always tester 1 --routine gemm,gesv,gels --type d,c --n 1500 --k 1500,1 --nb 64 --options NT,N
}

both_verify_reads_device_arrays() {
  [[ $backend == cuda ]] || use_mock_gpu
  export SCALIFT_VERIFY=always
  ranks 1 test-scenarios the_api_multiplies_batches
  expect_report 'all(.routines[]; .verified > 0)'
  as_team 4 8
  ranks 4 test-scenarios the_api_takes_device_arrays
  expect_report 'all(.routines | to_entries[] | select(.key | startswith("scalift_")).value; .served > 0 and .verified == .served)'
}
