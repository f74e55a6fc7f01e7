#!/bin/bash
# Steps that judge can fail, and a case that cannot reach its subject is skipped.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

run_cases -p tcp --set deadline.wait=1s "$SCENARIOS/failing.yaml"
exits "failures exit 1" 1
while IFS=$'\t' read -r id expected kind line message; do
    is "$id fails as ${expected%%:*}" "$kind" "${expected%%:*}"
    contains "$id says why" "$message" "${expected#*: }"
    contains "$id names the line" "$(sed -n "${line}p" "$SCENARIOS/failing.yaml")" "# here"
done < <(jq -r '.cases[] | [.id, .about, .kind // .verdict, .line // 1, .message] | @tsv' results.json)
results_are "every failing scenario ran" .summary.fail "$(grep -c ^name: "$SCENARIOS/failing.yaml")"

run_cases -p shm "$SCENARIOS/skipping.yaml"
exits "a run that only skips exits 0" 0
contains "and says so" "$(<stdout)" "Every case was skipped"
while IFS=$'\t' read -r id expected message; do
    contains "$id gives its reason" "$message" "$expected"
done < <(jq -r '.cases[] | [.id, .about, .message] | @tsv' results.json)
results_are "every one is skipped" .summary.skip "$(grep -c ^name: "$SCENARIOS/skipping.yaml")"

# Whether silence or an error comes of it is the provider's choice.
cat >orphaned.yaml <<'END'
steps:
  - parallel:
      - - stream: {rank: 0, to: 1, size: 64, duration: 30s, within: 200ms}
      - - sleep: 50ms
        - kill: 1
END
run_cases -p tcp orphaned.yaml
results_are "a stream fails when its peer dies" '.cases[0] | [.verdict, .line]' '["fail",3]'

write_failing uncached.yaml 'needs: mr-cache'
run_cases -p shm uncached.yaml
results_are "a failure counts even without the cache that it needs" '.cases[0].verdict' fail

done_testing
