#!/bin/bash
# What fabdiag writes is accepted by other people's parsers.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

PYTHON=/usr/bin/python3
$PYTHON -c 'import jsonschema, yaml' 2>/dev/null || missing_rig "it needs python3-jsonschema and python3-yaml"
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

cat >hostile.yaml <<'END'
name: "a # SKIP\n<script>alert(1)</script> &amp; ]]> \"\e[31m\x9b\uffff"
matrix: {size: [8, 16, 32]}
steps:
  - pingpong: {id: "</text><b>", between: [0, 1], size: $size, iterations: 2}
---
name: "<b>\e"
about: <b>
steps: [check: {that: 1 == 2, because: "</pre></failure><b>\a"}]
END
run_cases -p shm --format pretty --junit junit.xml --html report.html hostile.yaml
is "names and messages stay text in XML" "$(count 'count(//testcase)') $(count 'count(//b | //script)')" "4 0"
contains "and readable" "$(count 'string(//testcase/@name)')" '<script>alert(1)</script> &amp; ]]> "'
is "and in HTML" "$(xmllint --html --xpath 'concat(count(//b | //script), " ", count(//svg))' report.html 2>/dev/null)" "0 1"
is "and no report has a control character" "$(cat stdout junit.xml report.html | grep -cP '[\a\e]|\xc2\x9b')" 0

capture $PYTHON - "$TOP" <<'END'
import glob, json, sys, jsonschema, yaml
validator = jsonschema.Draft7Validator(json.load(open(sys.argv[1] + "/data/scenario.schema.json")))
files = sorted(glob.glob(sys.argv[1] + "/scenarios/*/*.yaml"))[::8] + glob.glob(sys.argv[1] + "/examples/*.yaml")
wrong = [name for name in files if not validator.is_valid(yaml.safe_load(open(name)))]
slips = [{"steps": [{"slep": 1}]}, {"steps": [{"send": {"rank": 0}}]}, {"steps": [], "tune": {"mr-cache": "of"}}]
print(len(files) > 25, wrong, [validator.is_valid(slip) for slip in slips])
END
is "the schema of scenarios accepts an eighth of the library, and no slips" "$(cat stdout stderr)" "True [] [False, False, False]"

done_testing
