# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# Teams of several leaders, which virtual GPUs make possible on one machine.

# as_team SIZE TILE [SEED]
as_team() {
  export SCALIFT_VIRTUAL_GPUS=$1 SCALIFT_TILE=$2 SCALIFT_TEST_STREAM_SEED=${3:-$1} SCALIFT_TRANSPORT=mpi-host
}

# check_team SIZE RANKS. With sizes up to 70, many tiles are ragged and some leaders own nothing.
check_team() {
  as_team "$1" $((5 + $1))
  tester "$2" --random "$(by_backend 12 2)" --n 70 --seed "${1}000"
  expect_report ".max_team == $1 and .transport == \"mpi-host\""
  [[ $backend == host ]] || return 0
  tester "$2" --type d --m 3,45 --n 1,45 --k 2 --options NN,TT,LUTN,RLNU,T,L,U
  expect_team
}

host_netlib_on_small_teams() { # full
  for size in 2 3 4; do
    as_team $size 2
    netlib_lu d
    expect_report ".max_team == $size"
    netlib_llt z
  done
}

both_team_of_two() { check_team 2 3; }
both_team_of_three() { check_team 3 4; }
both_team_of_four() { check_team 4 4; }
both_team_of_six() { check_team 6 6; }

both_team_takes_all_triangular_options() {
  as_team 4 8
  tester 4 --routine trsm --type z --m 45,1 --n 1,45
  expect_team
}

both_team_meets_singular_and_indefinite() {
  as_team 4 6
  tester 4 --routine getrf,gesv,potrf,posv --type d --n 40 --flaw 1,6,7,13,40
  expect_team
  ranks 4 test-scenarios nan_in_the_input_does_not_hang
  expect_team
}

both_team_pivots_across_ranks() {
  as_team 4 16
  tester 4 --routine gesv --n 100 --nb 19 --grid 1x4
  expect_team
}

# Long enough for sliced broadcasts, and for messages in several pieces.
both_team_with_long_messages() {
  as_team 3 600
  tester 3 --routine gemm --type z --n 1300 --nb 64 --options NC
  expect_team
}

both_team_solves_with_long_messages() { # full
  as_team 3 600
  tester 3 --routine gesv,posv --type z --n 1300 --nb 64 --options L
  expect_team
}

both_team_on_two_nodes() {
  as_team 2 7
  two_nodes 3 2 scalift-tester --quiet --random 4 --n 60
  expect_report ".backend == \"$backend\" and .max_team == 4"
}

both_netlib_on_two_nodes() { # full
  as_team 1 2
  # shellcheck disable=SC2034  # netlib.sh reads it
  netlib_launcher=(two_nodes 2 2)
  netlib_lu d
  expect_report '.max_team == 2'
}

host_stream_orders() {
  for seed in 11 12 13; do
    as_team 4 4 $seed
    tester 4 --type d --n 41 --k 41,2 --options NN,LLNN,LUNN,N,L
    expect_team
  done
}

host_direct_transport() {
  as_team 4 8
  SCALIFT_TRANSPORT=mpi-device tester 4 --random 3
  expect_report '.transport == "mpi-device" and .max_team == 4'
}

pass_a_huge_message() {
  SCALIFT_TRANSPORT=$1 ranks 2 "${@:2}" test-private-loader "$build/lib/libtest-exchange.so" | tee output
  expect_lines 2 "^$1: 0 marks lost $" output
}

both_messages_beyond_two_gigabytes() {
  export SCALIFT_VIRTUAL_GPUS=2
  pass_a_huge_message mpi-host
  [[ $backend == cuda ]] || pass_a_huge_message mpi-device
}

host_a_missing_transport_is_explained() {
  use_mock_gpu
  cp -r "$tests/mock" .
  rm mock/libscalift_nccl.so
  LD_LIBRARY_PATH=$scratch/mock:$LD_LIBRARY_PATH
  for transport in nccl mpi-device; do
    CUDA_VISIBLE_DEVICES=0,1 SCALIFT_VIRTUAL_GPUS=1 SCALIFT_TRANSPORT=$transport \
      ranks 2 scalift-tester --quiet --routine potrf --grid 1x2 --expect forwarded 2>errors
    expect_lines 1 '^scalift: SCALIFT_TRANSPORT cannot be met.*(without NCCL|CUDA support)' errors
    expect_report '.routines.pdpotrf.forwarded.no_transport == 2'
  done
}

host_leaders_are_chosen_well() { test-leaders; }

host_each_rank_sees_its_own_gpu() {
  use_mock_gpu
  export SCALIFT_VIRTUAL_GPUS=1 SCALIFT_TILE=8 MOCK_OPEN_LOG=opened
  local test=(scalift-tester --quiet --routine gesv --type d)
  ranks 1 env CUDA_VISIBLE_DEVICES=3 "${test[@]}" : -np 1 env CUDA_VISIBLE_DEVICES=5 "${test[@]}"
  expect_report '.max_team == 2'
  [[ $(sort opened | xargs) == "3 5" ]]
}

host_uneven_nodes_and_one_without_a_gpu() {
  use_mock_gpu
  export SCALIFT_VIRTUAL_GPUS=1 SCALIFT_TILE=8
  for gpus in 0 ''; do
    # shellcheck disable=SC2016  # each rank expands it
    two_nodes 3 2 sh -c '[ "$OMPI_COMM_WORLD_RANK" -lt 3 ] && seen=0,1 || seen=$0
      CUDA_VISIBLE_DEVICES=$seen exec scalift-tester --quiet --type d --options NN,LLNN,N,L' "$gpus"
    expect_report ".max_team == $((2 + ${#gpus}))"
  done
}

