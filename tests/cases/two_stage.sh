# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# Scalift's own eigensolver.

check_stages() {
  SCALIFT_TEST_STREAM_SEED=1 ranks 1 test-private-loader "$build/lib/libtest-stages.so" "$1" >output || fail "$(grep -v ' ok ' output)"
  expect_lines 1 "^0 failures on $backend$" output
}

both_each_stage_alone() { check_stages 270; }

# Its batches of sweeps are wider than the band.
both_each_stage_alone_at_length() { # full
  check_stages 600
}

expect_two_stages() {
  for routine; do expect_report ".routines.$routine.stage_seconds | length == 5 and .to_band > 0"; done
}

both_two_stages_behind_every_driver() {
  export SCALIFT_EIGENSOLVER=two-stage SCALIFT_TEST_STREAM_SEED=1
  tester 4 --routine "$eigensolvers" --random 6 --n 90
  tester 4 --routine "$eigensolvers" --n 40 --nb 8 --options VL,VAL,1VAL
  expect_two_stages p{{s,d}sy,{c,z}he}{ev,evd,evx,evr,gvx}
  tester 4 --routine "$eigensolvers" --type d,c --n 0,1,2,33 --nb 32 --options VU,NL,VIU,VVL,1VIL,3NAU
  ranks 4 test-scenarios eigensolvers_report_what_is_not_finite
}

# Orders that leave leaders without rows, with fewer rows than the band, and with several tiles.
check_two_stages_on_teams() {
  export SCALIFT_EIGENSOLVER=two-stage
  for size; do
    as_team "$size" 32
    tester "$size" --routine syevd,heevx,sygvx,hegvx --type s,z --n 1,70,200 --options VL,NVU,VIU,1VAL,3VVU
    expect_report ".max_team == $size and (.details | has(\"verify_failed\") | not)"
    expect_two_stages pssyevd pzheevx pzhegvx
  done
  ranks 4 test-scenarios eigensolvers_report_what_is_not_finite
}

both_two_stages_on_teams() { check_two_stages_on_teams 3 4; }

both_two_stages_on_teams_of_two_and_six() { # full
  check_two_stages_on_teams 2 6
}

# check_two_stages_over TRANSPORT SIZE [WRAPPER...]
check_two_stages_over() {
  SCALIFT_EIGENSOLVER=two-stage SCALIFT_TRANSPORT=$1 ranks "$2" "${@:3}" \
    scalift-tester --quiet --routine syevd,hegvx --type d,c --n 150 --options VL,1VIU
  expect_report ".transport == \"$1\" and .max_team == $2"
  expect_two_stages pdsyevd pchegvx
}

check_two_stages_on_the_other_transports() {
  use_mock_gpu
  export MOCK_NCCL=works MPICH_GPU_SUPPORT_ENABLED=1
  for size; do
    as_team "$size" 32
    unset SCALIFT_TEST_STREAM_SEED # The mock NCCL sends at once.
    for transport in nccl mpi-device; do check_two_stages_over $transport "$size"; done
  done
}

host_two_stages_on_the_other_transports() { check_two_stages_on_the_other_transports 4; }

host_two_stages_on_the_other_transports_and_teams() { # full
  check_two_stages_on_the_other_transports 2 3 6
}

cuda_two_stages_over_nccl() {
  [[ -f $build/lib/libscalift_nccl.so ]] || skip "this build has no NCCL"
  for size in 2 3 4 6; do
    as_team $size 32
    # shellcheck disable=SC2016  # each rank expands it
    check_two_stages_over nccl $size sh -c 'NCCL_HOSTID=host$OMPI_COMM_WORLD_RANK exec "$@"' sh
  done
}

both_two_stages_meet_hard_spectra() {
  export SCALIFT_EIGENSOLVER=two-stage SCALIFT_VERIFY=never
  for size in 1 4; do
    as_team $size 32
    tester 4 --routine syevd,heevx --type s,d,z --n 100 --options VL,VVU --matrix clustered,graded,banded,low-rank,zero,tiny,huge
    expect_team
    expect_two_stages pdsyevd
  done
}

both_two_stages_keep_small_eigenvalues() { # full
  for size in 1 4; do
    as_team $size 32
    SCALIFT_EIGENSOLVER=two-stage ranks 4 test-scenarios graded_matrices_keep_their_small_eigenvalues
    expect_team
    expect_two_stages pdsyevd
  done
}

both_two_stages_take_device_arrays() {
  [[ $backend == cuda ]] || use_mock_gpu
  export SCALIFT_EIGENSOLVER=two-stage
  as_team 4 8
  ranks 4 test-scenarios the_api_takes_device_arrays
  expect_report '[.routines.scalift_heev, .routines.scalift_hegvx | .bytes_placed + .bytes_returned] == [0, 0]'
  expect_two_stages scalift_heev scalift_hegvx
}

both_two_stages_form_only_the_wanted_vectors() {
  export SCALIFT_EIGENSOLVER=two-stage
  for lowest in 30 300; do
    bench 2 --once --routine pdsyevr --options VI --n 300 --lowest $lowest
    expect_report ".routines.pdsyevr.bytes_returned == 8 * 300 * $lowest"
    jq .peak_bytes report.json >peak$lowest
  done
  (($(<peak30) < $(<peak300))) || fail "a tenth of the vectors took as much memory as all"
}

