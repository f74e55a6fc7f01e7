#!/bin/bash
# When the machine lets fabdiag down, it says so, exits 3 and leaves earlier results alone.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

write_passing good.yaml
mkdir disk
outputs=(--json disk/a.json --junit disk/a.xml --html disk/a.html --record disk/a.jsonl)

# shellcheck disable=SC2016 # for the inner shell
on_full_disk='mount -t tmpfs -o size=16k none disk && for type in json xml html jsonl; do echo earlier >disk/a.$type; done &&
    { "$@"; code=$?; head disk/* >left; exit $code; }'
if unshare -rm true 2>/dev/null; then
    capture unshare -rm sh -c "$on_full_disk" sh "$FABDIAG" run -p shm good.yaml "${outputs[@]}"
    exits "a full disk" 3 "No space left on device"
    is "leaves every earlier file, and no draft" "$(grep -c '^==>' left) $(grep -c ^earlier left)" "4 4"
else
    skip "a full disk" "there are no user namespaces"
fi

echo earlier >kept.json
capture prlimit --fsize=200 "$FABDIAG" list cancel/posted-receive --json kept.json
exits "a limit on file sizes" 3 "File too large"
is "does the same" "$(echo kept*) $(<kept.json)" "kept.json earlier"

for option in --json --junit --html --record; do
    fabdiag run -p shm good.yaml $option good.yaml/below
    is "$option below a file is refused before the run" "$status $(cat stdout stderr)" \
        "2 fabdiag: cannot write good.yaml/below: Not a directory"
done
fabdiag run -p shm good.yaml --json disk
exits "and so is a folder" 2 "Is a directory"

# with_closed_pipe COMMAND...
# shellcheck disable=SC2016 # for Perl
with_closed_pipe() { capture perl -e 'pipe my $in, my $out; close $in; open STDOUT, ">&", $out; exec @ARGV' "$@"; }
with_closed_pipe "$FABDIAG" run -p shm good.yaml --json results.json
exits "a closed pipe" 3 "cannot write to standard output"
results_are "stops the run, whose results say so" 'has("stopped")' true
"$FABDIAG" run -p shm good.yaml --record closed.jsonl <&- >&- 2>stderr
status=$?
exits "a closed standard output" 3 "cannot write to standard output"
results_are "does not end up in another file" ".format // empty" fabdiag-recording/1 closed.jsonl

for limit in 7 10 14; do
    capture prlimit --nofile=$limit "$FABDIAG" run -p shm good.yaml
    exits "$limit descriptors" 3 "Too many open files"
done

mkdir alone
cp "$FABDIAG" alone/
ln -s "$BUILD/share" alone/
capture alone/fabdiag run -p shm good.yaml --json kept.json
exits "a missing worker" 3 "cannot start fabdiag-worker"
perl -pe 's{(\d+\.\d+\.\d+)/[0-9a-f]{12}\0}{$1/000000000000\0}g' "$BUILD/fabdiag-worker" >alone/fabdiag-worker
capture alone/fabdiag run -p shm good.yaml --json kept.json
exits "one that cannot be executed" 3 "Permission denied"
chmod +x alone/fabdiag-worker
capture alone/fabdiag run -p shm good.yaml --json kept.json
exits "one of another build" 3 "install them together"
is "none of them touches the results" "$(<kept.json)" earlier

done_testing
