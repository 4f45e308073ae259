# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# Which calls are served, what the settings do, and what the report says.

bench() { ranks "$1" scalift-bench --no-reference --repeat 1 "${@:2}"; }

both_invalid_arguments() {
  ranks 4 test-scenarios each_argument_is_judged_as_by_the_reference one_rank_alone_is_wrong \
    context_minus_one_is_forwarded
  expect_report '.routines.pdgesv.forwarded | .invalid > 0 and .outside_grid == 1'
}

host_least_workspace() { ranks 4 test-scenarios the_least_workspace_is_that_of_the_reference; }

host_inner_calls_are_not_counted() {
  SCALIFT_OFFLOAD=never bench 4 --routine pdgesv --n 200 --nb 8
  expect_report '.routines | keys == ["pdgemm", "pdgesv"] and .pdgemm.calls == 1 and .pdgesv.calls == 2'
}

host_small_calls_never_start_the_gpu() {
  use_mock_gpu
  SCALIFT_OFFLOAD=auto MOCK_START_LOG=started bench 4 --n 100
  expect_report '.backend == "none" and .routines.pdgetrf.forwarded == {small: 2}'
  [[ ! -e started ]]
}

host_the_gpu_starts_once_it_has_paid() {
  use_mock_gpu
  SCALIFT_OFFLOAD=auto bench 2 --routine pdgemm --n 1000 --repeat 60
  expect_report '.routines.pdgemm | .forwarded.start_not_repaid > 0 and .served >= 2'
}

# By the forecast alone, nine of these calls would repay the start.
host_a_quick_cpu_puts_off_the_start() {
  use_mock_gpu
  SCALIFT_OFFLOAD=auto MOCK_CPU_SPEED=100 MOCK_START_LOG=started bench 2 --routine pdgemm --n 1000 --repeat 10
  expect_report '.routines.pdgemm.served == 0'
  [[ ! -e started ]]
}

host_the_start_is_hidden() {
  use_mock_gpu
  export SCALIFT_OFFLOAD=auto MOCK_START_LOG=started MOCK_OPEN_LOG=opened
  MOCK_START_GATE=gate ranks 2 test-scenarios the_gpu_starts_behind_forwarded_calls
  expect_report '.routines.pdgemm | .forwarded.start_not_repaid == 2 and .served == 1'
  expect_lines 1 . opened
  rm opened
  MOCK_START_GATE=1 ranks 2 test-scenarios a_call_that_repays_the_start_waits_for_it
  expect_lines 1 . opened
}

host_a_job_may_end_or_fork_during_the_start() {
  use_mock_gpu
  export SCALIFT_OFFLOAD=auto MOCK_START_GATE=2 MOCK_OPEN_LOG=$scratch/opened
  aside ranks 2 test-scenarios a_job_ends_during_the_start
  OMPI_MCA_orte_allowed_exit_without_sync=1 aside ranks 1 test-scenarios a_rank_exits_during_the_start
  aside ranks 2 test-scenarios a_job_forks_during_the_start
  await_those_aside
  expect_lines 3 . opened
}

cuda_a_job_may_end_or_fork_during_the_start() {
  export SCALIFT_OFFLOAD=auto
  ranks 2 test-scenarios a_job_ends_during_the_start
  OMPI_MCA_orte_allowed_exit_without_sync=1 ranks 1 test-scenarios a_rank_exits_during_the_start
  ranks 2 test-scenarios a_job_forks_during_the_start
}

host_methods_are_ranked_by_their_forecasts() { test-ranking; }

host_the_forecast_learns() { test-calibration; }

# Only the first rank sees the times, so the others must take its word.
host_a_slow_gpu_is_given_up() {
  use_mock_gpu
  SCALIFT_OFFLOAD=auto MOCK_DELAY=1 bench 3 --routine pdgemm --n 1000 --repeat 100
  expect_report '.routines.pdgemm | .served == 2 and .forwarded.cpu_faster > 0'
}

host_thin_products_stay_on_the_cpu() {
  use_mock_gpu
  SCALIFT_OFFLOAD=auto bench 2 --routine pdgemm --n 4500 --k 1
  expect_report '.routines.pdgemm | .forwarded.cpu_faster > 0 and .served == 0'
}

cuda_auto_serves_large_calls() {
  SCALIFT_OFFLOAD=auto SCALIFT_BACKEND=auto bench 4 --routine pdgemm --n 100,4096
  expect_report '.backend == "cuda" and (.routines.pdgemm | .served == 2 and .forwarded.small == 2)'
}