# Two stages have more flops, so a slow GPU keeps to the vendor for longer. Neither fits here, so both
# are tried, and the message is the second one's.
host_auto_chooses_the_eigensolver_by_forecast() {
  use_mock_gpu
  for row in '30e12:vendor vendor two-stage' '1e12:vendor vendor vendor'; do
    export MOCK_RATE=${row%:*} SCALIFT_MEMORY=1K
    for solver in auto vendor two-stage; do
      SCALIFT_EIGENSOLVER=$solver ranks 4 test-scenarios print_the_memory_for_three_orders >"$solver"
    done
    paste auto vendor two-stage | awk '$2 != $3 { print $1 == $2 ? "two-stage" : $1 == $3 ? "vendor" : "neither" }' >first
    [[ $(xargs <first) == "${row#*:}" ]] || fail "at $MOCK_RATE flops a second, auto began with $(xargs <first)"
  done
}

host_two_stages_take_over_from_the_vendor() {
  use_mock_gpu
  export MOCK_NO_COOPERATION=1
  MOCK_DIVERGES=1 ranks 4 scalift-tester --quiet --routine syevd,sygvx --type d --options VL,1VAU
  expect_two_stages pdsyevd pdsygvx
  # The vendor's workspace is 2 n^2 here, whatever the range.
  local tenth=(--routine syevx --type d --n 1500 --nb 64 --options VIL)
  SCALIFT_MEMORY=50M ranks 4 scalift-tester --quiet "${tenth[@]}"
  expect_two_stages pdsyevx
}

# On GPUs this slow, the team of two is the first choice.
host_one_gpu_takes_over_from_two_stages() {
  use_mock_gpu
  as_team 2 32
  MOCK_RATE=1e9 MOCK_FAIL_AT=3 ranks 2 scalift-tester --quiet --routine syevd --type d --n 500 --options VL
  expect_report '.routines.pdsyevd.methods == {"one stage": 1}'
  MOCK_RATE=1e9 ranks 2 scalift-tester --quiet --routine syevd --type d --n 500 --options VL --matrix random,graded
  expect_report '.routines.pdsyevd.methods == {"two stages": 1, "two stages refined": 1} and .max_team == 2'
}

# What the first leader asks for, which is the most, in units of n^2 elements.
host_two_stages_need_little_memory() {
  export SCALIFT_EIGENSOLVER=two-stage SCALIFT_MEMORY=1K
  for row in 1:3.5 4:1.5; do
    SCALIFT_VIRTUAL_GPUS=${row%:*} ranks 4 test-scenarios print_the_memory_for_all_vectors | tee output
    expect_lines 2 '^[dz] [0-9.]+$' output
    awk -v most="${row#*:}" '!($2 > 0.5 && $2 <= most) { exit 1 }' output
  done
}

host_a_dry_run_takes_enough_for_smaller_orders() {
  test-private-loader "$build/lib/libtest-dry-runs.so" | tee output
  expect_lines 1 '^0 failures$' output
}

host_faults_in_two_stages() {
  use_mock_gpu
  as_team 2 32
  SCALIFT_EIGENSOLVER=two-stage ranks 2 test-scenarios faults_in_sygvx
  expect_team
  expect_two_stages scalift_hegvx
}

both_netlib_in_two_stages() { # full
  export SCALIFT_EIGENSOLVER=two-stage
  # shellcheck disable=SC2034  # netlib.sh reads it
  netlib_verify=never
  netlib_eigensolvers s d c z
  expect_two_stages pzheevr
}

# The limits are 4 and 3.25 n^2 elements. cuSOLVER needs 5, and one stage, the first choice at this order, 3.4.
cuda_own_solvers_solve_what_the_vendor_cannot_fit() {
  export SCALIFT_MEMORY=512M
  SCALIFT_EIGENSOLVER=vendor bench 4 --once --routine pdsyevd --n 4096
  expect_report '.routines.pdsyevd.forwarded.no_memory == 1'
  bench 4 --once --routine pdsyevd --n 4096
  expect_one_stage pdsyevd
  SCALIFT_MEMORY=416M bench 4 --once --routine pdsyevd --n 4096
  expect_two_stages pdsyevd
}

# Several blocks of threads follow one another along each strip of vectors.
cuda_two_stages_at_length() {
  SCALIFT_EIGENSOLVER=two-stage SCALIFT_VERIFY=never bench 4 --once --routine pssyevd,pdsyevr,pcheevr,pzheevd --n 4500
  expect_two_stages pssyevd pdsyevr pcheevr pzheevd
}

cuda_two_stages_under_compute_sanitizer() {
  command -v compute-sanitizer || skip "there is no compute-sanitizer"
  # At the larger order, blocks of threads follow one another through the vectors.
  for row in racecheck:150 synccheck:150 memcheck:520; do
    SCALIFT_EIGENSOLVER=two-stage ranks 1 compute-sanitizer --tool "${row%:*}" --error-exitcode 1 \
      scalift-tester --quiet --routine syevd,heevd --type s,z --n "${row#*:}" --options VL
    expect_two_stages pssyevd pzheevd
  done
}

# Each leader gets the chase's reflectors, and on a p x p team a share of the panels. The record of
# divide and conquer adds 9 numbers for each row and each of its 10 levels.
host_traffic_and_memory_in_two_stages() { # full
  for p in 2 3 4; do
    as_team $((p * p)) 32
    unset SCALIFT_TEST_STREAM_SEED
    SCALIFT_EIGENSOLVER=two-stage bench $((p * p)) --once --routine pdsyevd --n 768 --nb 32 >/dev/null
    jq '.routines.pdsyevd.bytes_received / (8 * 768 * 768)' report.json
    expect_report ".max_team == $p * $p and (.routines.pdsyevd.bytes_received / (8 * 768 * 768) - 90 / 768 | . > 0.5 and . < 0.5 + 7 / $p)"
  done
}
