#!/bin/bash
# The cache scenarios and the smoke set on a real registration cache: verbs;ofi_rxm over Soft-RoCE,
# in an emulated guest. The results go to the folder KEEP_RESULTS, if that is set.
keep=${KEEP_RESULTS:+$(realpath -m -- "$KEEP_RESULTS")}
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

RIG=$TOP/t/rigs/verbs-vm.sh
command -v qemu-system-x86_64 >/dev/null || missing_rig "the verbs rig needs QEMU; see $RIG --help"
export FABDIAG_VM_TIMEOUT=2400 FABDIAG_VM_MEM=4096

# Emulation slows a rank down without making it wait for a CPU, so deadlines must be told.
in_guest() { "$RIG" "$FABDIAG" run -p verbs --time-scale 4 --set run.jobs=3 "$@"; }

verdicts_of() {
    jq -r --arg part "$1" '[.cases[] | select(.id | contains($part)) | .verdict] | unique | join(" ")' \
        results.json
}

# The default monitor is memhooks here, so its cases would only repeat those. A case costs seconds,
# so unless the results are to be kept, one way of replacing pages stands for the seven.
ways=(-D 'how=munmap')
[[ -z $keep ]] || ways=()
capture in_guest -t mr-cache -t smoke -D monitor=memhooks,userfaultfd "${ways[@]}" --json results.json
echo "# $(tail -n 1 stdout | cut -c 3-)"
[[ -z $keep ]] || cp results.json "$keep/verbs.json"
has_no_unexplained_failure "verbs"

is "the cache is proved, so its scenarios pass and do not skip" "$(verdicts_of mr-cache/reuse-)" pass
is "eviction is seen at both limits" "$(verdicts_of mr-cache/entry-limit) $(verdicts_of mr-cache/byte-limit)" "pass pass"
is "memhooks sees libc's munmap" "$(verdicts_of monitor=memhooks,via=libc,how=munmap)" pass
is "userfaultfd sees the system call" "$(verdicts_of monitor=userfaultfd,via=syscall,how=munmap)" pass
is "nothing is stale with the cache off" "$(verdicts_of replaced-without-cache)" pass

stale='.cases[] | select(.id == "mr-cache/replaced-send-buffer[monitor=memhooks,via=syscall,how=munmap]")'
results_are "a stale registration is corrupt" "$stale | .kind" corrupt
message=$(jq -r "$stale | .message" results.json)
contains "the bytes are named as the earlier message's" "$message" "is the earlier message's"
contains "and so is the setting that avoids it" "$message" FI_MR_CACHE_MONITOR=disabled

capture "$RIG" sh -c "'$FABDIAG' doctor -p verbs --time-scale 4 --json root.json >/dev/null
    FI_MR_CACHE_MONITOR=disabled '$FABDIAG' doctor -p verbs --time-scale 4 --json off.json"
finding() { jq -r --arg id "$1" '.checks[] | select(.id == $id) | "\(.status): \(.message)"' "$2"; }
is "doctor proves the cache" "$(finding cache-monitor root.json)" \
    "ok: the cache of verbs;ofi_rxm hits, and sees a munmap"
contains "and sees when it is off" "$(finding cache-monitor off.json)" "is off, as the environment asks"
contains "it reads the port" "$(finding ports root.json)" "rxe0:1 is up"

done_testing