host_without_a_gpu_calls_are_forwarded_quietly() {
  export CUDA_VISIBLE_DEVICES='' SCALIFT_BACKEND=auto
  SCALIFT_OFFLOAD=auto bench 1 --routine pdgemm --n 1700 2>errors
  expect_report '.routines.pdgemm.forwarded.no_gpu == 2 and (.details.no_gpu | length > 10)'
  expect_lines 0 '^[^+]' errors
  tester 2 --routine potrf
  SCALIFT_BACKEND=cuda ranks 2 scalift-tester --quiet --routine potrf --expect forwarded 2>errors
  expect_lines 1 '^scalift: SCALIFT_BACKEND cannot be met' errors
}

both_the_first_ranks_settings_hold() {
  local test=(scalift-tester --quiet --routine gesv --type d)
  ranks 1 "${test[@]}" : -np 3 env SCALIFT_OFFLOAD=auto SCALIFT_MEMORY=1K SCALIFT_TILE=3 "${test[@]}"
  ranks 1 env SCALIFT_OFFLOAD=auto "${test[@]}" --expect forwarded : -np 3 "${test[@]}" --expect forwarded
}

host_settings_as_people_type_them() {
  for size in 2k 2K 2KB 2kib ' 2 KiB ' 2048 2048b 0.001953125M; do
    SCALIFT_MEMORY=$size SCALIFT_OFFLOAD=' Always' SCALIFT_BACKEND=HOST SCALIFT_TRANSPORT=MPI_Host \
      ranks 4 test-relinked 2>errors
    expect_report '.details.no_memory | test(" 2048 bytes that it may take")'
    expect_lines 0 '^[^+]' errors
  done
}

host_times_as_people_type_them() {
  use_mock_nccl 2
  local waiting=()
  for time in 3 ' 3 S' 0.05min 0.00084H; do
    (
      mkdir "job${#waiting[@]}" && cd "job${#waiting[@]}" || exit
      TMPDIR=$PWD SCALIFT_TIMEOUT=$time MOCK_NCCL=silent SCALIFT_TRANSPORT=nccl ranks 4 test-relinked
      expect_report '.details.no_transport | test("did not answer within 3 s")'
    ) &
    waiting+=($!)
  done
  for job in "${waiting[@]}"; do wait "$job"; done
  SCALIFT_TIMEOUT=Never ranks 4 test-relinked 2>errors
  expect_lines 0 '^[^+]' errors
}

host_senseless_settings_get_one_message() {
  SCALIFT_OFFLOAD=sometimes SCALIFT_BACKEND=hip SCALIFT_TRANSPORT=fast SCALIFT_TILE=-4 \
    SCALIFT_MEMORY=8 SCALIFT_VIRTUAL_GPUS=2.5 SCALIFT_REPORT=2 SCALIFT_VERIFY=twice SCALIFT_EIGENSOLVER=mine \
    SCALIFT_PIVOTING=full SCALIFT_TIMEOUT=5ms ranks 4 scalift-tester --quiet --routine gemm --grid 2x2,1x4 --expect forwarded 2>errors
  for variable in OFFLOAD BACKEND TRANSPORT TILE MEMORY VIRTUAL_GPUS REPORT VERIFY EIGENSOLVER PIVOTING TIMEOUT; do
    expect_lines 1 "^scalift: SCALIFT_$variable=.* accepts " errors
  done
}

both_benchmark_runs() {
  ranks 4 scalift-bench --n 300 --repeat 1 --csv --routine pdgemm,PZtrsm,psgesv,pcpotrs >output
  expect_lines 4 '^p[a-z]+,300,300,300,64,2x2,([0-9.]+,){3}.*,yes,' output
  expect_lines "$(by_backend 0 4)" ',scalift,[0-9.]+,[0-9.]+$' output
  ranks 2 scalift-bench --once --n 300 --csv --routine pssyevd >output
  expect_lines 1 '^pssyevd,300,300,300,64,1x2,-,[0-9.]+,(-,){7}[0-9.]+,yes,' output
  expect_served pssyevd
  expect_failure ranks 2 scalift-bench --routine pdgeev
  expect_lines 1 'not "pdgeev"' output
  ranks 2 scalift-bench --n 300 --csv --routine pdgemm --floors None >output
  expect_lines 1 '^pdgemm,300,300,300,64,1x2,([0-9.]+,){3}-,-,.*,scalift,-,-$' output
  expect_failure ranks 2 scalift-bench --floors v,x
  expect_lines 1 'floors takes .* not "x"' output
}

both_benchmark_checks_one_right_side_as_the_reference_passes() {
  for offload in never always; do SCALIFT_OFFLOAD=$offload bench 1 --routine pdgesv --n 500,2000 --k 1; done
  expect_served pdgesv
}
