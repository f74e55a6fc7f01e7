#!/bin/bash
# Mistakes in a scenario are refused with FILE:LINE:COLUMN and a way to mend them.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

# refuses NAME LINE:COLUMN PART, with the scenario on standard input.
refuses() {
    cat >bad.yaml
    fabdiag lint bad.yaml
    if [[ $status == 2 && $(<stderr) == "bad.yaml:$2: "*"$3"* ]]; then
        pass "$1"
    else
        fail "$1" "expected: exit 2, bad.yaml:$2: $3" "     got: exit $status, $(<stderr)"
    fi
}

# refuses_steps NAME LINE:COLUMN PART STEP...: the first step is on line 2, from column 3.
refuses_steps() { refuses "$1" "$2" "$3" < <(echo steps: && printf -- '- %s\n' "${@:4}"); }

# refuses_keys NAME LINE:COLUMN PART KEYS
refuses_keys() { refuses "$1" "$2" "$3" <<<"$4"$'\nsteps: [sleep: 1ms]'; }

refuses "an empty file" 1:1 "the file is empty" </dev/null
refuses "a list" 1:1 "a scenario is a map" <<<'- sleep: 1ms'
refuses "no steps" 1:1 "needs 'steps'" <<<'about: nothing'
refuses "an empty list of steps" 1:8 "is empty" <<<'steps: []'
refuses "a bracket left open" 2:1 "from line 1" <<<'steps: [sleep: 1ms'
refuses "a tab" 2:1 "a tab indents this line" <<<$'steps:\n\t- sleep: 1ms'
refuses "no-break spaces as indentation" 2:1 "no-break space" <<<$'steps:\n\xc2\xa0\xc2\xa0- sleep: 1ms'
refuses "Latin-1" 1:12 "save the file as UTF-8" <<<$'about: caf\xe9 au lait\nsteps: [sleep: 1ms]'
refuses "an alias without an anchor" 1:8 "no anchor '&other'" <<<'steps: *other'
refuses "a field beside its step" 3:3 "'rank' stands beside 'pause'" <<<$'steps:\n- pause:\n  rank: 1'
refuses "a later document" 3:9 "unknown step" <<<$'steps: [sleep: 1ms]\n---\nsteps: [slep: 1ms]'

refuses_keys "a misspelt key" 1:1 "did you mean 'matrix'?" 'matirx: {}'
refuses_keys "a duplicate key" 2:1 "duplicate key 'ranks', first given on line 1" $'ranks: 2\nranks: 3'
refuses_keys "a newer language" 1:10 "needs a newer fabdiag" $'version: 2\nnovelty: 1'
refuses_keys "no ranks" 1:8 "at least 1" 'ranks: 0'
refuses_keys "placement" 1:12 "did you mean 'within'?" 'placement: withn'
refuses_keys "needs" 1:9 "did you mean 'rendezvous'?" 'needs: [rendevous]'
refuses_keys "tune" 1:8 "did you mean 'mr-cache'?" 'tune: {mr_cache: off}'
refuses_keys "endpoint" 1:12 "did you mean 'cq-size'?" 'endpoint: {cq_size: 8}'
refuses_keys "hold" 1:18 "did you mean 'kdreg'?" 'endpoint: {hold: kdrag}'
refuses_keys "limits" 1:10 "did you mean 'files'?" 'limits: {file: 8}'
refuses_keys "a timeout without a unit" 1:10 "time" 'timeout: 5'
refuses_keys "a variable without values" 1:16 "at least one value" 'matrix: {size: []}'
refuses_keys "a built-in variable" 1:10 "is built in" 'matrix: {ranks: [2]}'
refuses_keys "a repeated value" 1:1 "already defined" 'matrix: {size: [8, 8]}'
for name in LD_PRELOAD FI_PROVIDER_PATH FI_LOG_LOCATION; do
    refuses_keys "$name, which reaches beyond data" 1:7 "cannot set $name" "env: {$name: x}"
