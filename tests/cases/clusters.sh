# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# What nodes of several GPUs, Slurm and NCCL do, and one GPU cannot show.

product=(scalift-tester --quiet --routine gemm --type d --options NN --n 100)

use_mock_nccl() {
  use_mock_gpu
  as_team "$1" 8
  unset SCALIFT_TEST_STREAM_SEED # The mock NCCL sends at once.
  export MOCK_NCCL=works SCALIFT_TRANSPORT=auto
}

# with_last_rank MODE: of three, and only its NCCL is in that mode.
with_last_rank() { ranks 2 "${product[@]}" : -np 1 env MOCK_NCCL="$1" "${product[@]}"; }

host_a_network_that_does_not_work_is_found_in_the_vote() {
  use_mock_nccl 3
  export SCALIFT_TIMEOUT=5
  for row in works:nccl unreachable:mpi-host silent:mpi-host; do
    with_last_rank "${row%:*}"
    expect_report ".transport == \"${row#*:}\" and .max_team == 3 and .routines.pdgemm.served > 0"
  done
}

host_an_old_nccl_is_named() {
  use_mock_nccl 2
  MOCK_NCCL=old SCALIFT_TRANSPORT=nccl bench 2 --routine pdgemm --n 100
  expect_report '.details.no_transport | test("NCCL 2.12.12 was loaded, .* 2.14.3")'
}

# The call would fit whole but for the buffers.
host_the_buffers_of_nccl_are_counted() {
  use_mock_nccl 2
  export MOCK_MEMORY=free
  for row in 0:0 4000000:1; do
    echo 10000000 >free
    MOCK_NCCL_BUFFER=${row%:*} ranks 2 "${product[@]}" --n 400
    expect_report ".transport == \"nccl\" and ([.routines.pdgemm.in_blocks, 1] | min) == ${row#*:}"
  done
}

host_a_broken_nccl_link_ends_the_job() {
  use_mock_nccl 3
  expect_failure with_last_rank breaks
  expect_lines 1 '^scalift: ' output
  expect_lines 1 '^scalift: pdgemm cannot go on: NCCL: the mock.* rank 2 ' output
}

host_a_stalled_peer_ends_the_job() {
  use_mock_nccl 3
  SCALIFT_TIMEOUT=3s expect_failure with_last_rank stalls
  expect_lines 1 '^scalift: ' output
  expect_lines 1 '^scalift: pdgemm cannot go on: .* stalled.* 3 s that SCALIFT_TIMEOUT allows' output
}

host_the_way_out_does_not_wait_for_nccl() {
  use_mock_nccl 3
  with_last_rank lingers
  expect_report '.transport == "nccl"'
}

host_nccl_outlasts_a_device_reset() {
  use_mock_nccl 2
  ranks 2 test-scenarios a_team_survives_resets
  expect_report '.transport == "nccl" and .routines.pdgesv.served == 3'
}

host_a_leader_gets_the_gpu_that_is_current() {
  use_mock_nccl 1
  export CUDA_VISIBLE_DEVICES=0,1,2,3
  local test=(test-scenarios ranks_choose_gpus_from_the_last)
  ranks 1 env MOCK_OPEN_LOG=first "${test[@]}" : -np 1 env MOCK_OPEN_LOG=second "${test[@]}"
  expect_report '.transport == "nccl"'
  [[ $(head -qn 1 first second | xargs) == "3 2" ]]
}

# two_sockets SOCKET...: of each GPU in turn.
two_sockets() {
  export MOCK_ROOT=$scratch/root
  for node in 0 1; do
    mkdir -p root/sys/devices/system/node/node$node
    echo $((node ? 21 : 10)) $((node ? 10 : 21)) >root/sys/devices/system/node/node$node/distance
  done
  local gpu=0
  for node; do
    mkdir -p root/sys/bus/pci/devices/0000:0$gpu:00.0
    echo "$node" >root/sys/bus/pci/devices/0000:0"$gpu":00.0/numa_node
    gpu=$((gpu + 1))
  done
}

