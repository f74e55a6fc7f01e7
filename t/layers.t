#!/bin/bash
# The check of includes that `make lint` runs, on a small tree with the real table of layers;
# and the compiler's check that no kind of operation is forgotten.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

# with_includes [FILE HEADER]...
with_includes() {
    rm -rf tree
    mkdir -p tree/{docs,include,src}
    cp "$TOP/docs/architecture.md" tree/docs/
    for (( ; $#; )); do
        mkdir -p "tree/${1%/*}"
        echo "#include \"$2\"" >>"tree/$1"
        shift 2
    done
    capture "$TOP/.ci/layers" tree
}

with_includes src/run/a.c fabdiag/control/tree.h src/worker/memory/a.c ../rank.h src/tui/a.c fabdiag/util/text.h
exits "what the table allows" 0
with_includes src/model/a.c fabdiag/interpret/leader.h
exits "a layer above" 1 "model may not include interpret"
with_includes src/util/a.c fabdiag/protocol/frame.h
exits "a base layer above" 1 "util may not include protocol"
with_includes src/run/a.c ../control/heartbeat.h
exits "a private header" 1 "is private to control"
with_includes src/new/a.c fabdiag/util/text.h
exits "a layer that the table lacks" 1 "new may not include util"
with_includes src/run/a.c b.h src/run/b.c a.h
exits "two modules that include each other" 1 loop

# compile_with_row ROW: model/calls.h, with one more kind of operation.
compile_with_row() {
    mkdir -p changed/fabdiag/protocol
    sed "s/^#define OPERATION_ROWS(ROW)/& $1/" "$TOP/include/fabdiag/protocol/operation.h" >changed/fabdiag/protocol/operation.h
    capture make -s -C "$TOP" BUILD="$PWD/out" CC="${CC:-cc} -I$PWD/changed" -B "$PWD/out/src/scenario/lowering.o"
}

compile_with_row ''
exits "the rows compile as they are" 0
compile_with_row 'ROW(OPERATION_NEW, .name = "new")'
exits "a kind of operation that has no call does not" 2 OPERATION_NEW

done_testing