done

refuses_steps "a misspelt step" 2:3 "did you mean 'recv'?" 'rcev: {rank: 1, size: 8}'
refuses_steps "a misspelt field" 2:19 "did you mean 'size'?" 'recv: {rank: 1, sise: 8}'
refuses_steps "a missing field" 2:3 "send needs 'to'" 'send: {rank: 0, size: 8}'
refuses_steps "no memory" 2:3 "needs 'size' or 'buffer'" 'recv: {rank: 1}'
refuses_steps "a rank too many" 2:10 "there is no rank 2" 'pause: 2'
refuses_steps "a negative size" 2:25 "at least 0" 'recv: {rank: 1, size: 1 - 2}'
refuses_steps "a time as a size" 2:25 "'size' must be" 'recv: {rank: 1, size: 8ms}'
refuses_steps "a bare time" 2:10 "time" 'sleep: 5'
refuses_steps "an unknown unit" 2:10 "unknown unit 'sec'" 'sleep: 5sec'
refuses_steps "a decimal comma" 2:10 "write decimals with a point" 'sleep: 0,5s'
refuses_steps "a comma inside braces" 2:25 "quotes" 'recv: {rank: 1, size: min(1, 2)}'
refuses_steps "a tag beyond 64 bits" 2:33 "64 bits" 'recv: {rank: 1, size: 8, tag: 0x10000000000000000}'
refuses_steps "a misspelt variable" 2:10 "did you mean 'page_size'?" "check: \$pagesize > 0"
refuses_steps "when among the fields" 2:26 "goes beside" 'pause: {rank: 1, when: 1}'
refuses_steps "fields that clash" 2:46 "'tag' cannot go with 'multi'" \
    'recv: {rank: 1, size: 8, multi: true, tag: 1}'
refuses_steps "a field without its partner" 2:36 "'ignore' needs 'tag'" \
    'recv: {rank: 1, size: 8, ignore: 1}'

receive='recv: {rank: 1, id: first, size: 8}'
refuses_steps "a misspelt id" 3:9 "did you mean 'first'?" "$receive" 'wait: frist'
refuses_steps "an id before its step" 2:9 "no step that runs before" 'wait: first' "$receive"
refuses_steps "an id twice" 3:23 "already used at line 2" "$receive" "$receive"
refuses_steps "an id of another kind" 3:9 "wanted here: alloc" "$receive" 'free: first'
refuses_steps "an id from a round" 3:9 "one round" "repeat: {times: 2, steps: [$receive]}" 'wait: first'
refuses_steps "a misspelt status" 3:30 "did you mean 'FI_ECANCELED'?" "$receive" \
    'wait: {for: first, expect: FI_ECANCELLED}'
refuses_steps "a misspelt result" 3:10 "did you mean 'failed'?" "$receive" "check: \$first.faild == 0"

buffer='alloc: {rank: 1, id: memory, size: 64}'
region='register: {id: region, buffer: memory}'
refuses_steps "posting on a paused rank" 3:3 "rank 1 is paused" 'pause: 1' "$receive"
refuses_steps "posting on a frozen rank" 3:3 "rank 1 is frozen" 'freeze: 1' "$receive"
refuses_steps "posting on a closed rank" 3:3 "rank 1 is closed" 'close: 1' "$receive"
refuses_steps "waiting on a dead rank" 4:3 "rank 1 is killed" "$receive" 'kill: 1' 'wait: first'
refuses_steps "a stream to a dead rank" 3:3 "rank 1 is killed" 'kill: 1' 'stream: {rank: 0, to: 1, size: 8}'
refuses_steps "freeing a busy buffer" 4:3 "wait for that first" \
    "$buffer" 'recv: {rank: 1, buffer: memory}' 'free: memory'
refuses_steps "remapping a registered buffer" 4:3 "deregister it first" \
    "$buffer" "$region" 'remap: {buffer: memory, how: munmap}'