# As on the second of four nodes under `srun -m cyclic`, with ranks that alternate between sockets.
host_blas_ranks_spread_over_the_nearest_gpus() {
  test-dealing
  use_mock_server
  two_sockets 0 0 1 1
  export CUDA_VISIBLE_DEVICES=0,1,2,3 OMPI_COMM_WORLD_LOCAL_SIZE=8 MOCK_OPEN_LOG=opened
  local started=()
  for rank in {0..7}; do
    SLURM_LOCALID=$rank SLURM_PROCID=$((4 * rank + 1)) MOCK_NUMA_NODE=$((rank % 2)) \
      test-server served no-context touch="served.$rank" await=counted &
    await_file "served.$rank" $!
    started+=($!)
  done
  touch counted
  for process in "${started[@]}"; do wait "$process"; done
  [[ $(sed -n '1~2p' opened | sort | xargs) == "0 0 1 1" && $(sed -n '2~2p' opened | sort | xargs) == "2 2 3 3" ]] ||
    fail "the ranks got the GPUs $(xargs <opened)"
}

host_scalapack_gets_a_gpu_in_exclusive_mode() {
  use_mock_gpu
  export MOCK_EXCLUSIVE=1 SCALIFT_BACKEND=cuda SCALIFT_VIRTUAL_GPUS=1
  for gpus in 0 0,1; do
    export CUDA_VISIBLE_DEVICES=$gpus
    ranks 2 scalift-run --blas test-scenarios the_server_gives_way_to_a_leader 2>errors
    expect_lines 2 "${differing_bits}calls of ScaLAPACK or ELPA need it" errors
  done
  CUDA_VISIBLE_DEVICES=0 ranks 2 scalift-run --blas test-scenarios the_server_comes_after_a_leader 2>errors
  expect_lines 2 "${differing_bits}as in exclusive mode" errors
}

host_a_ring_outlasts_its_descriptor() {
  use_mock_gpu
  ranks 2 test-scenarios the_rings_descriptor_is_reused
}

host_an_lu_passes_two_to_the_31() {
  use_mock_gpu
  ranks 1 test-scenarios an_lu_passes_two_to_the_31
  expect_report '.backend == "cuda" and .routines.scalift_getrf.bytes_placed == 80000'
}

host_a_leader_gets_the_gpu_nearest_its_cores() {
  use_mock_gpu
  export CUDA_VISIBLE_DEVICES=0,1 SCALIFT_VIRTUAL_GPUS=1
  two_sockets 0 1
  ranks 1 env MOCK_NUMA_NODE=1 MOCK_OPEN_LOG=first "${product[@]}" : -np 1 env MOCK_OPEN_LOG=second "${product[@]}"
  [[ $(cat first second | xargs) == "1 0" ]]
}

# Each task may open only one GPU, which it calls 0.
host_tasks_in_cgroups_start_cuda_once_for_each_gpu() {
  use_mock_gpu
  export CUDA_VISIBLE_DEVICES=0 SCALIFT_VIRTUAL_GPUS=1 MOCK_OPEN_LOG=opened MOCK_START_LOG=started
  for task in 0 1 2 3; do
    mkdir -p task$task/dev
    touch task$task/dev/nvidia$((4 + task / 2))
  done
  # shellcheck disable=SC2016  # each rank expands it
  ranks 4 sh -c 'MOCK_ROOT=task$OMPI_COMM_WORLD_RANK exec "$@"' sh "${product[@]}"
  expect_report '.max_team == 2'
  expect_lines 2 . started
  [[ $(sort opened | xargs) == "4 5" ]]
}

host_spare_gpus_have_peer_access_during_a_call() {
  use_mock_gpu
  CUDA_VISIBLE_DEVICES=0,1 MOCK_RATE=1e9 MOCK_PATH_LOG=paths bench 1 --routine pdgemm --n 1200
  expect_report '.max_gpus == 2'
  [[ $(tail -n 4 paths | xargs) == "open 0 1 open 1 0 close 0 1 close 1 0" ]]
}

