# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# QR, LQ, least squares and the SVD.

both_hard_matrices_for_qr_and_the_svd() {
  local kinds=clustered,graded,banded,low-rank,zero,tiny,huge
  tester 4 --routine geqrf,gelqf,geqpf,gesvd --m 46,90 --n 70 --matrix $kinds --options VV,NN
  tester 4 --routine geqpf,gesvd --type d,c --n 70 --matrix half-rank,decaying --options VV
  tester 4 --routine gels --m 46,90 --n 70 --k 3 --matrix zero,tiny,huge
  tester 4 --routine gesvd --type "$(by_backend s s,z)" --n "$(by_backend 200 1027)" --nb 64 --matrix random,low-rank,graded --options VV
}

both_very_tall_and_very_wide() {
  local routines=geqrf,gelqf,geqpf,orgqr,unglq,ormlq,unmqr,gels,gesvd
  for size in 1 4; do
    as_team $size 16
    tester 4 --routine $routines --type d,c --m 3001 --n 1,20 --k 3 --nb 32 --options N,T,LN,RC,VV
    tester 4 --routine $routines --type s,z --m 1,20 --n 3001 --k 3 --nb 32 --options N,T,LN,RC,VV
    expect_team
  done
}

both_orthogonal_contract() {
  ranks 4 test-scenarios least_squares_scales_as_the_reference_does either_library_applies_the_others_reflectors \
    the_svd_reports_what_is_not_finite the_api_reports_a_lack_of_rank
}

both_least_squares_is_one_round_trip() {
  tester 4 --routine gels --type d --m 300 --n 100 --k 20 --options N
  expect_report '.routines.pdgels | .bytes_placed == 8 * 300 * 120 and .bytes_returned == .bytes_placed'
}

both_an_svd_that_does_not_fit_is_forwarded() {
  SCALIFT_MEMORY=1M ranks 4 scalift-tester --routine gesvd --type d --n 200 --options VV --expect forwarded
  expect_report '.routines.pdgesvd.forwarded.no_memory == 1'
}

# The vendor's SVD is the last resort. Its first attempt is the polar method.
host_a_wrong_svd_is_never_returned() {
  use_mock_gpu
  export SCALIFT_EIGENSOLVER=vendor MOCK_DIVERGES=1
  ranks 4 scalift-tester --quiet --routine gesvd --type d --options VV --matrix decaying --expect forwarded
  for part in U VH values; do
    MOCK_SPOILS="$part 1" ranks 4 scalift-tester --quiet --routine gesvd --type d --options VV
    expect_report '.routines.pdgesvd.methods == {vendor: 1}'
    MOCK_SPOILS="$part 2" ranks 4 scalift-tester --quiet --routine gesvd --type d --options VN --expect forwarded
    expect_report '.details.backend_failed == "SVD: its result is wrong"'
  done
  MOCK_SPOILS="values 1" ranks 4 scalift-tester --quiet --routine gesvd --type d --options NN --expect forwarded
}

both_pivots_are_the_references() {
  ranks 1 test-scenarios pivots_are_the_references pivoted_qr_spreads_what_is_not_finite
  as_team 4 8
  SCALIFT_VERIFY=always ranks 4 test-scenarios pivots_are_the_references pivoted_qr_spreads_what_is_not_finite
  expect_team
}

# check_singular_values RANKS EIGENSOLVER STRIDE
check_singular_values() {
  SCALIFT_EIGENSOLVER=$2 SVD_STRIDE=$3 ranks "$1" test-scenarios hard_spectra_keep_the_svd_backward_stable graded_matrices_keep_their_small_singular_values
  expect_report ".routines.pdgesvd | .verified == .served and (.methods | keys | all(contains(\"Gram on ${2/-/ }\")))"
}

both_singular_values_are_accurate() {
  check_singular_values 1 vendor 7
  as_team 2 32
  check_singular_values 2 two-stage 29
  expect_team
}

both_singular_values_are_accurate_at_length() { # full
  SVD_ORDER=400 check_singular_values 1 vendor 1
  check_singular_values 1 one-stage 1
  for size in 4 6; do
    as_team $size 32
    check_singular_values $size two-stage 11
    expect_team
  done
}

both_svds_and_pivoted_qr_on_teams() { # full
  export SCALIFT_EIGENSOLVER=two-stage SCALIFT_VERIFY=always
  for size in 2 4 6; do
    as_team $size 32
    tester $size --routine gesvd,geqpf --random 40 --n 150
    expect_team
  done
}

# What the first leader asks for, which is the most, in units of n^2 elements. A graded matrix takes one more.
host_an_svd_needs_little_memory() {
  export SCALIFT_MEMORY=1K
  for row in one-stage:1:5 two-stage:1:5 two-stage:4:2.5; do
    IFS=: read -r solver gpus most <<<"$row"
    SCALIFT_EIGENSOLVER=$solver SCALIFT_VIRTUAL_GPUS=$gpus ranks 4 test-scenarios print_the_memory_for_an_svd | tee output
    expect_lines 2 '^[dz] [0-9.]+$' output
    awk -v most="$most" '!($2 > 0.5 && $2 <= most) { exit 1 }' output
  done
}
