# shellcheck shell=bash
# Completion for bash. Commands, options and names come from the program, so they stay in step.

# _fabdiag_choices PROGRAM COMMAND PREVIOUS_WORD WORD: fails where files are wanted too.
_fabdiag_choices() {
    local previous=$3
    [[ $4 != -* ]] || previous=-
    case $2:$previous in
    :* | help:*) "$1" --help | awk '/^  [a-z]/ { print $1 }' ;;
    *:-) "$1" "$2" --help | grep -oP '^  (-.,|   ) \K--[a-z-]+' ;;
    *:-p | *:--provider) "$1" info --json - | grep -oP '"provider": "\K[^";]+' && echo all ;;
    *:-t | *:--tag) "$1" list --json - | tr -d '\n ' | grep -oP '"tags":\[\K[^]]+' | tr -s '",' '\n' ;;
    *:--set) "$1" params --json - | grep -oP '"name": "\K[a-z]+\.[^"]+' | sed 's/$/=/' ;;
    *:--format | *:--on-stall | *:--on-lost-node) "$1" "$2" --help | grep -oP -- "  $3 \K\S+" | tr '|' '\n' ;;
    stacks:[!-]*) ps -o comm= -u "$UID" ;;
    watch:--) compgen -c -- "$4" && return 1 ;;
    run:* | list:* | lint:* | report:*)
        "$1" "$2" --help | grep -qE -- "^  ($3,|.* $3) +(--[a-z-]+ )?[A-Z]" ||
            "$1" list --cases | sed 's/\[.*//; p; s,/.*,,'
        return 1
        ;;
    *) return 1 ;;
    esac
}

_fabdiag() {
    local command='' choices
    ((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}
    choices=$(_fabdiag_choices "$1" "$command" "$3" "$2" 2>/dev/null) ||
        choices+=$'\n'$(compgen -f -- "$2")
    mapfile -t COMPREPLY < <(sort -u <<<"$choices" | WORD=$2 awk 'NF && substr($0, 1, length(ENVIRON["WORD"])) == ENVIRON["WORD"]')
    [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace +o filenames 2>/dev/null
    return 0
}

complete -o filenames -F _fabdiag fabdiag
