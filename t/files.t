#!/bin/bash
# Scenario files work as editors save them and as people write them.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

mkdir saved
write_passing plain.yaml 'about: café'
sed 's/$/\r/' plain.yaml >saved/crlf.yaml
{ printf '\xef\xbb\xbf' && cat plain.yaml; } >saved/bom.yaml
{ printf '\xff\xfe' && iconv -f UTF-8 -t UTF-16LE saved/crlf.yaml; } >saved/utf-16le.yaml
{ printf '\xfe\xff' && iconv -f UTF-8 -t UTF-16BE plain.yaml; } >saved/utf-16be.yaml
printf %s "$(<plain.yaml)" >saved/no-last-newline.yaml
cp plain.yaml "saved/with space.YML"
printf '{"about": "caf\\u00e9", "steps": [{"sleep": "1ms"}]}' >saved/json.yaml
echo '[not a scenario' | tee saved/notes.txt >saved/._crlf.yaml
run_cases -p shm saved
each_case_passes "as saved"
results_are "a folder is read in order, without hidden and foreign files" '[.cases[].id]' \
    '["bom","crlf","json","no-last-newline","utf-16be","utf-16le","with space"]'
results_are "text survives every encoding" '[.cases[].about] | unique' '["café"]'

cat >written.yaml <<'END'
---
name: anchors
steps:
  - recv: &receive {rank: 1, size: 8, tag: 1}
  - recv: *receive
  - recv: {<<: *receive, id: longer, size: 32}
  - send: &send {rank: 0, to: 1, size: 8, tag: 1, count: 2}
  - send: {size: 32, count: 1, <<: *send}
  - wait: {for: longer, len: 32}
...
---
name: units
matrix: {size: [4096, 0x1000, 4KiB, 4K, 4k, 4 KB, 4_096]}
steps:
  - check: $size == 4096
---
name: scalars-are-text
matrix: {number: [010], word: [off]}
env: {SETTING: $word}
steps:
  - check: $number == 10
---
steps:
  - recv:	# a tab may separate
      rank: 1
      size: "8"
  - send: {rank: 0, to: 1, size: 8,}
---
END
run_cases -p shm written.yaml
each_case_passes "as written"
results_are "a document without a name is numbered" '.cases[-1].id' written.4
results_are "off stays a word" '.cases[-2].environment.SETTING' off

printf 'steps:\r\n  - sleep: 1ms\r\n  - slep: 1ms\r\n' >crlf.yaml
fabdiag lint crlf.yaml
exits "CRLF counts as one line" 2 "crlf.yaml:3:5: "
iconv -f UTF-8 -t UTF-16 crlf.yaml >wide.yaml
fabdiag lint wide.yaml
exits "UTF-16 keeps lines and columns" 2 "wide.yaml:3:5: "

fabdiag lint /dev/stdin < <(cat plain.yaml)
is "a pipe is read" "$(<stdout)" "1 scenario, 1 case: no errors"
mkdir empty
fabdiag lint empty
exits "a folder without scenarios is a mistake" 2 "there is no .yaml file in empty"

done_testing
