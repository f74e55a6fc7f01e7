#!/bin/bash
# What fabdiag writes is accepted by other people's parsers.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

PYTHON=/usr/bin/python3
$PYTHON -c 'import jsonschema' 2>/dev/null || missing_rig "it needs python3-jsonschema"
command -v xmllint >/dev/null || missing_rig "it needs xmllint"

validate() { capture $PYTHON -m jsonschema -i "$1" "${2:-$TOP/data/results.schema.json}"; }

# The schema allows new fields, for the sake of later releases. A copy that does not shows that it
# has all of today's.
jq 'walk(if type == "object" and .properties and (has("additionalProperties") | not)
    then .additionalProperties = false else . end)' "$TOP/data/results.schema.json" >closed.json

validate "$TOP/t/formats/results-1.json"
exits "the stored sample fits the schema" 0
run_cases -p shm -n 4 --repeat 3 --baseline "$TOP/t/formats/results-1.json" --junit junit.xml \
    "$TOP/t/formats/results-1.yaml" "$SCENARIOS/defects/closed-sender.yaml" perf/latency cancel/posted-receive -D size=8
validate results.json closed.json
exits "today's results fit it, and have no field that it lacks" 0
jq '.cases[0].verdict = "maybe"' results.json >wrong.json
validate wrong.json
exits "wrong ones do not" 1 maybe

count() { xmllint --xpath "$1" junit.xml; }
is "JUnit has each case and failure" "$(count 'count(//testcase)') $(count 'string(/testsuites/@failures)')" \
    "$(jq .total results.json) $(count 'count(//testcase/failure)')"

done_testing