# A small call takes one of the four GPUs. One that fits no single GPU takes more.
host_the_forecast_sizes_the_team() {
  use_mock_gpu
  export CUDA_VISIBLE_DEVICES=0,1,2,3
  bench 4 --routine pdpotrf --n 2048
  expect_report '.max_team == 1'
  SCALIFT_MEMORY=30M bench 4 --routine pdpotrf --n 2048
  expect_report '.max_team > 1 and .routines.pdpotrf.served == 2'
}

# The textbook figures are those of docs/scaling.md, for a p x p team. gemm holds C, and three
# sixteenths each of A and B.
check_traffic_and_memory() {
  local n=768 tile=16
  for p; do
    as_team $((p * p)) $tile
    unset SCALIFT_TEST_STREAM_SEED
    for row in gemm:2:1.375 trsm:1.5:2 getrf:1:1 potrf:1:1; do
      IFS=: read -r routine traffic operands <<<"$row"
      bench $((p * p)) --routine "pd$routine" --n $n >/dev/null
      expect_team
      expect_report ".routines.pd$routine.bytes_received / 2 / (8 * $traffic * $n * $n / $p) | . > 0.3 and . <= 1.3"
      expect_report "(.peak_bytes / 8 - $operands * $n * $n / $p / $p) / ($n * $tile / $p) | . >= 0 and . <= 16"
    done
  done
}

host_traffic_and_memory_per_leader() { check_traffic_and_memory 2; }

host_traffic_and_memory_on_large_teams() { # full
  check_traffic_and_memory 3 4
}

# In the first leader's timeline, of the last call. On the host, all may arrive while it waits for a peer
# that has no core. So there it need only compute before it asks for the last part.
# On a GPU the matrix must take longer to arrive than LU's first panel takes, which 4096 does not.
both_a_team_computes_while_it_places_and_returns() {
  as_team 4 "$(by_backend 16 128)"
  unset SCALIFT_TEST_STREAM_SEED
  for routine in pdgemm pdtrsm pdsyrk pdgetrf pdpotrf; do
    SCALIFT_TIMELINE=timeline.json bench 4 --floors none --routine $routine --n "$(by_backend 512 8192)"
    expect_report ".max_team == 4 and .routines.$routine.served > 0"
    jq --arg routine $routine --arg arrival "$(by_backend waiting placing)" '(map(select(.name == $routine)) | last) as $call |
      def starts($name): map(select(.name == $name and .ts >= $call.ts and .ts < $call.ts + $call.dur).ts);
      def ends($name): map(select(.name == $name and .ts >= $call.ts and .ts < $call.ts + $call.dur) | .ts + .dur);
      {unnamed: starts("(null)") | length, exchanges: starts("exchange") | length,
       first_product: starts("gemm") | min, last_arrival: ends($arrival) | max,
       first_return: starts("returning") | min, last_product: ends("gemm") | max}' timeline.json >report.json
    expect_report 'all(.[]; . != null) and .unnamed == 0 and .exchanges > 0 and .first_product < .last_arrival and .first_return < .last_product'
  done
}

# NCCL takes several ranks on one GPU only if each seems to be on a host of its own.
cuda_team_over_nccl() {
  [[ -f $build/lib/libscalift_nccl.so ]] || skip "this build has no NCCL"
  as_team 4 16
  # shellcheck disable=SC2016  # each rank expands it
  local apart=(sh -c 'NCCL_HOSTID=host$OMPI_COMM_WORLD_RANK exec "$@"' sh)
  SCALIFT_VIRTUAL_GPUS=2 pass_a_huge_message nccl "${apart[@]}"
  SCALIFT_TRANSPORT=nccl ranks 4 "${apart[@]}" scalift-tester --quiet --type d,c --n 100 --k 100,3 \
    --options NT,LLNN,RUCU,T,L
  expect_report '.transport == "nccl" and .max_team == 4'
  SCALIFT_TILE=8 SCALIFT_TRANSPORT=nccl ranks 4 "${apart[@]}" test-scenarios the_api_takes_device_arrays
  expect_report '.transport == "nccl" and .max_team == 4 and ([.routines[] | .bytes_placed + .bytes_returned] | add == 0)'
  SCALIFT_TRANSPORT=auto tester 4 --routine gesv --type d
  expect_report '.transport == "mpi-host" and .max_team == 4'
}

cuda_nccl_fails_on_one_rank() {
  [[ -f $build/lib/libscalift_nccl.so ]] || skip "this build has no NCCL"
  as_team 2 16
  local test=(scalift-tester --quiet --routine gesv --type d --grid 1x2)
  local job=(ranks 1 env NCCL_HOSTID=a "${test[@]}" : -np 1 env NCCL_HOSTID=b)
  SCALIFT_TRANSPORT=auto "${job[@]}" "${test[@]}"
  expect_report '.transport == "nccl"'
  SCALIFT_TRANSPORT=auto "${job[@]}" NCCL_NET=none "${test[@]}"
  expect_report '.transport == "mpi-host" and .max_team == 2'
}

cuda_team_over_gpu_aware_mpi() {
  [[ $(ompi_info --parsable --all) == *mpi_built_with_cuda_support:value:true* ]] ||
    skip "this MPI is not GPU-aware"
  as_team 4 16
  export OMPI_MCA_btl=self,smcuda OMPI_MCA_opal_cuda_support=1
  SCALIFT_VIRTUAL_GPUS=2 pass_a_huge_message mpi-device
  SCALIFT_TRANSPORT=mpi-device tester 4 --type d,c --n 100 --k 100,3 --options NT,LLNN,RUCU,T,L
  expect_report '.transport == "mpi-device" and .max_team == 4'
}
