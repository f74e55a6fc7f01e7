#!/bin/bash
# What runs between a completion and the answer to it, in an 8-byte ping-pong on shm: fabdiag's loop
# beside t/bench/bare.c. Unlike a time, it is the same on a busy machine. See t/bench/path.c.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

[[ $(uname -m) == x86_64 ]] || { echo "${0##*/}: only for x86-64" && exit; }
${CC:-cc} -O2 -D_GNU_SOURCE -shared -fPIC -o path.so "$TOP/t/bench/path.c" -ldl || exit

# count TITLE COMMAND...: the shortest path, since a side that has lost its CPU takes another.
count() {
    rm -f figures
    PATH_FIGURES=$PWD/figures LD_PRELOAD=$PWD/path.so "${@:2}" >/dev/null || exit
    sort -rn figures | awk -v title="$1" 'END { printf "  %-10s %4d instructions in %d cache lines\n", title, $1, $2 }'
}

echo 'steps: [pingpong: {between: [0, 1], size: 8, iterations: 10000, verify: false}]' >step.yaml
echo "from a completion to the next post"
count bare "$BUILD/t/bench/bare" shm latency 8 10000
count fabdiag "$FABDIAG" run -p shm step.yaml
# fabdiag-watch.so must come first, so that its work lies within the count.
# shellcheck disable=SC2016 # for the inner shell
count watched env -u LD_PRELOAD "$FABDIAG" watch -- sh -c 'LD_PRELOAD=$LD_PRELOAD:$PWD/path.so exec "$@"' sh \
    "$BUILD/t/bench/bare" shm latency 8 1000
