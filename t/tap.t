#!/bin/bash
# TAP that prove reads, whatever the names and messages hold.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

cat >hostile.yaml <<'END'
name: "a # SKIP b \\# TODO c"
steps: [{send: {rank: 0, to: 1, size: 8, id: out}}, {wait: {for: out, expect: error}}]
---
name: "line\nok 9 - forged\nBail out!"
steps:
  - check: {that: 1 == 2, because: "quote \" back \\ colon: é\n  ...\n\e[31m"}
---
name: "it's $(touch injected) `touch injected`; *"
matrix: {word: ["it's", "a b"]}
steps: [check: 1 == 2]
---
name: skipped
steps:
  - require: {that: 1 == 2, because: "two\nnot ok 7"}
---
name: measured
steps:
  - pingpong: {between: [0, 1], id: "odd: id", size: 8, iterations: 2}
END
run_cases -p shm hostile.yaml
cp stdout run.tap
is "the version comes first" "$(head -n 1 run.tap)" "TAP version 13"
lacks "no escape sequence gets through" "$(<run.tap)" $'\e'

# prove's own parser, with what it understood as JSON.
perl -MTAP::Parser -MJSON::PP -e '
    my $parser = TAP::Parser->new({tap => do { local $/; <STDIN> }});
    my (@blocks, @strays);
    while (my $line = $parser->next) {
        push @blocks, $line->data if $line->is_yaml;
        push @strays, $line->raw if $line->is_unknown || $line->is_bailout;
    }
    print JSON::PP->new->latin1->encode({
        planned => 0 + $parser->tests_planned, blocks => \@blocks,
        problems => [$parser->parse_errors, @strays],
        map { $_ => [map { 0 + $_ } $parser->$_] } qw(failed skipped todo)})' <run.tap >parsed.json
results_are "it parses cleanly" .problems '[]' parsed.json
results_are "names forge no test and no directive" '[.planned, .failed, .skipped, .todo]' \
    '[6,[1,2,3,4],[5],[]]' parsed.json
results_are "a YAML block carries the message exactly" '.blocks[1].message' \
    "$(jq -r '.cases[1].message' results.json)" parsed.json
results_are "and the place" '.blocks[0] | [.kind, .file, .line]' \
    '["wrong-result","hostile.yaml","2"]' parsed.json
results_are "and events that start like a key" '.blocks[0].ranks[0].events[0] | startswith("set-up: ")' true parsed.json
results_are "and measures" '.blocks[4].measures["odd: id"].iterations' 2 parsed.json

capture sh -c "$(jq -r '.blocks[2].rerun' parsed.json) --json again.json"
results_are "the rerun command is quoted for the shell" '[.cases[].id]' \
    "$(jq -c '[.cases[2].id]' results.json)" again.json
check "and runs nothing else" test ! -e injected

mkdir -p folder/inner
write_passing folder/good.yaml
write_passing folder/inner/skipped.yaml 'providers: [gni]'
PATH=$BUILD:$PATH
capture prove --norc --ext .yaml -e 'fabdiag run -p shm' -r folder
exits "prove runs a folder of scenarios" 0
contains "all of them" "$(<stdout)" "Files=2, Tests=2"
write_failing folder/bad.yaml
capture prove --norc --ext .yaml -e 'fabdiag run -p shm' folder/bad.yaml
exits "and sees a failure" 1
contains "as that test's" "$(<stdout)" "Failed test:  1"

done_testing
