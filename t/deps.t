#!/bin/bash
# .ci/deps, on a PATH where apt-get and sudo are stubs that only take notes.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

# stub NAME SCRIPT
stub() {
    rm -f "bin/$1" # a link to the real program must not be written through
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# machine USER_ID [MISSING]...: MISSING is a program or a header, and apt-get brings it back.
machine() {
    local name
    rm -rf bin shelf
    mkdir bin shelf
    : >calls
    for name in env grep mktemp mv rm; do ln -s "$(command -v "$name")" bin/; done
    for name in pkg-config prove jq ps script tmux readelf curses.h libdwfl.h fabric.h yaml.h jansson.h stdio.h; do
        stub "$name" true
    done
    stub id "echo $1"
    # shellcheck disable=SC2016 # for the stubs to expand
    {
        stub cc 'header=$(grep -o "[a-z]*\.h"); test -e "bin/$header"'
        stub sudo 'echo sudo >>"${0%/*}/../calls"; exec "$@"'
        stub apt-get 'cd "${0%/*}/.."; echo "apt-get $*" >>calls; [ "$1" = update ] || mv shelf/* bin/'
    }
    for name in "${@:2}"; do mv "bin/$name" shelf/; done
}

deps() { capture env -i PATH="$SCRATCH/bin" TMPDIR="$SCRATCH" /bin/sh "$TOP/.ci/deps"; }
install='apt-get install -y --no-install-recommends'

machine 0
deps
is "with all present it does and says nothing" "$status$(cat calls stdout stderr)" 0

machine 0 jq yaml.h
deps
exits "root installs" 0
is "it updates, then installs only what is missing" "$(<calls)" \
    "apt-get update"$'\n'"$install libyaml-dev jq"

machine 1000 fabric.h
deps
exits "a user installs" 0
is "through sudo" "$(<calls)" $'sudo\napt-get update\nsudo\n'"$install libfabric-dev"

machine 0 cc pkg-config prove
deps
exits "a bare machine is set up" 0
contains "with the compiler and every library" "$(<calls)" \
    "gcc libc6-dev pkg-config libfabric-dev libyaml-dev libjansson-dev libncurses-dev libdw-dev perl"

machine 1000 sudo jansson.h
deps
exits "without sudo it gives root's command" 1 "As root, run: apt-get install libjansson-dev"
is "and tries nothing" "$(<calls)" ""

machine 1000 jansson.h
stub sudo false
deps
exits "so it does when sudo refuses" 1 "As root, run: apt-get install libjansson-dev"

machine 0 apt-get fabric.h jq
deps
exits "without apt-get it names what is missing" 1 "missing: libfabric, jq"

machine 0 yaml.h
stub apt-get true
deps
exits "an install that did not help is an error" 1 "missing: libyaml"

machine 0
mkdir real
cp bin/apt-get bin/sudo real/
capture env PATH="$SCRATCH/real:$PATH" sh "$TOP/.ci/deps"
is "the real compiler finds what built the tests" "$status$(cat calls stdout stderr)" 0

# Without a compiler `deps` fails, and a parallel make has started whatever does not wait for it.
capture make -C "$TOP" -j8 -k deps test-programs BUILD="$SCRATCH/fresh" \
    CC=false PATH="$SCRATCH/real:$PATH"
check "nothing compiles before deps has succeeded" test ! -e "$SCRATCH/fresh/t" -a ! -e "$SCRATCH/fresh/src"

done_testing
