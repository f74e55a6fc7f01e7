#!/bin/bash
# run --baseline, --repeat, --rerun, --junit and --html; size sweeps; and the examples around them.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
export FABDIAG

write_passing one.yaml
write_failing two.yaml 'matrix: {n: [1, 2]}'
fabdiag run -p shm --json baseline.json one.yaml two.yaml

run_cases -p shm --baseline baseline.json --junit junit.xml one.yaml two.yaml
exits "failures that the baseline has do not fail a run" 0
results_are "but are still failures" '[.cases[] | [.verdict, .baseline, .excused]]' \
    '[["pass","pass",null],["fail","fail",true],["fail","fail",true]]'
contains "which a CI server shows as skipped" "$(<junit.xml)" 'tests="3" failures="0" errors="0" skipped="2"'
run_cases -p shm --baseline baseline.json two.yaml -D n=3
exits "one that it lacks does" 1
write_failing one.yaml
run_cases -p shm --baseline baseline.json --junit junit.xml one.yaml
exits "and so does a pass that fails" 1
contains "which is named" "$(<stdout)" "#   one on shm: pass -> fail"
contains "and is a failure in JUnit" "$(<junit.xml)" 'type="wrong-result"'
write_passing other.yaml
fabdiag run -p shm --baseline baseline.json other.yaml
exits "a baseline of other cases gives no answer" 3 "no case in common"
fabdiag run -p shm --baseline baseline.json --strict two.yaml
exits "--strict leaves the answer to the baseline" 0
fabdiag run -p shm --baseline baseline.json --html ./baseline.json one.yaml
exits "no output may replace it, by any name" 2 "would overwrite"
fabdiag run -p shm --json new --junit "$PWD/new" one.yaml
exits "or another output" 2 "named twice"
fabdiag run -p shm --baseline absent.json one.yaml
exits "a missing baseline stops the run" 2 absent.json

write_passing one.yaml
jq '.cases[1].verdict = "known" | .cases[2].kind = "crash"' baseline.json >edited.json
run_cases -p shm --baseline edited.json --junit junit.xml one.yaml two.yaml
exits "a failure that was known, or of another kind, is not excused" 1
contains "in JUnit either" "$(<junit.xml)" 'tests="3" failures="2"'
mkdir set
cp one.yaml other.yaml set
fabdiag run -p shm --json set.json set
fabdiag run -p shm --baseline set.json set --case "$(jq -r '.cases[0].id' set.json)"
exits "a run may select less than its baseline" 0
contains "and says so" "$(<stdout)" "lacks 1 of the baseline's cases"
rm set/other.yaml
fabdiag run -p shm --baseline set.json set
exits "but the same selection must not lose a case" 3
contains "which is named" "$(<stdout)" "other on shm: pass -> not run"
FI_PROVIDER=shm,tcp,ofi_rxm fabdiag run -p all --json all.json one.yaml
FI_PROVIDER=shm fabdiag run -p all --baseline all.json one.yaml
exits "or a provider" 1

fabdiag run -p shm,tcp --json earlier.json one.yaml two.yaml -D n=7,8
jq '(.cases[] | select(.id == "two[n=7]" and .provider == "shm")).verdict = "pass"' earlier.json >edited.json
run_cases --rerun edited.json
results_are "a rerun has the failures, each on its provider and with its -D" \
    '[.cases[] | "\(.id) \(.requested_provider)"] | sort | join(", ")' "two[n=7] tcp, two[n=8] shm, two[n=8] tcp"
fabdiag run -p shm --json clean.json one.yaml
fabdiag run --rerun clean.json
exits "without failures there is nothing to do" 0 "nothing to rerun"

ran() { results_are "$1" '[.cases[] | "\(.id) \(.provider[:3])"] | sort | join(", ")' "$2"; }
cp one.yaml "it's late.yaml"
fabdiag run -x -p shm,tcp --json first.json other.yaml two.yaml "it's late.yaml" -D 'n=7, 8'
left="it's late shm, it's late tcp, other tcp, two[n=7] shm, two[n=7] tcp, two[n=8] shm, two[n=8] tcp"
run_cases --rerun first.json
ran "a rerun has what -x never reached, on every provider" "$left"
fabdiag run -x --rerun first.json --json second.json
run_cases --rerun second.json
ran "and so has a rerun of a rerun" "$left"
fabdiag compare first.json first.json
exits "a run that -x has stopped gives no answer" 3 "cut short"
capture "$TOP/examples/provider-page.sh" first.json
exits "and no page" 5 "cut short"
rm "it's late.yaml"
fabdiag run --rerun first.json
exits "a scenario that has gone is an error" 2 "never reached"

