# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# Hermitian eigenproblems.

eigensolvers=syev,heev,syevd,heevd,syevx,heevx,syevr,heevr,sygvx,hegvx

both_hard_spectra() {
  local kinds=clustered,graded,banded,low-rank,zero,tiny,huge,padded
  tester 4 --routine syevd,heevd,syevx,heevx --n 46,128 --nb 70 --matrix $kinds --options VL,VVU,NIL
  tester 4 --routine sygvx,hegvx --type d,c --n 46 --matrix $kinds --options 1VAL,2VIU,3VVL
  tester 4 --routine syevd --type s --n "$(by_backend 700 2048)" --nb 64 --matrix low-rank --options VL
}

both_tiny_eigenproblems() {
  tester 4 --routine $eigensolvers --type d,c --n 0,1,2,10 --nb 32 --options VU,NL,VAL,VIU,NVL,1VIL,3NAU
  tester 16 --routine sygvx --type d --n 39 --nb 10 --options 1VAL
}

both_an_indefinite_b() { tester 4 --routine sygvx,hegvx --n 40 --flaw 1,17,40 --options 1VAL,2NIU; }

both_eigensolvers_meet_nan_and_infinity() { ranks 4 test-scenarios eigensolvers_report_what_is_not_finite; }

both_an_eigenproblem_is_one_round_trip() {
  as_team 4 512
  tester 4 --routine sygvx --type d --n 600 --nb 4 --options 1VIU
  # Two triangles in. One triangle and 250 vectors out. Chunks stick out of a triangle by a little.
  expect_report '.max_team == 1 and (.routines.pdsygvx | .bytes_placed / 8 / 600 / 600 < 2.01)'
  tester 4 --routine syevx --type d --n 600 --options VIL
  expect_report '.routines.pdsyevx.bytes_returned == 8 * 600 * 250'
}

# The reference reads the imaginary part of a diagonal, so these are real.
both_an_eigenproblem_that_does_not_fit_is_forwarded() {
  SCALIFT_MEMORY=1M ranks 4 scalift-tester --routine syevd,sygvx --type d --n 300 --options VL,1NAU --expect forwarded
  expect_report '[.routines.pdsyevd, .routines.pdsygvx | .forwarded.no_memory] == [1, 1]'
}

host_a_failed_eigensolver_is_forwarded_with_its_input() {
  use_mock_gpu
  SCALIFT_EIGENSOLVER=vendor MOCK_DIVERGES=1 ranks 4 scalift-tester --routine syevd,sygvx --type d --options VL,1VAU --expect forwarded
  expect_report '.details.backend_failed == "eigensolver: it did not converge"'
}

host_values_that_are_nan_stop_refinement_and_the_svd() {
  use_mock_gpu
  export SCALIFT_EIGENSOLVER=vendor MOCK_GIVES_NAN=1
  ranks 2 scalift-tester --routine syevd --type d --options VL --matrix graded --expect forwarded
  expect_report '.details.backend_failed == "eigensolver: it gave a value that is not finite"'
  ranks 2 scalift-tester --quiet --routine gesvd --type d --options VV
  expect_report '.routines.pdgesvd | .served > 0 and .methods == {vendor: .served}'
}

host_eigenpairs_are_put_in_order() {
  use_mock_gpu
  SCALIFT_EIGENSOLVER=vendor MOCK_DISORDERS=1 ranks 4 scalift-tester --quiet --routine syevx --type d
}
