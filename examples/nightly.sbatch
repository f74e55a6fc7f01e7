#!/bin/bash
# A nightly job, from cron or scrontab, which fails only if something has got worse:
#   sbatch -N2 examples/nightly.sbatch FOLDER [OPTION | SCENARIO]...
# Each night's JSON, JUnit and HTML go to FOLDER. The first night's are the baseline; to accept a
# later state, copy its JSON over FOLDER/baseline.json. Set FABDIAG if fabdiag is not in PATH.
#SBATCH --job-name=fabdiag-nightly
#SBATCH --time=1:00:00
#SBATCH --mail-type=FAIL
set -u
folder=${1:?usage: nightly.sbatch FOLDER [OPTION | SCENARIO]...}
night=$folder/$(date +%F)
baseline=$folder/baseline.json
mkdir -p "$folder" || exit

# srun may exit 1 by itself, and an earlier try must not then become the baseline.
rm -f "$night.json"
against=()
[[ ! -e $baseline ]] || against=(--baseline "$baseline")
srun --mpi=pmi2 "${FABDIAG:-fabdiag}" run "${against[@]}" \
    --json "$night.json" --junit "$night.xml" --html "$night.html" "${@:2}"
code=$?
if [[ ! -e $baseline ]] && ((code <= 1)); then
    # Results that give no answer even against themselves are cut short, or only skips.
    "${FABDIAG:-fabdiag}" compare "$night.json" "$night.json" >/dev/null || exit 3
    cp "$night.json" "$baseline" || exit 3
fi
exit $code
