# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# Sums, transposes and copies between grids.

movers=geadd,tradd,tran,tranu,tranc,gemr2d,trmr2d

host_copies_between_grids() {
  ranks 6 test-scenarios copies_go_between_any_two_grids
  SCALIFT_TILE=4 two_nodes 4 2 test-scenarios copies_go_between_any_two_grids
}

host_a_copy_beyond_two_gigabytes() { SCALIFT_OFFLOAD=auto ranks 2 test-scenarios a_copy_passes_two_gigabytes; } # full

# Large enough for the ranks of a node to pass their pieces through shared memory.
host_moves_through_rings() {
  export SCALIFT_TILE=4
  local sweep=(scalift-tester --quiet --routine "$movers" --m 310 --n 200 --nb 7 --offset 2 --type 's,z')
  ranks 4 "${sweep[@]}"
  two_nodes 2 2 "${sweep[@]}"
}

host_overlapping_sums() { ranks 4 test-scenarios a_matrix_may_be_added_to_itself_but_not_to_its_transpose; }

host_host_arrays_never_start_the_gpu() {
  use_mock_gpu
  MOCK_OPEN_LOG=opened tester 4 --routine $movers --n 700 --nb 1,70 --type d,c --options C,UT,LU
  expect_report '.routines.pdtran | .bytes_placed == 0 and .bytes_received > 0'
  [[ ! -e opened ]]
}

host_auto_forwards_the_moves_that_it_would_not_win() {
  export SCALIFT_OFFLOAD=auto
  bench 2 --routine pdtran,pdgeadd,pdgemr2d --n 1000 --nb 1,64 --grid 2x1
  expect_report '[.routines.pdtran, .routines.pdgeadd, .routines.pdgemr2d | .served == 2 and .forwarded.cpu_faster == 2] | all'
  bench 2 --routine pdgeadd --n 1000 --grid 1x2
  expect_report '.routines.pdgeadd.forwarded == {cpu_faster: 2}'
}

cuda_device_arrays_stay_on_the_devices() {
  tester 1 --device --routine $movers --n 1500 --nb 64 --type d,c
  expect_report '[.routines[] | .bytes_placed + .bytes_returned] | add == 0'
  as_team 4 64
  tester 4 --device --routine $movers --m 700 --n 450 --offset 3 --type s,z
  expect_report '.max_team == 4 and ([.routines[] | .bytes_placed + .bytes_returned] | add == 0)'
}

host_thin_and_slow_moves() {
  use_mock_gpu
  ranks 1 test-scenarios a_thin_transpose_is_not_cut_fine
  tester 2 --routine tran --type d --m 1,3 --n 70000 --nb 64 --grid 1x2,2x1
  SCALIFT_OFFLOAD=auto ranks 2 test-scenarios moves_that_turn_out_slow_are_given_up
}
