#compdef fabdiag
# Completion for zsh. Commands, options and names come from the program, so they stay in step.

local program=$words[1] command=$words[2]
local -a choices

if ((CURRENT == 2)) || [[ $command == help ]]; then
    choices=(${(f)"$($program --help | sed -nE 's/^  ([a-z]+) +/\1:/p')"})
    _describe command choices
    return
fi

case $words[CURRENT-1]:$PREFIX in
*:-*)
    choices=(${(f)"$($program $command --help | sed -nE 's/^  .{4}(--[a-z-]+)( [^ ]+)? +/\1:/p')"})
    _describe option choices
    ;;
-p:* | --provider:*)
    compadd all ${(f)"$($program info --json - | grep -oP '"provider": "\K[^";]+')"}
    ;;
-t:* | --tag:*)
    compadd ${(s:,:)"$($program list --json - | tr -d '\n "' | grep -oP 'tags:\[\K[^]]+' | tr '\n' ,)"}
    ;;
--set:*)
    compadd -S = ${(f)"$($program params --json - | grep -oP '"name": "\K[a-z]+\.[^"]+')"}
    ;;
--format:* | --on-stall:* | --on-lost-node:*)
    compadd ${(s:|:)"$($program $command --help | grep -oP -- "  $words[CURRENT-1] \K\S+")"}
    ;;
--:*)
    _command_names -e
    _files
    ;;
*)
    if [[ $command == (run|list|lint|report) ]]; then
        compadd ${(f)"$($program list --cases | sed 's/\[.*//; p; s,/.*,,')"}
    elif [[ $command == stacks ]]; then
        compadd ${(f)"$(ps -o comm= -u $UID)"}
    fi
    _files
    ;;
esac 2>/dev/null
