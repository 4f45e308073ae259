# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# A rank's own LAPACK. Most of these run without mpirun, where any call of MPI ends the program.

lapack_testers=${LAPACK_TESTERS:-$(compgen -G '/usr/lib/*/lapack' || true)}

# lapack_scenario SCENARIO [TYPES]: the BLAS keeps its calls, so a forwarded call has the library's own bits.
lapack_scenario() {
  rm -f report.json
  LD_PRELOAD="$sanitizer $build/lib/libscalift_lapack.so ${also_preloaded:-}" test-lapack "$@"
}

# expect_lapack_served TYPE ROUTINE...: each has its real name. None is forwarded for a failure.
expect_lapack_served() {
  expect_report ".backend == \"$backend\""
  for routine in "${@:2}"; do
    [[ $1 == [sd] ]] || routine=$(sed 's/^sy/he/; s/^or/un/' <<<"$routine")
    expect_report ".routines.$1$routine | .served > 10 and (.forwarded | keys) - [\"small\", \"query\", \"invalid\", \"positive_info\", \"unsuited\"] == []"
  done
}

# run_lapack_tester PROGRAM PASSES: on netlib's own LAPACK and BLAS, since with OpenBLAS some fail without Scalift.
# A GPU is spared the testers' own products, which are most of their calls.
run_lapack_tester() {
  rm -f report.json
  local launcher=(scalift-run --lapack)
  [[ $backend == host ]] || launcher=(env LD_PRELOAD="$build/lib/libscalift_lapack.so")
  LD_LIBRARY_PATH=$lapack_testers:$blas_testers${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "${launcher[@]}" "$lapack_testers/$1" >output
  expect_lines "$2" 'passed the threshold' output
  expect_lines 0 'failed|\*\*\*' output
}

# tester_input FILE: with `is_sample`, the file's first block size alone, and the orders up to 16 of the SVD's.
# A GPU gets two orders, since each tiny call waits for the GPU's other users.
tester_input() {
  local script=
  [[ ! -v is_sample ]] || script='s/^[35] +(Number of (values of NB|parameter values))/1 \1/; s/^19 /15 /; s/ 50( +Values of [MN])/ 17\1/'
  [[ $backend == host ]] || script+='; s/^[0-9]+ +(Number of values of [MN] *$)/2 \1/; s/^[0-9 ]+(Values of [MN]\b)/3 18 \1/'
  sed -E "$script" "$lapack_testers/$1"
}

# run_lapack_testers TYPE...
run_lapack_testers() {
  [[ -x $lapack_testers/xlintstd ]] || lacking "netlib's LAPACK testers are not installed"
  local rounds=5 generalized_rounds=3
  [[ ! -v is_sample ]] || rounds=1 generalized_rounds=1
  for type; do
    tester_input "${type}test.in" | sed -nE '1,16p; /^.(GE|PO|TR|QR|QP|LS) /p' | run_lapack_tester "xlintst$type" 8
    expect_lapack_served "$type" getrf getrs gesv getri potrf potrs posv potri trtri geqrf geqp3 orgqr gels
    tester_input sep.in | run_lapack_tester "xeigtst$type" $((2 * rounds))
    expect_lapack_served "$type" syev syevd syevx syevr
    tester_input "${type}sg.in" | run_lapack_tester "xeigtst$type" $generalized_rounds
    expect_lapack_served "$type" sygv sygvd sygvx sygst
    tester_input svd.in | run_lapack_tester "xeigtst$type" $((2 * rounds))
    expect_lapack_served "$type" gesvd gesdd
  done
}

host_lapack_testers_in_a_sample() { is_sample=1 run_lapack_testers z; }

both_lapack_testers_in_samples_of_all_types() { # full
  is_sample=1 run_lapack_testers s d c z
}

host_lapack_testers_in_real_types() { # full
  run_lapack_testers s d
}

host_lapack_testers_in_complex_types() { # full
  run_lapack_testers c z
}

host_lapack_testers_in_two_stages_and_tiles_and_verified() { # full
  SCALIFT_EIGENSOLVER=two-stage SCALIFT_TILE=4 SCALIFT_TEST_STREAM_SEED=1 SCALIFT_VERIFY=always is_sample=1 run_lapack_testers d c
}

both_lapack_results_are_right() {
  lapack_scenario results
  expect_served {s,d}{sy{ev,gv}{,d,x},syevr,sygst,orgqr} {c,z}{he{ev,gv}{,d,x},heevr,hegst,ungqr}
  expect_report '.routines | length == 92 and all(.[]; .served == .calls)'
  lapack_scenario room
  SCALIFT_EIGENSOLVER=two-stage SCALIFT_TILE=8 SCALIFT_TEST_STREAM_SEED=1 SCALIFT_VERIFY=always lapack_scenario results sz
  expect_report '.routines | .zhegvx.methods["two stages"] > 0 and all(.[]; .verified > 0)'
}

both_lapack_calls_that_break_down_are_the_librarys() {
  lapack_scenario breakdowns
  for routine in zhegv{,d,x} dgetrf dgesv dpotrf dposv sgetri cpotri ztrtri dsyevd zgesdd; do
    expect_report ".routines.$routine.forwarded.positive_info > 0"
  done
  # These factorizations go in blocks, and have written some when they break down.
  SCALIFT_MEMORY=24K lapack_scenario breakdowns z 2>errors || fail "$(<errors)"
  expect_report '.routines | .zgesv.forwarded.positive_info > 0 and .zposv.forwarded.positive_info > 0 and .zhegvd.forwarded.no_memory > 0'
}

host_lapack_calls_that_are_invalid_are_the_librarys() {
  lapack_scenario invalid
  lapack_scenario workspaces
  expect_report '.routines.zheevd.forwarded | .query > 0 and .invalid > 0'
}

both_lapack_keeps_the_digits_of_small_values() {
  lapack_scenario digits 2>errors
  expect_report '.routines | (.dsyevd.methods | keys | all(endswith("refined"))) and .dsyevr.forwarded.unsuited > 0 and .zgesvd.forwarded.unsuited > 0'
  expect_lines 0 . errors
}

host_lapack_faults_leave_the_inputs_intact() {
  use_mock_gpu
  lapack_scenario faults dc 2>errors || fail "$(<errors)"
  expect_report '.routines | length == 46 and all(.[]; .forwarded.backend_failed > 0)'
  expect_lines 1 '^scalift: dsyev runs on the CPU on rank 0, so its last bits may differ' errors
  lapack_scenario late-fault 2>errors || fail "$(<errors)"
  expect_report '.routines.zhegvd | .served == 1 and .forwarded == {backend_failed: 1}'
  lapack_scenario set-up-faults 2>errors || fail "$(<errors)"
  expect_report '.routines.zhegvd | .served >= 2 and .methods == {"one stage": .served} and (.forwarded | keys) == ["no_memory"]'
}

both_lapack_from_threads_and_with_traps() {
  lapack_scenario threads
  expect_report '.routines | [.zhegvx, .zheevd, .zgesdd, .zheevr] | all(.served == 20)'
  lapack_scenario arithmetic
  expect_report '.routines.dsyev | .served == 1 and .forwarded == {floating_point: 1}'
}

both_lapack_goes_through_the_server() {
  use_real_or_mock_gpu
  expect_failure lapack_scenario server s
  expect_lines 1 'expected .*libscalift_cuda' output
  as_one_of_two_ranks
  lapack_scenario server z
  expect_report '.routines | length == 23 and all(.[]; .served == .calls)'
  lapack_scenario breakdowns d
  lapack_scenario digits d
  await_end_of_servers
}

host_lapack_calls_are_routed_by_their_orders() {
  use_mock_gpu
  export SCALIFT_OFFLOAD=auto MOCK_OPEN_LOG=opened
  lapack_scenario too-small
  [[ ! -e opened ]] || fail "this call has started the GPU"
  MOCK_DELAY=0.01 lapack_scenario orders
  expect_report '.routines.zheevd | .served == 3 and .forwarded == {small: 3}'
  MOCK_RATE=0.5e12 lapack_scenario large
  expect_report '.routines.zhegvx.forwarded == {cpu_faster: 1, query: 1}'
}

host_lapack_page_has_the_thresholds() {
  grep -oE '\{ *[0-9]+(, +[0-9]+){3}\}' "$source/compat/lapack/thresholds.h" | tr -cs '0-9\n' ' ' >in_code
  grep -oE '(\| [0-9]+ ){4}\|$' "$source/docs/lapack.md" | tr -cs '0-9\n' ' ' >in_page
  expect_lines 13 . in_code
  diff in_code in_page
}

host_lapack_report_advises_without_a_gpu() {
  export CUDA_VISIBLE_DEVICES='' SCALIFT_BACKEND=auto SCALIFT_OFFLOAD=never
  scalift-run --lapack test-lapack large
  # The calls of LAPACK and the BLAS inside it have no rows.
  expect_report '.routines | keys == ["zhegvx"] and (.zhegvx | .calls == 2 and .queries == 1 and .missed_seconds == .forwarded_seconds and .missed_forecast > 0 and .forecast_bytes > 0)'
  local alone
  alone=$(jq .routines.zhegvx.missed_forecast report.json)
  OMPI_COMM_WORLD_LOCAL_SIZE=2 SCALIFT_OFFLOAD=auto scalift-run --lapack test-lapack large
  expect_report ".routines.zhegvx | .forwarded.no_gpu == 1 and .missed_forecast > 1.5 * $alone"
  scalift-run --lapack test-lapack too-small
  expect_report '.routines | keys == ["ssygvd"] and (.ssygvd | .forwarded == {small: 1, query: 1} and .forwarded_seconds > 0 and .missed_seconds == 0)'
}

host_lapack_that_is_forwarded_has_its_products_served() {
  [[ -e $lapack_testers/liblapack.so.3 ]] || lacking "netlib's LAPACK is not installed"
  use_mock_gpu
  LD_LIBRARY_PATH=$lapack_testers:$LD_LIBRARY_PATH SCALIFT_OFFLOAD=auto MOCK_DELAY=0.1 scalift-run --lapack test-lapack too-small
  expect_report '.routines | .ssygvd.forwarded.small == 1 and .strsm.served == 1 and all(del(.ssygvd)[]; .served == .calls)'
  expect_report '.run_seconds + 0.02 >= ([.routines[] | .seconds + .forwarded_seconds] | add)'
}

host_lapack_is_reached_through_lapacke() {
  also_preloaded=$(compgen -G '/usr/lib/*/liblapacke.so.3') || lacking "LAPACKE is not installed"
  lapack_scenario lapacke
  expect_served dsyevd dgesv
}

host_lapack_with_wide_integers_keeps_its_calls() {
  also_preloaded=$(compgen -G '/usr/lib/*/lapack64/liblapack64.so.3') || lacking "there is no LAPACK with 8-byte integers"
  lapack_scenario wide
  expect_report '.routines.dgetrf.forwarded == {ilp64: 1}'
}

# The host back end then loads a LAPACK of its own, which the shims must find behind them.
host_lapack_shims_bear_a_program_without_lapack() {
  cat >solve.c <<'TEXT'
#include <scalift.h>
int main(void) {
  MPI_Init(0, 0);
  double x = 9;
  int info = -1;
  scalift_potrf('L', scalift_typed_matrix(scalift_local_grid(), SCALIFT_DOUBLE, &x, (int[]){1, 0, 1, 1, 1, 1, 0, 0, 1}), &info);
  MPI_Finalize();
  return info != 0 || x != 3;
}
TEXT
  mpicc solve.c -I"$source/include" -L"$build/lib" -lscalift -Wl,-rpath,"$build/lib"
  ranks 1 scalift-run --lapack ./a.out
}

host_lapack_is_preloaded_only_when_asked() {
  scalift-run --blas printenv LD_PRELOAD >plain
  scalift-run --lapack --blas printenv LD_PRELOAD | tr : '\n' >asked
  expect_lines 0 libscalift_lapack plain
  expect_lines 2 'libscalift_(lapack|blas)' asked
  expect_failure scalift-run --lapack=no true
  expect_lines 1 '--lapack takes no value' output
  nm -D --defined-only "$build/lib/libscalift_lapack.so" | cut -d' ' -f3 | sort >exported
  printf '%s\n' {{s,d}sy,{c,z}he}{ev,evd,evx,evr,gv,gvd,gvx,gst}_ {s,d,c,z}{{ge,po}{trf,trs,sv,tri},trtri,geqrf,geqp3,gels,gesvd,gesdd}_ \
    {{s,d}or,{c,z}un}gqr_ "${of_the_c_library[@]}" | sort | diff - exported
}

host_check_names_a_programs_own_lapack_calls() {
  cc "$source/tests/package/own_calls.c" -llapack -lblas
  scalift-check ./a.out >output
  expect_lines 1 '^LAPACK +Shared.* calls \?potrf, so it gains by --lapack' output
  expect_lines 1 '^Ready: .*scalift-run --lapack ./a.out$' output
  echo 'int LAPACKE_zheevd(void); int main(void) { return LAPACKE_zheevd(); }' | cc -x c - -l:liblapacke.so.3
  scalift-check ./a.out >output
  expect_lines 1 '^LAPACK +Shared.* calls \?heevd, so' output
  # Only its ScaLAPACK calls LAPACK.
  scalift-check test-plain >output
  expect_lines 1 '^LAPACK +Shared.*calls none' output
  expect_lines 0 'Ready.*--lapack' output
}

both_lapack_benchmark_runs() {
  ranks 2 scalift-run --lapack scalift-bench --lapack --part thresholds,together,alone --types z --n 40 --repeat 1 >output
  expect_lines 27 '^[dz][a-z3]+ .* yes +equal' output
  expect_served zheevd dsyevd pdsyevd
  SCALIFT_OFFLOAD=auto ranks 1 scalift-run --lapack scalift-bench --lapack --part small >output
  expect_lines 3 'ns extra$' output
}
