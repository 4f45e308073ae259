# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# Factorizations and spectra through the server, and how its ranks take turns with the GPU's memory.

host_server_has_a_rule_for_each_kernel() {
  test-rules >unsampled
  expect_lines 0 . unsampled
}

# The same calls in a context of the rank's own give the bits to compare with.
both_server_runs_factorizations_and_spectra() {
  use_real_or_mock_gpu
  export SCALIFT_EIGENSOLVER=vendor
  for settings in 'SCALIFT_VERIFY=always' 'SCALIFT_TILE=16' 'SCALIFT_TEST_STREAM_SEED=1'; do
    env "$settings" test-server every-kind own-context >expected
    rm report.json
    (as_one_of_two_ranks && env "$settings" test-server every-kind no-context >found)
    expect_lines 36 . found
    diff expected found
    backend=cuda expect_served gesv getrs getri posv potri gels geqrf ungqr gesvd heevx hegvx
    expect_report '.routines.heevx.methods["vendor refined"] > 0 and .routines.gesv.computing_seconds > 0'
    await_end_of_servers
  done
}

both_server_runs_scalifts_own_eigensolvers() {
  use_real_or_mock_gpu
  for solver in one-stage two-stage; do
    SCALIFT_EIGENSOLVER=$solver test-server eigen=360 own-context >expected
    rm report.json
    (as_one_of_two_ranks && SCALIFT_EIGENSOLVER=$solver test-server eigen=360 no-context >found)
    diff expected found
    expect_report ".routines.heevx.methods | keys | all(startswith(\"${solver/-/ }\"))"
    await_end_of_servers
  done
}

# The rank sleeps while the GPU is busy, and reads the times of all tasks at once.
host_server_takes_many_tasks_in_one_message() {
  use_mock_server
  local messages tasks
  # The GPU is slow before a product's result returns, and then before a read.
  for first_step in served no-context; do
    rm -f stuck released tasks
    MOCK_TASK_LOG=tasks MOCK_STUCK_IN=event test-server $first_step count-messages no-context >output &
    await_file stuck $!
    sleep 0.2
    touch released
    wait $!
    messages=$(sed -n 's/ messages//p' output) tasks=$(wc -l <tasks)
    ((messages > 0 && 10 * messages < tasks)) || fail "$tasks tasks took $messages messages"
    await_end_of_servers
  done
}

# await_lines COUNT FILE [PATTERN]
await_lines() {
  for _ in {1..1500}; do
    [[ ! -e $2 ]] || (($(grep -c "${3:-.}" "$2") < $1)) || return 0
    sleep 0.02
  done
  fail "expected $1 lines in $2: $(cat "$2")"
}

# with_room_for COUNT: that many calls of order 100 fit beside the headroom. One of order 500 takes the place of two.
with_room_for() {
  use_mock_server
  export SCALIFT_EIGENSOLVER=vendor MOCK_MEMORY=free MOCK_COUNTS_STAGING=1 MOCK_HEEV_GATE=started MOCK_LOOK_LOG=looks MOCK_HEEV_LOG=asked
  all_bytes=$(((512 + $1 * 257) << 20))
  echo $all_bytes >free
  solving=()
}

# start_solve N [STEP...]
start_solve() {
  test-server "eigen=$1" no-context "${@:2}" >>hashes &
  solving+=($!)
}

# prepare_solves N...: each of these ranks has its context already, and makes its call after `release_solve N`.
prepare_solves() {
  touch go.99
  for n; do
    test-server eigen=99 "touch=open.$n" "await=turn.$n" "eigen=$n" no-context >>hashes &
    solving+=($!)
    await_file "open.$n" $!
  done
  rm started looks
}

release_solve() {
  touch "turn.$1"
  await_lines 1 asked "$1"
}

await_solves() { for process in "${solving[@]}"; do wait "$process"; done; }

host_server_gives_equal_bits_when_two_calls_fit() {
  with_room_for 2
  for _ in {1..16}; do start_solve 100 eigen=100; done
  await_lines 2 started
  await_lines 3 looks
  expect_lines 2 . started
  touch go.100
  await_solves
  expect_lines 32 "^$(head -1 hashes)\$" hashes
}

# The last call would fit beside the second, but the large one has come before it. The first rank stays, so the large call
# also needs the blocks that it keeps.
host_server_admits_calls_in_their_order() {
  with_room_for 2
  prepare_solves 500 102
  start_solve 100 touch=first-done await=all-done
  await_lines 1 started
  start_solve 101
  await_lines 2 started
  rm looks
  release_solve 500
  await_lines 1 looks
  touch go.100 go.102
  await_file first-done "${solving[2]}"
  release_solve 102
  sleep 0.2
  touch go.101 go.500
  await_lines 4 started
  touch all-done
  await_solves
  [[ $(paste -s started) == $'100\t101\t500\t102' ]] || fail "the order was $(paste -s started)"
}

host_server_frees_what_a_dead_rank_had() {
  with_room_for 1
  touch go.99 go.102
  test-server eigen=99 touch=served await=checked &
  local staying=$!
  await_file served $staying
  start_solve 100
  await_lines 2 started
  rm looks
  start_solve 101
  await_lines 1 looks
  kill -KILL "${solving[@]}"
  touch go.100
  test-server eigen=102 no-context
  local server
  server=$(servers)
  for _ in {1..1000}; do
    (($(<free) == all_bytes && $(grep -c server-ring "/proc/$server/maps") == 1)) || { sleep 0.02 && continue; }
    touch checked
    wait $staying
    return
  done
  fail "$(<free) of $all_bytes bytes are free"
}

# A rank's streams and handles take memory too. Here that would be the headroom of the first rank's call.
host_server_opens_a_full_gpu_once_there_is_room() {
  with_room_for 1
  export MOCK_OPEN_LOG=opened
  start_solve 100 await=second-done
  await_lines 1 started
  rm looks
  start_solve 101 touch=second-done
  await_lines 3 looks
  expect_lines 1 . opened
  touch go.100 go.101
  await_solves
  expect_lines 2 . opened
}

# The first rank's idle blocks must go before the second can open.
host_server_makes_room_for_a_context() {
  with_room_for 1
  export MOCK_ROOM_TO_OPEN=$((600 << 20))
  touch go.100 go.101
  start_solve 100 touch=first-done await=second-done
  await_file first-done $!
  start_solve 101 touch=second-done
  await_solves
}

host_server_leaves_room_for_a_context_that_is_being_opened() {
  with_room_for 1
  export MOCK_STUCK_IN=open
  touch go.100 go.101
  start_solve 100
  await_file stuck $!
  start_solve 101
  await_lines 1 looks
  sleep 0.2
  [[ ! -e started ]] || fail "a call has taken the room"
  touch released
  await_solves
}

host_server_refuses_a_call_that_does_not_fit_alone() {
  use_mock_server
  echo 1000000 >free
  MOCK_MEMORY=free test-server served=100 forwarded=400 served=100 no-context 2>errors
  expect_report '.routines.dgemm.forwarded == {no_memory: 1}'
}

host_server_is_not_stuck_while_its_queue_moves() { # full
  with_room_for 1
  prepare_solves {100..107}
  for n in {100..107}; do release_solve "$n"; done
  touch go.108
  SCALIFT_TIMEOUT=3 start_solve 108
  for turn in {1..8}; do
    await_lines "$turn" started
    sleep 0.6
    touch "go.$(grep -v 108 started | tail -1)"
  done
  await_solves
}
