#!/bin/bash
# When task 0 dies, a link that it has cut is mended, and the results so far remain.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tasks.sh
. "$TOP/t/tasks.sh"

kill_tasks() {
    kill -KILL "$@"
    await_job
} 2>/dev/null

write_passing first.yaml
write_failing second.yaml
printf 'timeout: 1h\nsteps: [sleep: 10min]\n' >endless.yaml
echo '{"earlier": true}' >results.json
echo earlier >junit.xml
"$FABDIAG" run -p shm --set run.jobs=1 --json results.json --junit junit.xml \
    first.yaml second.yaml endless.yaml >stdout 2>stderr &
tasks=($!)
has_two_cases() { [[ $(jq '.cases | length' results.json 2>&1) == 2 ]]; }
eventually has_two_cases
kill_tasks "${tasks[0]}"
results_are "the results so far survive SIGKILL" \
    '[.total, [.cases[].verdict], .summary.pass, .summary.fail, has("stopped")]' '[3,["pass","fail"],1,1,true]'
check "they fit the schema" "$BUILD/t/tools/schema" "$TOP/data/results.schema.json" results.json
contains "JUnit does not pass for a finished run" "$(<junit.xml)" '<error message="the run was killed'
fabdiag report results.json --out reported
exits "they can be read" 0
run_cases -p shm first.yaml
results_are "a run that ends is not marked" 'has("stopped")' false

if ! unshare -ru true 2>/dev/null; then
    skip "a cut link" "there are no user namespaces"
    done_testing
    exit
fi

cat >switch <<'END'
#!/bin/sh
shift
echo "$* on $(uname -n)" >>switched
[ "$1" = down ] || [ ! -e jammed ]
END
chmod +x switch
cat >cut.yaml <<'END'
timeout: 1h
steps:
  - link: {between: [0, 1], state: down}
  - link: {between: [0, 1], state: up}
  - link: {between: [0, 1], state: down}
  - sleep: 10min
END

has_cut_again() { [[ $(grep -cs ^down switched) == 2 ]]; }
# Task 0 has told of the command's end by the time that it has reaped it.
has_no_command() { [[ -z $(ps -o comm= --ppid "${tasks[0]}" | sed /fabdiag/d) ]]; }

# cut_link HOST...: starts a task on each, and returns once the link is down.
cut_link() {
    local rank=0 host
    new_job
    rm -f switched
    for host; do
        # shellcheck disable=SC2016 # for the inner shell
        unshare -ru sh -c 'hostname "$0" && exec "$@"' "$host" \
            env --default-signal=QUIT "${launcher[@]}" PMI_RANK=$rank PMI_SIZE=$# "$FABDIAG" run -p tcp -d lo \
            --set control.fanout=2 --set 'fault.link-command=./switch hunter2' --json results.json \
            first.yaml cut.yaml >>stdout 2>>stderr &
        tasks[rank++]=$!
    done
    eventually has_cut_again && eventually has_no_command
}
mendings() { tail -n +4 switched; }

cut_link a b
contains "how to mend a link is said as it is cut" "$(<stderr)" "run: <fault.link-command> up a b"
kill_tasks "${tasks[0]}"
is "after SIGKILL another task mends it" "$(mendings)" "up a b on b"
contains "and says so" "$(<stderr)" "task 1 on b has"
lacks "the command's text is never printed" "$(cat stdout stderr)" hunter2
results_are "the results remain" '[.cases[].id, has("stopped")]' '["first",true]'

cut_link a a a b
kill_tasks "${tasks[@]:0:3}"
is "so it does when task 0's whole node dies" "$(mendings)" "up a b on b"

cut_link a b
touch jammed
kill_tasks "${tasks[0]}"
rm jammed
contains "if it cannot, it says how" "$(<stderr)" "exited with code 1; to mend the link by hand"

for signal in QUIT USR1; do
    cut_link a b
    kill -$signal "${tasks[@]}"
    await_job
    exits "SIG$signal for all tasks ends the run in order" $((128 + $(kill -l $signal))) interrupted
    is "and task 0 alone mends the link" "$(mendings)" "up a b on a"
done

done_testing
