#!/bin/bash
# Device memory, on the stand-in for the CUDA driver, whose pointers fault on the host.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

export LD_LIBRARY_PATH=$BUILD/t/cuda${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export FI_PROVIDER_PATH=$BUILD/t/strict STRICT_BASE=shm
# A fault is the answer here, and no finding of a sanitizer's.
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}handle_segv=0
case_of() { jq -r --arg id "$1" ".cases[] | select(.id == \$id) | $2" results.json; }

CUDA_VISIBLE_DEVICES='' run_cases -p shm device
exits "without a GPU the scenarios fail nothing" 0
results_are "they skip, and say why" '[.cases[] | "\(.verdict): \(.message)"] | unique' \
    '["skip: it needs device memory: there is no usable GPU (cuInit returned CUDA_ERROR_NO_DEVICE)"]'

run_cases --format pretty -p shm -D size=8 device/{plain-pointer,registered-pointer,staged,rma}
exits "a provider that crashes on a GPU pointer fails nothing" 0
is "the crash is the answer" "$(case_of 'device/plain-pointer[side=send,size=8]' '"\(.verdict) \(.answer)"')" "pass crashes"
contains "which the report shows" "$(<stdout)" "size=8]  crashes: rank 0 was killed by SIGSEGV in fi_tsend"
is "a refusal is another" "$(case_of 'device/registered-pointer[size=8]' .observed.answer)" "refused cleanly"
is "and skips a scenario that is no question" "$(case_of device/rma .verdict)" skip
is "staging works without the provider's help" "$(case_of device/staged .measures.staged.messages)" 64

STRICT_MODES=hmem,prov-key,virt-addr run_cases -p strict -D size=64KiB \
    device/{registered-pointer,messages,rma,reallocated,direct-or-staged} "$SCENARIOS/device.yaml"
each_case_passes "where device memory is taken"
is "the answer is then that it works" "$(case_of 'device/registered-pointer[size=64KiB]' .answer)" works
is "direct and staged are measured side by side" \
    "$(case_of 'device/direct-or-staged[size=64KiB]' '.measures | .direct.bytes_per_s > 0 and .staged.bytes_per_s > 0')" true

STRICT_MODES=stale-hmem run_cases -p strict device/reallocated
results_are "a registration that outlives its memory is caught on either side" \
    '[.cases[] | [.kind, (.message | contains("stale registration"))]]' '[["corrupt",true],["corrupt",true]]'

gpu='.checks[] | select(.id == "gpu") | "\(.status): \(.message)"'
STRICT_MODES=hmem fabdiag doctor -p strict --json results.json
results_are "doctor finds the GPU ready" "$gpu" "ok: strict registers memory of the Stand-in GPU 0"
fabdiag doctor -p shm --json results.json
contains "or the provider not" "$(jq -r "$gpu" results.json)" "warn: the GPU works, but shm takes no device memory"

printf '%s\n' 'steps:' '  - alloc: {rank: 0, id: memory, size: 8, kind: device}' \
    '  - remap: {buffer: memory, how: munmap}' >unmap.yaml
fabdiag lint unmap.yaml
exits "device memory cannot be unmapped" 2 "only 'malloc' can replace a buffer of kind device"

write_failing asks.yaml 'question: true'
run_cases -p shm asks.yaml
results_are "any scenario can be a question" '.cases[0] | [.verdict, .answer]' '["pass","misbehaves"]'

done_testing
