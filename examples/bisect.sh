#!/bin/bash
# Finds the commit of libfabric that broke a case. In libfabric's checkout:
#   git bisect start BAD GOOD
#   git bisect run .../examples/bisect.sh 'BUILD COMMAND' LIBRARY_FOLDER [OPTION | SCENARIO]...
# Your build command must leave libfabric.so.1 in that folder. The rest is for `fabdiag run`: take
# it from the failure's rerun line, and add --repeat 20 if the case fails only sometimes.
# Set FABDIAG if fabdiag is not in PATH.
set -u
UNTESTABLE=125
ABORT=128
(($# >= 3)) || { echo "usage: ${0##*/} BUILD_COMMAND LIBRARY_FOLDER OPTION..." >&2 && exit $ABORT; }

sh -c "$1" || exit $UNTESTABLE
# With --strict, a known defect is as bad as any other, and nothing but skips is not good.
# The last --libfabric counts, so one that came with the rerun line does no harm.
"${FABDIAG:-fabdiag}" run --strict --fail-fast "${@:3}" --libfabric "$2"
case $? in
0) exit 0 ;;
1) exit 1 ;;
3) exit $UNTESTABLE ;;
*) exit $ABORT ;;
esac
