#!/bin/bash
# A libfabric outside the system's folders is remembered, and can still be overridden.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

lacks "fabdiag itself does not link libfabric" "$(readelf -d "$FABDIAG")" libfabric

mkdir -p module/lib/pkgconfig other build
library=$("$FABDIAG" info --json - | jq -r .library)
cp "$library" module/lib/libfabric.so.1
cp "$library" other/libfabric.so.1
ln -s libfabric.so.1 module/lib/libfabric.so
cat >module/lib/pkgconfig/libfabric.pc <<END
Name: libfabric
Description: as a site's module would offer it
Version: 1
Cflags: $(pkg-config --cflags libfabric 2>/dev/null)
Libs: -L$SCRATCH/module/lib -lfabric
END

# Only the link is under test, so the objects are borrowed. Any flags that they were compiled with
# come along in MAKEFLAGS.
cp -pR "$BUILD"/{src,base.a,fabdiag} build/
PKG_CONFIG_PATH=$SCRATCH/module/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH} \
    capture make -C "$TOP" BUILD="$SCRATCH/build" "$SCRATCH/build/fabdiag-worker"
exits "the worker links through pkg-config" 0
contains "the folder is its RUNPATH" "$(readelf -d build/fabdiag-worker | grep RUNPATH)" "$SCRATCH/module/lib"

FABDIAG=$SCRATCH/build/fabdiag
LD_LIBRARY_PATH='' fabdiag info --json -
results_are "so it loads that library" .library "$(realpath module/lib/libfabric.so.1)" stdout
LD_LIBRARY_PATH=$SCRATCH/other fabdiag info --json -
results_are "LD_LIBRARY_PATH wins" .library "$(realpath other/libfabric.so.1)" stdout

done_testing
