# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# The one-stage eigensolver. two_stage.sh tests each stage alone.

expect_one_stage() {
  for routine; do
    expect_report ".routines.$routine | (.methods | keys | all(startswith(\"one stage\"))) and .stage_seconds.to_tridiagonal > 0"
  done
}

both_one_stage_behind_every_driver() {
  export SCALIFT_EIGENSOLVER=one-stage SCALIFT_TEST_STREAM_SEED=1
  tester 4 --routine "$eigensolvers" --random 6 --n 90
  tester 4 --routine "$eigensolvers" --n 40 --nb 8 --options VL,VAL,1VAL
  expect_one_stage p{{s,d}sy,{c,z}he}{ev,evd,evx,evr,gvx}
  tester 4 --routine "$eigensolvers" --type d,c --n 0,1,2,33 --nb 32 --options VU,NL,VIU,VVL,1VIL,3NAU
  ranks 4 test-scenarios eigensolvers_report_what_is_not_finite
  elpa_tester 4 --n 80 --nev 30 --type s,z --language C
  expect_one_stage elpa_eigenvectors elpa_generalized_eigenvectors
}

# The host's chip holds the order 321, so these have two panels, and two launches on the chip.
both_one_stage_starts_in_panels() {
  SCALIFT_EIGENSOLVER=one-stage SCALIFT_TEST_STREAM_SEED=2 tester 2 --routine syevx,heevx --type s,z --n 360 --nb 64 --options VIU
  expect_one_stage pssyevx pzheevx
}

both_one_stage_meets_hard_spectra() {
  SCALIFT_EIGENSOLVER=one-stage SCALIFT_VERIFY=never \
    tester 2 --routine syevd,heevx --type s,d,z --n 100 --options VL,VVU --matrix clustered,graded,banded,low-rank,zero,tiny,huge
  expect_one_stage pdsyevd pzheevx
}

both_one_stage_takes_device_arrays() {
  [[ $backend == cuda ]] || use_mock_gpu
  SCALIFT_EIGENSOLVER=one-stage ranks 4 test-scenarios the_api_takes_device_arrays
  expect_one_stage scalift_heev scalift_hegvx
}

both_one_stage_forms_only_the_wanted_vectors() {
  export SCALIFT_EIGENSOLVER=one-stage
  for lowest in 30 300; do
    bench 2 --once --routine pdsyevr --options VI --n 300 --lowest $lowest
    expect_one_stage pdsyevr
    jq .peak_bytes report.json >peak$lowest
  done
  (($(<peak30) < $(<peak300))) || fail "a tenth of the vectors took as much memory as all"
  bench 2 --once --routine pdsyevr --options NA --n 300
  expect_report '.routines.pdsyevr.stage_seconds | .divide_and_conquer > 0 and .back_to_dense == 0'
}

host_a_gpu_that_cannot_run_one_stage_gets_another_method() {
  use_mock_gpu
  SCALIFT_EIGENSOLVER=one-stage MOCK_NO_COOPERATION=1 ranks 2 scalift-tester --quiet --routine syevd --type d --n 50 --options VL
  expect_report '.routines.pdsyevd.methods == {vendor: 1}'
}

host_faults_in_one_stage() {
  use_mock_gpu
  SCALIFT_EIGENSOLVER=one-stage ranks 1 test-scenarios faults_in_sygvx
  expect_one_stage scalift_hegvx
}

both_netlib_in_one_stage() { # full
  export SCALIFT_EIGENSOLVER=one-stage
  # shellcheck disable=SC2034  # netlib.sh reads it
  netlib_verify=never
  netlib_eigensolvers s d c z
  expect_one_stage pzheevr
}

# These orders have every number of rows on an H100's chip, and panels before them.
cuda_one_stage_at_length() {
  for n in 257 258 1537 2305 2500; do
    SCALIFT_EIGENSOLVER=one-stage SCALIFT_VERIFY=never bench 4 --once --routine pssyevd,pdsyevr,pcheevr,pzheevd --n $n
    expect_one_stage pssyevd pdsyevr pcheevr pzheevd
  done
}

# The race check also reports cuBLAS's own her2k.
cuda_one_stage_under_compute_sanitizer() {
  command -v compute-sanitizer || skip "there is no compute-sanitizer"
  for tool in 'racecheck --kernel-name-exclude kns=xmma_her2k' synccheck memcheck; do
    # shellcheck disable=SC2086  # the tool comes with its flags
    ranks 1 compute-sanitizer --tool $tool --error-exitcode 1 test-private-loader "$build/lib/libtest-stages.so" reduction | tee output
    expect_lines 1 '^0 failures on cuda$' output
  done
}
