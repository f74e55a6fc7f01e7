#!/bin/bash
# --help, the man pages and the shipped schema say what the program's tables say.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

SCHEMA=$TOP/data/scenario.schema.json
LANGUAGE=$TOP/man/fabdiag-scenario.5
"$BUILD/t/tools/schema" >schema.json
is "the schema is up to date (see t/tools/schema.c)" "$(diff schema.json "$SCHEMA")" ""

# only_in_first LIST LIST
only_in_first() { comm -23 <(sort -u <<<"$1") <(sort -u <<<"$2") | xargs; }
words_of() { tr -cs 'a-zA-Z0-9_.-' '\n' | sed 's/\.$//'; }
options_in() { grep -ohP '\bFl (\w , )*-\K[a-z-]+|\bFl .* , -\K[a-z-]+' "$@"; }

commands=$("$FABDIAG" --help | awk '/^  [a-z]/ { print $1 }')
is "fabdiag(1) lists the commands" "$(sed -n '/^.Ss Commands/,/^.El/s/^.It Cm //p' "$TOP/man/fabdiag.1" | sort | xargs)" \
    "$(sort <<<"$commands" | xargs)"
all_options=
for command in $commands; do
    options=$("$FABDIAG" "$command" --help | grep -oP '^  .{4}--\K[a-z-]+')
    all_options+=$options$'\n'
    pages=("$TOP/man/fabdiag.1")
    [[ ! -e $TOP/man/fabdiag-$command.1 ]] || pages+=("$TOP/man/fabdiag-$command.1")
    is "each option of $command is in its pages" "$(only_in_first "${options:-none}" "$(options_in "${pages[@]}")")" ""
done
is "the pages describe no other option" \
    "$(only_in_first "$(grep -h '^.It Fl' "$TOP"/man/*.1 | options_in)" "$all_options")" ""

is "the parameters and their defaults" \
    "$(sed -n 's/^.It Va \(.*\) No (\(.*\))$/\1 \2/p' "$TOP/man/fabdiag.1" | sort)" \
    "$("$FABDIAG" params --json - | jq -r '.parameters[] | "\(.name) \(.default | sub("^$"; "empty"))"' | sort)"

steps=$(jq -r '.definitions.step.properties | keys[] | select(. != "when")' schema.json)
is "the steps" "$(awk '/^.It Ic/ { print $3 }' "$LANGUAGE" | sort -u | xargs)" "$(xargs <<<"$steps")"
for step in $steps; do
    # The page explains once the fields that every posting step has. A read refuses `inject`.
    documented=$(grep "^.It Ic $step " "$LANGUAGE" | sed 's/Ar memory/size buffer at register count/' |
        cut -d' ' -f4- | words_of | grep -vxE 'Cm|Op')
    [[ $step != read ]] || documented+=$'\ninject'
    is "the fields of $step" "$(sort -u <<<"$documented" | xargs)" \
        "$(jq -r --arg step "$step" '.definitions.step.properties[$step] | (.anyOf[0] // .).properties | keys[]' \
            schema.json | xargs)"
done
is "every key and word is in the page" \
    "$(only_in_first "$(jq -r '.. | objects | (.properties // {} | keys[]), (.enum[]? | strings)' schema.json)" \
        "$(grep '^\.' "$LANGUAGE" | words_of)")" ""
is "every field of the results is in theirs" \
    "$(only_in_first "$(jq -r '.. | objects | .properties // {} | keys[]' "$TOP/data/results.schema.json")" \
        "$(grep '^\.' "$TOP/man/fabdiag-results.5" | words_of)")" ""

version=$("$FABDIAG" --version)
contains "the Spack package has this version" "$(<"$TOP/data/spack/packages/fabdiag/package.py")" \
    "version(\"${version#* }\")"
broken=$(cd "$TOP" && for page in README.md docs/*.md; do
    grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page" | while read -r target; do
        [[ -e $(dirname "$page")/$target ]] || echo "$page: $target"
    done
done)
is "the docs link only to what exists" "$broken" ""

done_testing
