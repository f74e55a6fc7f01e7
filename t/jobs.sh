# shellcheck shell=bash disable=SC2154 # status and APP are set by lib.sh and mpi.sh
# What `fabdiag watch` has to say of each way of t/programs/mpi.c, after lib.sh, slurm.sh and mpi.sh.
# A PLACE is "here" for one node with no Slurm, or the number of the rig's nodes for four ranks.
# Each function leaves in `complaint` what was wrong, or nothing.

# shellcheck disable=SC2034 # for the scripts
WRONG_WAYS=(skipped-barrier early-finalize wrong-collective wrong-root wrong-tag wrong-communicator
    small-wrong-tag missing-sender send-first missed-fence held-lock fifo killed crash heartbeat)
STALL=${STALL:-2s}

# watch_way PLACE OPTIONS WAY [SECONDS]: writes report.json, stdout and stderr.
watch_way() {
    local launch=(mpi_across "$1" 4) interface=mgmt0 options
    [[ $1 != here ]] || launch=(mpi_here 4) interface=lo
    read -ra options <<<"$2"
    "${launch[@]}" "$FABDIAG" watch --set control.interface=$interface --stall "$STALL" --json report.json \
        "${options[@]}" -- "$APP" "${@:3}" >stdout 2>stderr
}

begin_way() {
    complaint=
    rm -f report.json input.fifo
    : >stdout
    : >stderr
}

complain() { complaint+="$1"$'\n'; }
# A slow start may be reported too, as what cannot be told from progress.
first_sentence() { grep -a '^fabdiag: ' stderr | grep -avE 'may be making progress|nothing is seen|progress again' | head -n 1; }

# opens_with SUSPECTS PATTERN...
opens_with() {
    local suspects pattern
    suspects=$(jq -c .summary.subjects report.json 2>&1)
    [[ $suspects == "$1" ]] || complain "the suspects are $suspects, not $1"
    for pattern in "${@:2}"; do
        # shellcheck disable=SC2053 # a pattern
        [[ $(first_sentence) == *$pattern* ]] || complain "the first sentence is not like: $pattern"
    done
}

# Whether a wrong call returns depends on the MPI, so a rank "waits in" it or "has called" it.
judge_wrong_way() {
    local odd=': rank 2 (*) *' others='while ranks 0-1,3 *'
    case $1 in
    skipped-barrier) opens_with '[2]' "$odd MPI_Allreduce, at $(line_of after-barrier), $others MPI_Barrier, at $(line_of barrier)" ;;
    early-finalize) opens_with '[2]' "$odd MPI_Finalize, at $(line_of finalize), $others MPI_Barrier, at $(line_of last-barrier)" ;;
    wrong-collective) opens_with '[2]' "$odd MPI_Bcast with root 0, at $(line_of odd-bcast), $others MPI_Allreduce, at $(line_of allreduce)" ;;
    wrong-root) opens_with '[2]' "$odd MPI_Bcast with root 3, at $(line_of root), $others with root 0" ;;
    wrong-tag) opens_with '[0,1]' "tag 7777*$(line_of tag-send)" "tag 8888*$(line_of tag-recv)" "only the tag differs" ;;
    wrong-communicator) opens_with '[0,1]' "$(line_of communicator-send)" "$(line_of communicator-recv)" "only the communicator differs" ;;
    small-wrong-tag) opens_with '[0,1]' "tag 8888 *$(line_of small-recv), but *tag 7777, at $(line_of small-send): only the tag differs" ;;
    missing-sender) opens_with '[2]' "rank 0 waits *$(line_of any-source)*; rank 2 (*) has sent it none" ;;
    send-first) opens_with '[0,1,2,3]' "0 -> 1 -> 2 -> 3 -> 0; *MPI_S*, at $(line_of send-first)" ;;
    missed-fence) opens_with '[2]' "$odd MPI_Barrier, at $(line_of after-fence), $others MPI_Win_fence, at $(line_of fence)" ;;
    held-lock) opens_with '[2]' "rank 2 (*) holds a lock*MPI_Barrier, at $(line_of holding-lock), while rank 1 waits in MPI_Win_" ;;
    fifo) opens_with '[2]' "rank 2 (*) sleeps in open*input.fifo, at $(line_of fifo)" ;;
    killed) opens_with '[2]' "rank 2 (*) has died" ;;
    crash) opens_with '[2]' "rank 2 (*) has died of SIGSEGV*at $(line_of crash)" ;;
    heartbeat) opens_with '[0,1]' "ranks 0-1 (*) wait for each other*MPI_Recv, at $(line_of each-other)" ;;
    esac
}