host_a_weak_gpu_holds_no_one_up() {
  use_mock_gpu
  CUDA_VISIBLE_DEVICES=0,1,2,3 MOCK_RATE=1e6,1e9 MOCK_OPEN_LOG=opened bench 4 --routine pdgemm --n 1000
  expect_report '.max_team == 3'
  [[ $(sort opened | xargs) == "1 2 3" ]]
  CUDA_VISIBLE_DEVICES=0,1 MOCK_RATE=1e6,30e12 SCALIFT_OFFLOAD=auto bench 2 --routine pdgemm --n 1000 --repeat 60
  expect_report '.max_team == 1 and .routines.pdgemm.served > 0'
}

host_an_eigenproblem_that_the_vendor_refuses_stays_on_the_gpu() {
  use_mock_gpu
  MOCK_NO_COOPERATION=1 MOCK_LARGEST_HEEV=150 ranks 2 scalift-tester --quiet --routine syevd --type d --options VL --n 200
  expect_two_stages pdsyevd
}

host_device_arrays_reach_a_smaller_team_from_gpu_to_gpu() {
  use_mock_nccl 1
  unset SCALIFT_VIRTUAL_GPUS SCALIFT_TILE
  export CUDA_VISIBLE_DEVICES=0,1,2,3
  for row in 30e12:1 1e3,1e3,1,1:2; do
    export MOCK_RATE=${row%:*}
    ranks 4 test-scenarios the_api_splits_device_arrays
    expect_report ".transport == \"nccl\" and .max_team == ${row#*:}"
    ranks 4 test-scenarios the_api_takes_device_arrays
    expect_report '[.routines[] | .bytes_placed + .bytes_returned] | add == 0'
  done
}

host_the_cuda_back_end_avoids_the_vendors_errors() {
  [[ -f $build/lib/libscalift_cuda.so ]] || skip "this build has no CUDA back end"
  test-cuda-calls
}

# The eager strategy emulates even where that is slower. The tester fails a call that is not served.
cuda_emulated_double_precision_is_served_and_right() {
  export CUBLAS_EMULATE_DOUBLE_PRECISION=1 CUBLAS_EMULATION_STRATEGY=eager SCALIFT_VERIFY=always
  tester 2 --routine gemm --type d,z --options NN,CT --n 700 --nb 64
  tester 2 --routine gesv,potrf --type d,z --n 700 --nb 64
  for solver in vendor one-stage two-stage; do
    SCALIFT_EIGENSOLVER=$solver tester 2 --routine syevd --type d --options VL --n 700 --nb 64
    expect_report '.routines.pdsyevd | .served > 0 and .verified == .served'
  done
  test-blas large
  expect_served dgemm
}

host_a_gpu_without_code_gets_one_line() {
  use_mock_gpu
  export MOCK_LACKS_CODE=1
  for wanted in auto cuda; do
    SCALIFT_BACKEND=$wanted bench 3 --routine pdgemm,pdgetrf --n 100 2>errors
    expect_lines 1 '^scalift: ' errors
    expect_lines 1 '^scalift: .* takes the calls: .* no code that this GPU .* cure' errors
    expect_report '.routines.pdgetrf | .forwarded.no_gpu == .calls'
  done
  use_mock_server
  test-server forwarded forwarded no-context 2>errors
  expect_lines 1 '^scalift: ' errors
  expect_lines 1 "${differing_bits}no code that this GPU .* cure" errors
}

launched_with() { env -i "$@" "$build/bin/test-launcher"; }