echo 'steps: [sleep: 1h]
timeout: 2h' >endless.yaml
"$FABDIAG" run -p shm --set run.jobs=1 --json interrupted.json one.yaml endless.yaml other.yaml >progress 2>&1 &
eventually grep -q '^ok 1' progress
kill -TERM $!
wait $!
write_passing endless.yaml
run_cases --rerun interrupted.json
ran "a rerun finishes an interrupted run" "endless shm, other shm"
jq 'del(.command)' interrupted.json >edited.json
fabdiag run --rerun edited.json
exits "which takes its command line" 2 "lack the command"
jq '.cases[0].verdict = "fail"' clean.json >edited.json
echo 'tune: {retransmits: 0}' >>one.yaml
fabdiag run --rerun edited.json
exits "a failure that now skips is not mended" 3 "may still be broken"
write_passing one.yaml

# The branches start in a random order, so the cancel comes either before or after the message.
cat >race.yaml <<'END'
steps:
  - recv: {rank: 1, id: in, size: 8, tag: 1}
  - parallel:
      - - cancel: in
      - - send: {rank: 0, to: 1, size: 8, tag: 1}
  - wait: {for: in, expect: FI_ECANCELED}
END
run_cases -p shm --repeat 60 race.yaml
exits "a case that fails sometimes fails" 1
results_are "and has its rate" '.cases[] | [.runs, .failures > 0, .failures < .runs]' '[60,true,true]'
contains "in the report too" "$(<stdout)" "$(jq .cases[0].failures results.json) of 60 runs"
fabdiag run --repeat 0 one.yaml
exits "no rounds" 2 "--repeat takes a number"

cat >sweep.yaml <<'END'
matrix: {size: [8, 1KiB, 64KiB]}
steps: [pingpong: {id: lat, between: [0, 1], size: $size, iterations: 50}]
END
run_cases -p shm --repeat 3 --format pretty --html report.html sweep.yaml two.yaml
results_are "repeats measure the noise" '.cases[0].measures.lat.noise >= 0' true
is "a sweep is a table, with the threshold in its place" \
    "$(sed -n '/^sweep on shm/,/^$/p' stdout | awk 'NR > 2 && NF { print $1 }' | xargs)" "8 1 --- 64"
contains "the page has its curve" "$(<report.html)" "<polyline"
contains "and a failure's explanation" "$(<report.html)" FI_ECANCELED
is "and loads nothing" "$(grep -Eci 'src=|<link|<script|url\(|href="[^#]' report.html)" 0
if (($(nproc) > 1)); then
    results_are "ranks that measure get a CPU each" '.cases[0].cpus | unique | length' 2
else
    skip "ranks that measure get a CPU each" "there is one CPU"
fi
cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
capture taskset -c "$cpu" "$FABDIAG" run -p shm --json results.json -D size=8 sweep.yaml
results_are "or the result says that there were too few" '.cases[0] | [.cpus, .oversubscribed]' '[null,true]'

library=$(dirname "$(jq -r .library clean.json)")
capture "$TOP/examples/accept-upgrade.sh" "$library" -p shm one.yaml two.yaml
is "an upgrade to the same library is accepted" "$status $(head -n 1 upgrade.md)" "0 # No regression"
LAUNCH=false capture "$TOP/examples/accept-upgrade.sh" "$library" -p shm one.yaml
exits "but not on the last try's results, when the launcher fails" 2
capture "$TOP/examples/accept-upgrade.sh" "$library" -x -p shm one.yaml two.yaml
exits "nor on runs that stopped early" 3
printf '#!/bin/sh\nexec "%s" run -p shm %s\n' "$FABDIAG" skipping.yaml >skips
chmod +x skips
write_passing skipping.yaml 'tune: {retransmits: 0}'
FABDIAG=./skips RESULTS=prolog.json capture "$TOP/examples/node-prolog.sh"
exits "the prolog refuses a node on which everything is skipped" 1 "not healthy"
PROVIDER=shm RESULTS=prolog.json capture "$TOP/examples/node-prolog.sh"
exits "and accepts one that works" 0
mkdir launcher
printf '#!/bin/sh\nshift\nexec "$@"\n' >launcher/srun
chmod +x launcher/srun
nightly() { PATH=$PWD/launcher:$PATH capture bash "$TOP/examples/nightly.sbatch" nights -p shm "$@"; }
nightly skipping.yaml
is "a night of skips is no baseline" "$status $(compgen -G 'nights/base*')" "3 "
nightly one.yaml
is "but one that has tested something is" "$status $(compgen -G 'nights/base*')" "0 nights/baseline.json"
bisects() {
    capture "$TOP/examples/bisect.sh" "$3" "$library" -p "$4" "$5"
    exits "bisect: $1" "$2"
}
bisects good 0 true shm one.yaml
bisects bad 1 true shm two.yaml
bisects "a commit that does not build" 125 false shm one.yaml
bisects "one without the provider" 125 true absent one.yaml
capture "$TOP/examples/bisect.sh" true "$library" -p shm --libfabric absent one.yaml
exits "bisect: a rerun line's own --libfabric is overruled" 0
bisects "a mistake ends the search" 128 true shm absent.yaml
fabdiag lint "$TOP/examples"
exits "the examples' scenarios are valid" 0

done_testing