has_reported_part() { grep -qs '"partial-stall"' report.json; }
is_over_or() { ! kill -0 "$1" 2>/dev/null || "${@:2}"; }

# The job has to be there still, some time after its report.
try_heartbeat() {
    watch_way "$1" '--on-stall exit' heartbeat &
    eventually is_over_or $! has_reported_part
    sleep 1
    judge_wrong_way heartbeat
    [[ $(jq .ends_job report.json) == false ]] || complain "the job was ended"
    touch stop
    wait $!
    rm stop
    grep -q 'heartbeat has ended' stdout || complain "the heartbeat did not go on"
}

# try_wrong_way PLACE WAY
try_wrong_way() {
    begin_way
    if [[ $2 == heartbeat ]]; then
        try_heartbeat "$1"
        return
    fi
    watch_way "$1" '--on-stall exit' "$2"
    status=$?
    ((status != 0 && status != 124)) || complain "it exited with $status"
    judge_wrong_way "$2"
}

ACCUSATIONS='cycle|differs|no posted receive|points at|is suspect|has died|is gone|cut off|ending the job'
is_not_accused() { ! grep -aqE "$ACCUSATIONS" stderr || complain "it is accused"; }

# try_healthy_way PLACE WAY SECONDS
try_healthy_way() {
    begin_way
    watch_way "$1" '--on-stall exit' "${@:2}" || complain "it exited with $?"
    grep -q 'done' stdout || complain "it did not finish"
    is_not_accused
}

try_straggler() {
    try_healthy_way "$1" straggler 3
    [[ $(jq -c '[.findings[] | select(.kind == "straggler").subjects]' report.json) == '[[2]]' ]] ||
        complain "rank 2 is not the one straggler"
}

# start_ring NODES OPTIONS [SECONDS]: in the background.
start_ring() {
    begin_way
    watch_way "$1" "$2" ring "${@:3}" &
    eventually is_over_or $! grep -q running stdout
}

# try_cut NODES HOST HOST [DELAY]
try_cut() {
    start_ring "$1" '--on-stall exit'
    sleep "${4:-0}"
    rig cut "$2" "$3"
    wait $!
    rig heal
    [[ $(jq -c '[.summary.kind, .summary.hosts]' report.json) == "[\"fabric\",[\"$2\",\"$3\"]]" ]] ||
        complain "the link is not named"
    [[ $(jq '.findings | any(.kind | IN("unmatched", "cycle", "mismatch"))' report.json) == false ]] ||
        complain "the program is blamed"
}

try_cancel() {
    start_ring "$1" '--on-stall exit'
    rig exec scancel "$(running_job)"
    wait $!
    is_not_accused
    eventually has_no_job
}

# Slurm finds a job's processes by their parents here, and stops them two seconds after it warns them.
try_suspension() {
    local job
    start_ring "$1" '--on-stall exit' 8
    job=$(running_job)
    rig exec scontrol suspend "$job"
    sleep 6
    rig exec scontrol resume "$job"
    wait $! || complain "it exited with $?"
    grep -q 'done' stdout || complain "it did not finish"
    is_not_accused
}

# verdict NAME: of the last try.
verdict() {
    if [[ $complaint ]]; then fail "$1" "$complaint" "$(head -n 25 stderr)"; else pass "$1"; fi
}
