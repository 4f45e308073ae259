# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# The shims for ELPA, beside ELPA itself.

elpa_rows=(elpa_{,generalized_}eigen{values,vectors} elpa_{cholesky,invert_triangular,hermitian_multiply})

need_elpa() {
  [[ $(LD_PRELOAD=libelpa.so.19 env 2>&1 >/dev/null) == '' ]] || lacking "ELPA is not installed"
}

# elpa_tester N FLAG...
elpa_tester() {
  need_elpa
  ranks "$1" scalift-elpa-tester "${@:2}"
}

both_elpa_in_all_types() {
  elpa_tester 4 --nev 0,1,11,37 --nb 5,16
  expect_served "${elpa_rows[@]}"
}

both_elpa_on_all_grids() {
  elpa_tester 6 --grid 2x3,3x2,1x1,1x4,6x1 --order R,C,P --communicators P,R --type z --language C --nb 4
  expect_served "${elpa_rows[@]}"
}

both_elpa_beside_its_two_stages_and_in_tiny_sizes() {
  elpa_tester 4 --solver 2 --n 1,2,9,70 --nev 70 --nb 8 --type d,z --language F
  expect_served "${elpa_rows[@]}"
}

both_elpa_on_a_team() {
  export SCALIFT_VIRTUAL_GPUS=4 SCALIFT_TILE=8 SCALIFT_TEST_STREAM_SEED=1 SCALIFT_VERIFY=always
  SCALIFT_EIGENSOLVER=two-stage elpa_tester 4 --n 80 --nev 30 --type s,z --language C
  expect_served "${elpa_rows[@]}"
  expect_report '.max_team == 4 and ([.routines[] | select(.served > 0) | .verified == .served] | all)'
}

elpa_skew_rows=(elpa_skew_eigen{values,vectors})

# The tester's four kinds of matrices include one that is refined.
both_elpa_skew_symmetric() {
  elpa_tester 4 --check skew --type s,d --n 1,37 --nev 0,11,37 --spare-columns 2
  expect_served "${elpa_skew_rows[@]}"
  expect_report '.routines.elpa_skew_eigenvectors | .verified == .served and (.methods | has("one stage") and has("one stage refined"))'
}

both_elpa_skew_symmetric_on_a_team() {
  as_team 4 8
  SCALIFT_VERIFY=always SCALIFT_EIGENSOLVER=two-stage elpa_tester 4 --check skew --n 70 --nev 30 --type d --language C --solver 2
  expect_served "${elpa_skew_rows[@]}"
  expect_team
  # With all vectors, the parts set the peak of the memory.
  as_team 1 8
  SCALIFT_EIGENSOLVER=two-stage elpa_tester 1 --check skew --n 200 --nev 200 --type d --language C --solver 2
  expect_served "${elpa_skew_rows[@]}"
}

both_elpa_skew_symmetric_on_all_grids_and_solvers() { # full
  elpa_tester 6 --check skew --grid 2x3,3x2,1x1,6x1 --order R,P --type d --nb 4 --nev 5,37 --solver 1,2 --spare-columns 0,3
  expect_served "${elpa_skew_rows[@]}"
  local sizes=(--check skew --solver 2 --n "2,3,80,131" --nev "1,30,131" --type "s,d" --language C)
  SCALIFT_EIGENSOLVER=one-stage elpa_tester 2 "${sizes[@]}"
  expect_report '.routines.elpa_skew_eigenvectors | .served == .calls and (.methods | has("one stage") and has("one stage refined"))'
  for size in 1 2 6; do
    as_team $size 8
    SCALIFT_VERIFY=always SCALIFT_EIGENSOLVER=two-stage elpa_tester $size "${sizes[@]}"
    expect_served "${elpa_skew_rows[@]}"
    expect_team
  done
}

host_elpa_skew_symmetric_is_checked_by_default() {
  use_mock_gpu
  unset SCALIFT_VERIFY
  SCALIFT_EIGENSOLVER=vendor elpa_tester 2 --check spoilt --type d --language C
  expect_report '.routines.elpa_skew_eigenvalues | .served == 1 and .forwarded == {verify_failed: 1}'
}

both_elpa_gets_its_errors() { elpa_tester 4 --check errors,blacs --type d; }

host_elpa_keeps_some_calls() {
  for check in band:band gpus:GPUs tuning:tuning; do
    elpa_tester 4 --check "${check%:*}" --type d
    expect_report ".details.elpa_setting | test(\"${check#*:}\")"
  done
}

host_elpa_takes_what_is_declined() {
  SCALIFT_OFFLOAD=auto elpa_tester 4 --type d,z --nb 4 --n 16 --expect forwarded
  expect_report '.routines.elpa_generalized_eigenvectors | .forwarded.small == .calls'
  # Those inside the generalized problems are not counted.
  expect_report '.routines.elpa_cholesky.calls == 4'
  SCALIFT_MEMORY=1K elpa_tester 4 --type d --check standard,generalized,skew --expect forwarded
  expect_report '.routines | .elpa_eigenvectors.forwarded == {no_memory: 2} and
    all(.elpa_skew_eigenvectors, .elpa_skew_eigenvalues; .forwarded == {no_memory: 4})'
}