refuses_steps "using a freed buffer" 4:27 "has been freed" \
    "$buffer" 'free: memory' 'recv: {rank: 1, buffer: memory}'
refuses_steps "another process's buffer" 3:27 "belongs to rank 1" \
    "$buffer" 'recv: {rank: 0, buffer: memory}'
refuses_steps "past a buffer's end" 3:27 "reaches byte 65" \
    "$buffer" 'recv: {rank: 1, buffer: memory, at: 1, size: 64}'
refuses_steps "deregistering twice" 5:3 "no longer registered" \
    "$buffer" "$region" 'deregister: region' 'deregister: region'
refuses_steps "malloc on a mapping" 3:32 "kind heap" "$buffer" 'remap: {buffer: memory, how: malloc}'
refuses_steps "pausing half of a shared queue" 2:26 "cqs: separate" 'pause: {rank: 1, only: tx}'

refuses "the limit on size" 1:1 "limit of 1 MiB" < <(yes '# padding' | head -c 1048577)
refuses_keys "the limit on depth" 1:40 "limit of 32 levels" "about: $(printf '[%.0s' {1..40})"
refuses_keys "the limit on cases" 1:308 "limit of 10,000 cases" \
    "matrix: {a: [$(seq -s, 100)], b: [$(seq -s, 101)]}"
refuses_steps "the limit on operations" 2:3 "limit of 10 million operations" \
    'recv: {rank: 1, size: 0, count: 10000001}'
refuses "the limit on nodes" 5:38 "limit of 100,000 nodes" <<'END'
a: &a [x, x, x, x, x, x, x, x, x, x]
b: &b [*a,*a,*a,*a,*a,*a,*a,*a,*a,*a]
c: &c [*b,*b,*b,*b,*b,*b,*b,*b,*b,*b]
d: &d [*c,*c,*c,*c,*c,*c,*c,*c,*c,*c]
e: &e [*d, *d, *d, *d, *d, *d, *d,   *d]
END

write_passing good.yaml
fabdiag run -p shm good.yaml bad.yaml
exits "run refuses a bad scenario too" 2 "bad.yaml:5:38: "
is "and runs nothing, not even the good one" "$(<stdout)" ""

echo 'steps: [alloc: {rank: 0, id: vast, size: 4096TiB}]' >vast.yaml
fabdiag run -p shm vast.yaml
exits "the limit on memory" 2 "free memory"

cat >late.yaml <<'END'
steps:
  - sample: {rank: 0, id: now}
  - pause: 1
    when: $now.rss > 0
  - recv: {rank: 1, size: 8}
END
fabdiag run -p shm late.yaml
exits "what only the run shows to be illegal is still the scenario's fault" 2 "late.yaml:5:5: "

# refused_when_run NAME STEPS PART
refused_when_run() {
    echo "steps: [$2]" >late.yaml
    fabdiag run -p shm late.yaml
    exits "$1" 2 "$3"
}
refused_when_run "a wait for what went with its endpoint" \
    '{recv: {rank: 1, id: a, size: 8}}, {reopen: 1}, {wait: a}' "its endpoint has gone"
# shellcheck disable=SC2016 # a scenario's variable
refused_when_run "a receive that would take a ping-pong's messages" \
    '{recv: {rank: 1, size: 8, tag: 0, ignore: $tag_mask}}, {pingpong: {between: [0, 1], size: 8}}' \
    "tags with the highest bit set"
refused_when_run "a remap of a page that is partly registered" \
    '{alloc: {rank: 0, id: b, size: 8KiB}}, {register: {id: r, buffer: b, size: 8}},
    {remap: {buffer: b, how: munmap, at: 100, size: 8}}' "while it is registered"

fabdiag run -p shm --json good.yaml bad.yaml
exits "--json does not take a scenario for its file" 2 "looks like a scenario"
contains "and leaves that scenario alone" "$(<good.yaml)" "steps:"

done_testing
