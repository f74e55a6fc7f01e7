#!/bin/bash
# Runs every command, scenario and other file that the docs show, and the examples that need Slurm.
#
# Commands run in a Slurm job of two nodes, on an installed copy whose library is cut to the
# scenarios that are named and one of each folder. Hardware becomes tcp, and placeholders become files.
# Left out are the commands that build and test fabdiag, which other suites run, and those of Spack.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"

start_cluster 2
make -sC "$TOP" install BUILD="$BUILD" PREFIX="$SCRATCH/prefix" >/dev/null
export PATH=$SCRATCH/prefix/bin:$PATH
ln -s prefix/bin build
ln -s prefix/share/fabdiag/{scenarios,examples} .
kept='cancel/posted-receive|rendezvous/threshold|timeout/first-contact|mr-cache/dead-key|perf/latency'
find scenarios/ -name '*.yaml' | grep -vE "/($kept)\.yaml" | xargs rm
library=$(dirname "$("$FABDIAG" info --json - | jq -r .library)")

# Each display of a page becomes a file in blocks/.
mkdir blocks
for page in "$TOP"/{README.md,docs/*.md,man/*}; do
    perl -0777 -ne 's/\\e\n\s*//g; s/\\\(aq/\x27/g; $page = $ARGV =~ s,.*/,,r;
        while (/^\.Dl ([^\n]*\n)|^\.Bd -literal[^\n]*\n(.*?)^\.Ed|^```yaml\n(.*?)^```|\n\n((?:    [^\n]*\n)+)/gms) {
            open my $out, ">", sprintf "blocks/%s-%02d", $page, ++$count;
            print $out $1 // $2 // $3 // $4 =~ s/^    //gmr;
        }' "$page"
done

mapfile -t scenarios < <(grep -l '^steps:' blocks/*)
check "the docs' scenarios are found" test ${#scenarios[@]} -ge 5
for block in "${scenarios[@]}"; do
    fabdiag run -p tcp "$block"
    check "$block runs" test "$status" -le 1 -a -s stdout
done
fabdiag lint --known blocks/fabdiag-known.5-01
exits "the list of defects is valid" 0
fabdiag params --config "$(grep -l '^control.interface' blocks/*)"
exits "and so is the config file" 0
cp blocks/fabdiag-scenario.5-01 my.yaml
# `report` needs a failure, which the README's scenario has on shm.
mkdir failing
ln -s ../build failing/
cp "$(grep -l '^about: A message longer' blocks/README*)" failing/my.yaml
env -C failing fabdiag run -p shm --json results.json my.yaml >/dev/null
printf '#!/bin/sh\nexec %q tcp healthy\n' "$BUILD/t/programs/pair" >app && chmod +x app
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
cp "$TOP/t/formats/recording-1.jsonl" run.jsonl

# A continuation line is indented.
commands() {
    cat blocks/* | perl -0777 -pe 's/\n +\|/ |/g; s/^\$ //gm; s/ +# .*//g' |
        grep -E '^([A-Z_]+=\S+ )*(srun|(build/)?fabdiag|prove --ext|jq) ' |
        sed -E "s/-p (verbs|all)/-p tcp/; s/ -d mlx5[^ ]*//; s/-N[0-9]+/-N2/; s,DIR|~/ofi,$library,; s/80Gbit/1Mbit/; s/ mpirun / mpirun.openmpi /"
}

try_in_terminal() {
    open_terminal "FABDIAG_CLUSTER_DIR=$FABDIAG_CLUSTER_DIR $RIG exec $1"
    shows "$1" 'q Quit'
    press C-c
    shows "and ends" '^exit'
}

have_both_started() { [[ -e started && $(wc -l <started) == 2 ]]; }

# try_stacks LINE: beside a job, which takes the place of 4711 and of app.
try_stacks() {
    local name=sleep$$ job line
    cp "$(command -v sleep)" "$name"
    rm -f started
    rig exec srun -N2 sh -c "echo >>started; exec ./$name 300" 2>/dev/null &
    eventually have_both_started
    job=$(running_job)
    line=${1/4711/$job}
    [[ $line == *-N2* ]] || line=${line/srun/srun -N2}
    capture rig exec bash -c "${line% app} $name" </dev/null
    exits "$1" 0
    rig exec scancel "$job"
    wait $!
    eventually has_no_job
}

mapfile -t lines < <(commands)
check "the docs' commands are found" test ${#lines[@]} -ge 40
for line in "${lines[@]}"; do
    case $line in
    *' top --run '*)
        capture bash -c "$line --batch"
        exits "$line" 3 4711
        continue
        ;;
    *'fabdiag report '*)
        capture env -C failing bash -c "$line"
        exits "$line" 0
        continue
        ;;
    *--jobid=4711*' stacks '*) try_stacks "$line"; continue ;;
    *--overlap*) ;;
    *' top '*-b*) line="${line% &} -n 1" ;;
    *' top'* | *--tui*) try_in_terminal "$line" && continue ;;
    esac
    [[ $line != srun* || $line == *-N2* ]] || line=${line/srun/srun -N2}
    capture rig exec bash -c "$line" </dev/null
    # Whether a speed or a link is good enough depends on what else this machine is doing, and so
    # does whether a search meets a race.
    [[ $status != 1 || ! $line =~ (links|triage|compare|explore) ]] || status=0
    exits "$line" 0
done

for night in first second; do
    capture rig exec sbatch --wait -N2 -o night.log examples/nightly.sbatch nights -p tcp -d fab0 cancel
    exits "the $night nightly job" 0
done
contains "holds the second against the first" "$(<night.log)" "No regression against nights/baseline.json"
fabdiag run -p tcp --format pretty examples/best-threshold.yaml -D 'from=16KiB+1' -D size=16KiB,32KiB,64KiB
contains "the sweep of thresholds has its table" "$(<stdout)" "rate, from=16KiB+1"

done_testing
