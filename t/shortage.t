#!/bin/bash
# Every command when memory or descriptors are short, or when a signal comes early.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

write_passing one.yaml
write_failing two.yaml

# limited OPTION VALUE ARGUMENT...
limited() { (ulimit "$1" "$2" && exec "$FABDIAG" "${@:3}"); }

# Under limits that rise until it succeeds, a command either exits 3 or writes the whole of its output.
survives_any_limit() {
    local limit=$least endings=""
    "$FABDIAG" "$@" --json whole.json >/dev/null
    for ((status = 3; status == 3; limit += 700)); do
        echo earlier >out.json
        capture limited -v $limit "$@" --json out.json
        ((status != 3)) || endings+="$(<stderr): $(<out.json)"$'\n'
    done
    is "$1 says that memory ran out, and leaves the file alone" "$(printf %s "$endings" | sort -u)" \
        "fabdiag: out of memory: earlier"
    is "until it has enough" "$status $(cksum <out.json) $(compgen -G '*.tmp')" "0 $(cksum <whole.json) "
}

if (unset ASAN_OPTIONS UBSAN_OPTIONS && limited -v 1000000 --version) >/dev/null 2>&1; then
    for ((least = 4000; ; least += 500)); do (limited -v $least --version) >/dev/null 2>&1 && break; done 2>/dev/null
    fabdiag run -p shm --json ran.json one.yaml
    jq '.cases |= [.[0] | .id = "case \(range(1500))"] | .total = 1500' ran.json >old.json
    jq '.cases[].observed.text = "x" * 1000' old.json >new.json
    survives_any_limit compare old.json new.json
    write_passing many.yaml "matrix: {a: [$(seq -s, 70)], b: [$(seq -s, 70)]}"
    survives_any_limit list many.yaml
else
    skip "memory that runs out" "a sanitizer needs more address space than any limit gives"
fi

if unshare -rm true 2>/dev/null; then
    # shellcheck disable=SC2016 # for the other shell
    capture unshare -rm sh -c 'mount -t tmpfs -o ro none /dev/shm && exec "$@"' sh "$FABDIAG" run -p shm one.yaml
    exits "a read-only /dev/shm is the node's fault" 3 "cannot write to /dev/shm"
else
    skip "a read-only /dev/shm" "it needs user namespaces"
fi

# Each case needs new descriptors for its workers.
cat >later.yaml <<END
matrix: {n: [$(seq -s, 5000)]}
steps: [sleep: 20ms]
END
(ulimit -n 256 && exec "$FABDIAG" run -p shm --set run.jobs=1 later.yaml) >stdout 2>stderr &
run=$!
has_port() { address=$(jq -er .address "$XDG_STATE_HOME"/fabdiag/* 2>/dev/null); }
eventually has_port
for ((connected = 0; connected < 300; connected++)); do
    # shellcheck disable=SC2034 # it only has to stay open
    exec {connection}<>"/dev/tcp/${address/://}" || break
done
wanted=$(($(grep -c '^ok' stdout) + 15))
eventually grep -qE "^(ok $wanted |Bail out)" stdout
kill -TERM $run
wait $run
is "idle connections to the view's port leave a run its descriptors" "$connected $?" "300 143"

# A library that is a pipe never loads, so each command is still waiting for it.
mkdir stuck
mkfifo stuck/libfabric.so.1
has_child() { [[ -n $(ps -o pid= --ppid "$1") ]]; }
for command in info params 'params -p shm' doctor triage links explore 'run one.yaml' 'report --out bug two.yaml'; do
    read -ra words <<<"$command"
    "$FABDIAG" "${words[@]}" --libfabric stuck --json early.json >stdout 2>stderr &
    eventually has_child $!
    kill -TERM $!
    wait $!
    status=$?
    exits "$command exits 143 on SIGTERM" 143 "interrupted by SIGTERM"
done

done_testing
