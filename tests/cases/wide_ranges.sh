# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# Eigenproblems whose elements differ widely in size.

# sweep_wide_ranges RANKS STRIDE. A false alarm of the check would forward a call, which fails it.
sweep_wide_ranges() {
  WIDE_RANGES_STRIDE=$2 ranks "$1" test-scenarios uncoupled_rows_cost_no_digits wide_ranges_are_solved_as_well_as_by_the_reference
  expect_report '.routines.pdsyevx.verified > 0 and .routines.pzhegvx.served > 0'
}

both_wide_ranges() { SCALIFT_EIGENSOLVER=vendor sweep_wide_ranges 1 7; }

both_wide_ranges_on_a_team() {
  as_team 4 32
  SCALIFT_EIGENSOLVER=two-stage sweep_wide_ranges 4 23
  expect_team
}

both_wide_ranges_in_one_stage() {
  SCALIFT_EIGENSOLVER=one-stage sweep_wide_ranges 1 23
  expect_report '.routines.pdsyevx.methods["one stage refined"] > 0'
}

both_wide_ranges_at_length() { # full
  SCALIFT_EIGENSOLVER=one-stage sweep_wide_ranges 1 5
  SCALIFT_EIGENSOLVER=two-stage sweep_wide_ranges 1 5
  as_team 3 32
  SCALIFT_EIGENSOLVER=two-stage sweep_wide_ranges 3 11
  expect_team
}

both_wide_ranges_through_elpa() {
  elpa_tester 4 --check walls
  expect_report '.routines | [.elpa_eigenvectors, .elpa_generalized_eigenvectors | .methods] == [{"one stage refined": 8}, {"one stage refined": 8}]'
}

both_wide_ranges_in_device_arrays() {
  [[ $backend == cuda ]] || use_mock_gpu
  as_team 4 8
  SCALIFT_EIGENSOLVER=two-stage ranks 4 test-scenarios the_api_refines_eigenproblems_in_device_arrays
  expect_team
  expect_report '.routines.scalift_hegvx.methods == {"two stages refined": 8}'
}

host_wide_ranges_do_not_blind_the_check() {
  use_mock_gpu
  SCALIFT_EIGENSOLVER=vendor SCALIFT_VERIFY=auto ranks 2 test-scenarios a_spoilt_element_is_caught_beside_large_rows
}

# The limit is 4 n^2 elements.
both_wide_ranges_without_room_are_forwarded() {
  export SCALIFT_EIGENSOLVER=two-stage SCALIFT_MEMORY=$((4 * 8 * 1000 * 1000))
  bench 2 --once --routine pdsyevd --n 1000 --matrix padded
  expect_report '.routines.pdsyevd.methods == {"two stages": 1}'
  bench 2 --once --routine pdsyevd --n 1000 --matrix graded
  expect_report '.routines.pdsyevd.forwarded.no_memory == 1'
}
