# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# scalift-forecast.

# cell ROUTINE GPUS COLUMN
cell() { awk -v routine="$1" -v gpus="$2" -v column="$3" '$1 == routine && $2 == gpus { print $column }' table; }

# expect_near VALUE EXPECTED SHARE
expect_near() {
  awk -v x="$1" -v y="$2" -v share="$3" 'BEGIN { exit !(y > 0 && x >= y * (1 - share) && x <= y * (1 + share)) }' ||
    fail "$1 is not within a share of $3 of $2, in: $(cat table)"
}

# Each routine is called twice on the team. LU's rows go where its pivots send them.
# The forecast of heev leaves out the mirror image of A, and the return of the vectors.
both_the_forecast_counts_what_a_real_team_receives() {
  [[ $backend == cuda ]] || use_mock_gpu
  as_team 4 32
  unset SCALIFT_TEST_STREAM_SEED
  export SCALIFT_VERIFY=never # Checks have messages of their own.
  local flags=(--routine 'gemm,potrf,getrf,geqrf,heev' --megabytes 1 --tile 32 --gpus 4)
  ranks 4 scalift-forecast "${flags[@]}" --save kernels.csv >table
  for row in gemm:0 potrf:0 geqrf:0 getrf:0.05 heev:0.1; do
    routine=${row%:*}
    expect_near "$(cell "$routine" 4 4)" "$(jq ".routines.scalift_$routine.bytes_received / 2" report.json)" "${row#*:}"
  done
  expect_lines 10 '^[a-z]+( +[0-9.]+){9}$' table
  ranks 1 scalift-forecast "${flags[@]}" --kernels kernels.csv >again
  diff <(awk '{ NF = 7 } 1' table) <(awk '{ NF = 7 } 1' again) || fail "the saved kernels give another forecast"
}

# A product of order 8192 on 2 x 2 GPUs has 8 steps, in each of which a leader multiplies for 1 s.
# Each of a step's two panels has 33.6 MB, and they travel one after the other.
host_the_forecast_hides_messages_only_as_far_as_it_can() {
  cat >kernels.csv <<'TABLE'
kernel,a_transposed,b_transposed,on_right,m,n,k,seconds
gemm,0,0,0,4096,4096,1024,1
add,0,0,0,4096,1024,1,1e-9
TABLE
  local forecast=(ranks 1 scalift-forecast --routine gemm --megabytes 403 --gpus 4 --kernels kernels.csv)
  "${forecast[@]}" --link 1 >table
  expect_near "$(cell gemm 1 5)" 4 0.001
  expect_near "$(cell gemm 4 5)" 8.067 0.001
  "${forecast[@]}" --link 1 --latency 1000000 >table
  expect_near "$(cell gemm 4 5)" 17.54 0.001
  echo 'gemm,0,0,0,4096,none' >>kernels.csv
  expect_failure "${forecast[@]}"
  expect_lines 1 'line 4 of kernels.csv' output
}

host_the_forecast_for_eight_gpus_keeps_three_quarters_of_their_rate() {
  ranks 1 scalift-forecast --kernels "$source/docs/kernels.csv" --megabytes 40000 --gpus 8 >table
  for routine in gemm potrf getrf geqrf; do expect_near "$(cell $routine 8 7)" 0.9 0.166; done
}
