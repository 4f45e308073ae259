# shellcheck shell=bash disable=SC2154  # run-case sets the variables
# Netlib's own testers, preloaded.

netlib=${NETLIB_TESTERS:-$(<"$tests/netlib-folder")}

# netlib_run RANKS PROGRAM: its output goes to the file `output`.
netlib_run() {
  [[ -x $netlib/$2 ]] || skip "netlib's testers are not installed"
  local launcher=(ranks "$1")
  [[ ! -v netlib_launcher ]] || launcher=("${netlib_launcher[@]}")
  "${launcher[@]}" scalift-run "$netlib/$2" >output
}

expect_netlib_passes() {
  expect_lines 1 '^ *[1-9][0-9]* tests completed and passed' output
  expect_lines 1 '^ *0 tests completed and failed' output
}

# The last line turns off the condition estimates, which can deadlock in the reference itself.
netlib_lu() {
  sed '$s/^T/F/' "$netlib/LU.dat" >LU.dat || skip "netlib's testers are not installed"
  for type; do
    netlib_run 4 "x${type}lu"
    expect_netlib_passes
    expect_served "p${type}getrf" "p${type}getrs" "p${type}gemm"
  done
}

netlib_llt() {
  for type; do
    for uplo in U L; do
      sed "\$s/^T/F/; s/^'U'/'$uplo'/" "$netlib/LLT.dat" >LLT.dat ||
        skip "netlib's testers are not installed"
      netlib_run 4 "x${type}llt"
      expect_netlib_passes
      expect_served "p${type}potrf" "p${type}potrs"
    done
  done
}

both_netlib_lu() { netlib_lu s d c z; }
both_netlib_llt() { netlib_llt s d c z; }