# Each row has the rank, the rank on the node, the node's ranks and the job, and then the variables.
host_launchers_variables_are_understood() {
  local slurm='SLURM_JOB_ID=41 SLURM_PROCID=9 SLURM_LOCALID=0 SLURM_NODEID=9 SLURM_STEP_TASKS_PER_NODE=1(x10)'
  local list='SLURM_STEP_TASKS_PER_NODE=2(x3),1,12(x10),7' expected variables
  while IFS=: read -r expected variables; do
    read -ra variables <<<"$variables"
    [[ $(launched_with "${variables[@]}") == "$expected "* ]] || fail "${variables[*]} gave $(launched_with "${variables[@]}")"
  done <<ROWS
0 -1 1 none:
9 0 1 41:$slurm
5 1 4 41:$slurm OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_LOCAL_RANK=1 OMPI_COMM_WORLD_LOCAL_SIZE=4
5 1 4 41:$slurm PMI_RANK=5 MPI_LOCALRANKID=1 MPI_LOCALNRANKS=4
5 1 4 41:$slurm MV2_COMM_WORLD_RANK=5 MV2_COMM_WORLD_LOCAL_RANK=1 MV2_COMM_WORLD_LOCAL_SIZE=4
5 1 4 7.pbs:PBS_JOBID=7.pbs PALS_RANKID=5 PALS_LOCAL_RANKID=1 PALS_LOCAL_SIZE=4
5 1 4 none:PMI_RANK=5 PMI_LOCAL_RANK=1 PMI_LOCAL_SIZE=4
5 1 4 f2:$slurm FLUX_JOB_ID=f2 FLUX_TASK_RANK=5 FLUX_TASK_LOCAL_ID=1 FLUX_JOB_SIZE=7 FLUX_JOB_NNODES=2
0 -1 2 none:$list
0 -1 2 none:$list SLURM_NODEID=2
0 -1 1 none:$list SLURM_NODEID=3
0 -1 12 none:$list SLURM_NODEID=4
0 -1 12 none:$list SLURM_NODEID=13
0 -1 7 none:$list SLURM_NODEID=14
0 -1 1 none:$list SLURM_NODEID=15
0 -1 1 none:SLURM_STEP_TASKS_PER_NODE=2(x SLURM_NODEID=1
3 -1 1 8:JOB_ID=8 PMI_RANK= PMIX_RANK=3 PALS_LOCAL_SIZE=-2 SLURM_STEP_TASKS_PER_NODE=many
ROWS
}

host_jobs_of_one_user_are_told_apart() {
  for name in {SLURM_,FLUX_,}JOB_ID {PBS,LSB}_JOBID LSB_JOBINDEX SGE_TASK_ID SLURM_STEP_ID FLUX_URI PALS_APID PMIX_NAMESPACE _CONDOR_SCRATCH_DIR; do
    launched_with "$name=1" && launched_with "$name=2"
  done | cut -d' ' -f5 | sort -u >identities
  expect_lines 24 . identities
}

# Two ranks of PALS share a server. Another job and a rank with another MPS server get their own.
host_blas_server_follows_the_job_and_its_mps() {
  use_real_or_mock_gpu
  export PALS_LOCAL_SIZE=2 JOB_ID=$$
  local started=() count=0
  for row in PALS_RANKID=0:1 PALS_RANKID=1:1 "JOB_ID=$$0:2" CUDA_MPS_PIPE_DIRECTORY=mps:3; do
    count=$((count + 1))
    env "${row%:*}" test-server served no-context touch="served.$count" await=counted &
    await_file "served.$count" $!
    started+=($!)
    servers | wc -l >>found
    echo "${row#*:}" >>expected
  done
  touch counted
  for process in "${started[@]}"; do wait "$process"; done
  diff expected found
  await_end_of_servers
}

host_the_build_takes_cudaarchs() { # full
  [[ -f $build/lib/libscalift_cuda.so ]] || skip "this build has no CUDA back end"
  quietly cmake -S "$source" -B used
  for folder in new used; do
    CUDAARCHS=86-real quietly cmake -S "$source" -B $folder -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    [[ $(grep -oE 'sm_[0-9]+' $folder/compile_commands.json | sort -u) == sm_86 ]] || fail "the $folder folder builds for other GPUs"
  done
}
