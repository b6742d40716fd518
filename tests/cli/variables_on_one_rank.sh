#!/usr/bin/env bash
# Usage: variables_on_one_rank.sh PROGRAM MPIRUN RANK_COUNT_FLAG
# C37: with a variable on the last rank only, a job gives the usual correlator, or is refused by the variable's name.
set -euo pipefail
quiver=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export QUDA_ENABLE_TUNING=0
"$quiver" generate --dim 2 2 4 4 --beta 6 --sweeps 2 --seed 1 --out links.ildg >/dev/null
pion=("$quiver" pion links.ildg --action wilson --kappa 0.1)
launch=(timeout 120 "$2" "$3")

with() { "${launch[@]}" $((ranks - 1)) "${pion[@]}" : "${launch[3]}" 1 env "$@" "${pion[@]}" 2>&1; }
correlator() { awk '$2 == "C(t)" { table = 1 } table && $1 ~ /^[0-9]+$/ { printf "%d %.6e\n", $1, $2 }'; }

for ranks in 2 4; do
  usual=$(with | correlator)
  [[ -n $usual ]]
  found=$(with QUDA_MAX_MULTI_RHS=5 QUDA_ENABLE_TUNING=1 QUDA_TUNE_VERSION_CHECK=0 QUDA_ENABLE_TRACE=1 QUDA_ENABLE_P2P=0 \
    QUDA_ENABLE_GDR=1 QUDA_ENABLE_DEVICE_MEMORY_POOL=0 QUDA_RANK_VERBOSITY=-1 QUDA_RESOURCE_PATH=. QUDA_PROFILE_OUTPUT_BASE=p)
  diff <(correlator <<<"$found") - <<<"$usual"
done
for setting in QUIVER_PARTITION=1 QUIVER_USE=block=on; do
  found=$(with "$setting") && exit 1
  grep -q "disagree about .*${setting%%=*}" <<<"$found"
done
