#!/bin/bash
# What fabdiag watch does on a stall, beside explaining it.
# shellcheck source=t/lib.sh disable=SC2016 # programs for another shell
. "$(dirname "$0")/lib.sh"

cat >drain <<'END'
#!/bin/sh
printf '[%s]' "$FABDIAG_STALL_KIND" "$@" >>called
echo draining
exit 3
END
chmod +x drain
command=(--set 'watch.stall-command=./drain --password hunter2')

fabdiag watch --stall 1s --on-stall exit --json results.json --record run.jsonl "${command[@]}" -- \
    "$BUILD/t/programs/pair" tcp wrong-tag
is "the site's command gets the suspect hosts, once" "$status $(<called)" "1 [unmatched][--password][hunter2][$HOSTNAME]"
contains "the first sentence has the cause" "$(head -n 1 stderr)" "only the tag differs"
results_are "and so has the JSON" '.summary | [.kind, .subjects, .hosts]' "[\"unmatched\",[0,1],[\"$HOSTNAME\"]]"
contains "its failure is told" "$(<stderr)" "watch.stall-command with '$HOSTNAME' exited with code 3"
is "it does not write into the program's output" "$(grep -l draining stdout stderr)" stderr
lacks "its text is secret" "$(cat stderr results.json run.jsonl)" hunter2
fabdiag watch --json drain "${command[@]}" -- true
exits "and its script is not overwritten" 2 "would overwrite"

rm called
fabdiag watch --stall 200ms --on-stall exit --json results.json "${command[@]}" -- \
    timeout 60 sh -c 'until grep -qs "\"stall\"" results.json; do sleep 0.05; done; sleep 0.2'
exits "a job of which nothing is seen is told so, and runs on" 0 "nothing is seen"
contains "with the settings that would show it" "$(head -n 1 stderr)" "--mca pml cm --mca mtl ofi"
check "and no command is run for it" test ! -e called
fabdiag watch --on-lost-node quit -- true
exits "a wrong action" 2 "--on-lost-node cannot be 'quit'"

done_testing
