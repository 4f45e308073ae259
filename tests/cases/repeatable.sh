# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# A result that is not unique never follows the clock.

# The CPU seems to be far quicker than its forecast, and the GPU takes a second to start.
host_spectra_repeat_whatever_the_clock_says() {
  use_mock_gpu
  SCALIFT_OFFLOAD=auto MOCK_CPU_SPEED=1000 MOCK_START_GATE=1 REPEATED_ORDER=130 \
    ranks 2 test-scenarios a_hundred_calls_give_the_bits_of_the_first
  expect_report '[.routines.pdsyevd, .routines.pdgesvd | .methods] == [{"one stage": 100}, {"Gram on one stage": 100}]'
}

cuda_spectra_repeat_on_a_busy_gpu() {
  mkdir other
  (cd other && until [[ -e ../ended ]]; do TMPDIR=$PWD bench 1 --routine pdgemm --n 8192 --repeat 3 >/dev/null; done) &
  for solver in vendor one-stage two-stage; do
    SCALIFT_OFFLOAD=auto SCALIFT_EIGENSOLVER=$solver REPEATED_ORDER=600 ranks 4 test-scenarios a_hundred_calls_give_the_bits_of_the_first
  done
  touch ended && wait $!
}

host_a_spectrum_that_cannot_gain_never_starts_the_gpu() {
  use_mock_gpu
  SCALIFT_OFFLOAD=auto MOCK_START_LOG=started bench 1 --routine pdsyevd --n 120 --repeat 20
  expect_report '.routines.pdsyevd.forwarded.cpu_faster == 21'
  [[ ! -e started ]]
}

host_a_failed_set_up_does_not_pause_spectra() {
  use_mock_gpu
  ranks 1 test-scenarios a_pause_does_not_hold_up_an_eigenproblem
}

# Two stages would fit at once, and give other signs.
host_an_eigenproblem_takes_its_turn_for_memory() {
  use_mock_gpu
  export MOCK_NO_COOPERATION=1 MOCK_MEMORY=free MOCK_HEEV_LOG=asked
  echo 6000000 >free
  ranks 1 scalift-bench --once --routine pdsyevr --options VI --lowest 10 --n 500 &
  until [[ -s asked ]]; do
    kill -0 $! || fail "the job has ended"
    sleep 0.05
  done
  sleep 0.5
  flock free sh -c 'echo 100000000 >free'
  wait $!
  expect_report '.routines.pdsyevr.methods == {vendor: 1}'
}

host_an_eigenproblem_waits_in_vain_only_once() { # full
  use_mock_gpu
  echo 6000000 >free
  MOCK_NO_COOPERATION=1 MOCK_MEMORY=free bench 1 --routine pdsyevr --options VI --lowest 10 --n 500 --repeat 100
  expect_report '.routines.pdsyevr.methods == {"two stages": 101}'
}
