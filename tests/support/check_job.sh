# shellcheck shell=bash
# Sourced by a script whose arguments are JOB_PROGRAM MPIRUN RANK_COUNT_FLAG, and which ends by testing $failures.
set -u
job=$1
mpirun=("${@:2}")
failures=0

# check RANKS MESSAGE SCENE...: no launcher for 0 ranks; an empty message stands for success in silence.
check() {
  local ranks=$1 message=$2 launcher=() output status
  shift 2
  ((ranks > 0)) && launcher=("${mpirun[@]}" "$ranks")
  output=$(timeout 120 "${launcher[@]}" "$job" "$@" 2>&1)
  status=$?
  if [[ -z $message ]]; then
    ((status == 0)) && return
  elif ((status != 0 && status != 124)) && [[ $(grep -cF -- "$message" <<<"$output") == 1 ]]; then
    return
  fi
  printf 'FAILED: "%s" on %s ranks should give "%s", and ended with status %s:\n%s\n' \
    "$*" "$ranks" "${message:-success}" "$status" "$output"
  failures=$((failures + 1))
}