host_elpa_counts_in_the_share_of_a_gpu() {
  SCALIFT_OFFLOAD=never elpa_tester 2 --check standard --type d --language C --n 700 --nev 50 --expect forwarded
  expect_report '.routines.elpa_eigenvectors | .missed_seconds > .missed_forecast and .missed_forecast > 0'
}

# link_elpa_program FLAG...
link_elpa_program() {
  if ! command -v mpifort || ! pkg-config --exists elpa; then lacking "there is no Fortran, or no ELPA to build with"; fi
  mpifort -I"$(pkg-config --variable includedir elpa)/elpa/modules" "$source/tests/elpa/program.f90" "$@"
}

expect_elpa_program_served() {
  ranks 2 "$@" ./a.out
  expect_served elpa_hermitian_multiply "${elpa_skew_rows[@]}"
  expect_report '.routines | (.elpa_eigenvectors | .served == 2 and .forwarded == {elpa_setting: 2}) and has("elpa_init") == false'
  SCALIFT_OFFLOAD=never ranks 2 "$@" ./a.out
  expect_report '.routines.elpa_hermitian_multiply.forwarded == {never: 1}'
}

host_elpa_from_fortran_preloaded_and_relinked() {
  link_elpa_program -lelpa
  expect_elpa_program_served scalift-run
  link_elpa_program -Wl,--no-as-needed,-rpath,"$build/lib" "$build/lib/libscalift_elpa.so" -lelpa
  expect_elpa_program_served
}

host_static_elpa() {
  link_elpa_program -lelpa
  scalift-rename "$(pkg-config --variable libdir elpa)/libelpa.a" 'my elpa.a'
  link_elpa_program -Wl,--as-needed,-rpath,"$build/lib" 'my elpa.ld' -lscalapack-openmpi -llapack -lblas
  expect_elpa_program_served
}

# expect_elpa_left_alone WORDS ARCHIVE FLAG...
expect_elpa_left_alone() {
  mpifort -shared -o libelpa.so.19 -Wl,--whole-archive "${@:2}" -Wl,--no-whole-archive -lscalapack-openmpi -llapack -lblas
  LD_LIBRARY_PATH=$PWD ranks 2 scalift-run ./a.out
  expect_report "(.routines | map_values(.forwarded)) == {elpa_init: {unknown_elpa: 1}} and (.details.unknown_elpa | test(\"$1\"))"
}

host_an_unknown_elpa_is_left_alone() {
  link_elpa_program -lelpa
  local archive
  archive=$(pkg-config --variable libdir elpa)/libelpa.a
  nm --defined-only "$archive" 2>/dev/null | sed -n 's/.* T \(.*\)_a_h_a_\(.*\)/\1_a_h_a_\2 \1_other_\2/p' >names
  objcopy --redefine-syms=names "$archive" other.a
  expect_elpa_left_alone 'lacks the names' other.a
  expect_elpa_left_alone Bsymbolic "$archive" -Wl,-Bsymbolic-functions
}

# use_conda_elpa VERSION: with conda-forge's own Open MPI, which has the same ABI as Debian's.
use_conda_elpa() {
  command -v micromamba || lacking "there is no micromamba"
  quietly micromamba create --yes --prefix "$scratch/conda" --channel conda-forge "elpa=$1=mpi_openmpi*"
  export PATH=$scratch/conda/bin:$PATH LD_LIBRARY_PATH=$scratch/conda/lib
  export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
}

host_newest_elpa_of_conda_forge() { # full
  use_conda_elpa '*'
  export OMPI_MCA_btl=self,sm OMP_NUM_THREADS=2
  for library in "$scratch"/conda/lib/libelpa{,_openmp}.so; do
    elpa_tester 4 --library "$library" --compare s,d,c,z --grid 2x2,1x3 --solver 1,2 --communicators P,R --n 50
    expect_served "${elpa_rows[@]}"
    expect_report '.routines | has("elpa_init") == false'
    elpa_tester 4 --library "$library" --check skew --type s,d --compare s,d --grid 2x2,1x3 --solver 1,2 --nev 11,50 --n 50 --spare-columns 0,2
    expect_served "${elpa_skew_rows[@]}"
    elpa_tester 4 --library "$library" --type d --check errors,blacs,band,gpus,tuning
  done
}

host_an_old_elpa_of_conda_forge_is_left_alone() { # full
  use_conda_elpa 2021.11.001
  elpa_tester 4 --library libelpa.so.17 --type d,z --check standard,generalized --expect forwarded
  expect_report '.routines.elpa_generalized_eigenvectors | .forwarded.unknown_elpa == .calls'
}
