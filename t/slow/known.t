#!/bin/bash
# No shipped entry excuses a crash in set-up or a dead link, in any case that it lists.
new=${LIBFABRIC_NEW:+$(realpath -m -- "$LIBFABRIC_NEW")}
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

[[ -n $new ]] || missing_rig "set LIBFABRIC_NEW to the prefix of libfabric 2.6"
export FI_PROVIDER_PATH=$BUILD/t/broken
options=(-p broken --libfabric "$new" --set deadline.wait=100ms --set deadline.setup=2s)

# entries [CONDITION]: those of the shipped list that meet Perl's condition, moved to the double.
entries() {
    perl -00 -ne "next unless s/^- id: /- id: moved-/m && (${1:-1});"'
        s/^  provider: .*/  provider: broken/m; s/^  versions: .*/  versions: all/m; print' "$TOP/data/known.yaml"
}

# listed_cases FILE: the ids of the cases that it lists, by a copy that does excuse the crash.
listed_cases() {
    perl -00 -pe 's/^  kinds: .*?(?=^  summary: )/  kinds: crash\n  stage: set-up\n/ms' "$1" >wide.yaml
    BROKEN_FAULT=crash "$FABDIAG" run "${options[@]}" --known wide.yaml --json - "${scenarios[@]}" |
        jq -r '.cases[] | select(.verdict == "known") | .id'
}

# run_listed FILE
run_listed() {
    local id selection=()
    for id in "${cases[@]}"; do selection+=(--case "$id"); done
    run_cases "${options[@]}" --set run.jobs=16 --known "$1" "${selection[@]}" "${scenarios[@]}"
}

known='[.cases[] | select(.verdict == "known" or .defect) | "\(.id): \(.defect)"]'
entries >all.yaml
entries '!/^  provider: shm$/m' >network.yaml
mapfile -t scenarios < <("$FABDIAG" list --cases | sed 's/\[.*//' | uniq | grep -v ^perf/)

mapfile -t cases < <(listed_cases all.yaml)
check "the list has cases" test "${#cases[@]}" -ge 150
BROKEN_FAULT=crash run_listed all.yaml
results_are "a crash in set-up is never known" "$known" '[]'
results_are "but a failure, of every listed case" \
    '[.cases[] | select([.verdict, .kind, .stage] == ["fail", "crash", "set-up"])] | length' "${#cases[@]}"

# The double skips some of those cases, so each entry is also tried on a case of its own.
write_passing plain.yaml
perl -00 -pe 's/^  cases:.*?(?=^  kinds: )/  cases: plain\n/ms' all.yaml >plain-list.yaml
BROKEN_FAULT=crash run_cases "${options[@]}" --known plain-list.yaml plain.yaml
results_are "no entry describes that crash" '.cases[0] | [.verdict, .kind]' '["fail","crash"]'

mapfile -t cases < <(listed_cases network.yaml)
touch dead
BROKEN_FAULT="link" BROKEN_MARKER=$PWD/dead run_listed network.yaml
results_are "a link that is dead from the start is never known" "$known" '[]'
results_are "and fails cases" '.summary.fail >= 100' true

# Each case needs a link of its own.
entries '!/^  provider: shm$/m && /^  kinds: .*timeout/m' >late.yaml
mapfile -t cases < <(listed_cases late.yaml)
for i in "${!cases[@]}"; do
    ((i < 8)) || wait -n
    BROKEN_FAULT="link" BROKEN_MARKER=$PWD/dead-$i "$FABDIAG" run "${options[@]}" --known late.yaml \
        --json "late-$i.json" --case "${cases[i]}" "${cases[i]%%\[*}" >/dev/null &
done
wait
for marker in dead-*; do cat "late-${marker#dead-}.json"; done | jq -s '{cases: map(.cases[])}' >results.json
results_are "a link that dies after set-up is never known" "$known" '[]'
results_are "and fails cases, in their steps" '[.cases[] | select(.stage == "steps")] | length >= 40' true

done_testing
