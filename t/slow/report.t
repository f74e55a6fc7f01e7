#!/bin/bash
# The checks in the programs of fabdiag report catch planted defects, and pass without them.
new=${LIBFABRIC_NEW:+$(realpath -m -- "$LIBFABRIC_NEW")}
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

[[ -n $new ]] || missing_rig "set LIBFABRIC_NEW to the prefix of libfabric 2.6"
export FI_PROVIDER_PATH=$BUILD/t/planted

while read -r -u 3 defect kind id; do
    PLANTED_DEFECT=$defect fabdiag report -p planted --libfabric "$new" --out "$defect" \
        --json index.json --case "$id" "${id%%[*}"
    exits "$defect is reported" 0
    PLANTED_DEFECT=$defect capture env -C "$defect" sh -c "$(jq -r '.reports[0].command' index.json)"
    is "its program shows it" "$status $(tail -n 1 stdout | cut -d: -f1)" "1 $kind"
    LD_LIBRARY_PATH=$new/lib capture "$defect/reproduce"
    is "and passes without it" "$status $(tail -n 1 stdout)" "0 ok: nothing went wrong"
done 3<<'END'
tag-bit-unchecked wrong-result rendezvous/match-tag-bits[first=recv,size=8]
eager-overtakes-rendezvous wrong-result rendezvous/order-across-sizes[tag=7,first=recv]
cancel-adds-entry wrong-result cancel/after-completion[tag=7,size=8]
cancel-scribbles-on-buffer corrupt cancel/buffer-afterwards[then=keep,size=1MiB]
largest-inject-not-copied corrupt rendezvous/inject[tag=7,size=$inject_size]
rendezvous-loses-data-flag wrong-result rendezvous/remote-data-wide[size=1MiB]
multi-offset-rounded-down corrupt rendezvous/multi-receive-reposted[size=61]
small-write-lands-late wrong-result mr-cache/access-rights[by=write,size=8]
stale-region corrupt mr-cache/replaced-region[monitor=default,via=libc,how=munmap]
misaligned-receive-padded corrupt rendezvous/misaligned[size=13]
END

done_testing
