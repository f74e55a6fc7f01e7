#!/bin/bash
# fabdiag replaces or deletes only what it wrote, or what is named as an output and is no input.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

write_failing failing.yaml
write_passing passing.yaml
fabdiag run -p shm --json failed.json failing.yaml

# snapshot PATH
snapshot() { find "$1" -type f -exec cksum {} + | sort; }

# spares PATH PART ARGUMENT...: it is bad usage, and nothing below the path changes.
spares() {
    local before
    before=$(snapshot "$1")
    fabdiag "${@:3}"
    exits "${*:3} is refused" 2 "$2"
    is "and $1 is as it was" "$(snapshot "$1")" "${before:-something}"
}

# --- A report's folder ---

for name in report.md scenario.yaml reproduce.c; do
    mkdir "has-$name"
    echo mine >"has-$name/$name"
    spares "has-$name" "would overwrite has-$name/$name" report --out "has-$name" failed.json
done
spares has-report.md "would overwrite" report -p shm --out has-report.md failing.yaml
write_failing refused.yaml 'endpoint: {churn: true}'
spares has-reproduce.c "would overwrite" report -p shm --out has-reproduce.c refused.yaml

mkdir bug
echo mine >bug/notes.txt
fabdiag report --out bug failed.json
exits "other files are no obstacle" 0
write_failing other.yaml 'about: Another one.'
mv bug moved
fabdiag report -p shm --out moved other.yaml
is "an earlier report is replaced" "$status $(<moved/scenario.yaml) $(<moved/notes.txt)" "0 $(<other.yaml) mine"
spares moved "is an input" report -p shm --case failing --out moved moved/scenario.yaml failing.yaml
spares moved "the report's own" report --out moved --json moved/report.md failed.json
echo '/* mine */' >>moved/reproduce.c
spares moved "would overwrite moved/reproduce.c" report --out moved failed.json

mkdir beside
sed 's/$/\r/' failing.yaml | tee saved >beside/scenario.yaml
fabdiag report -p shm --out beside beside/scenario.yaml
exits "a report can go beside its own scenario" 0
check "which it leaves alone" cmp saved beside/scenario.yaml
spares beside "would overwrite beside/scenario.yaml" report --out beside failed.json

mkdir -p several/other-shm linked
echo mine >several/other-shm/report.md
spares several "would overwrite several/other-shm/report.md" report -p shm --out several failing.yaml other.yaml
ln -s ../saved linked/report.md
spares saved "would overwrite linked/report.md" report --out linked failed.json

# --- Outputs and inputs ---

cp passing.yaml scenario.txt
echo 'deadline.wait: 5s' >settings
echo '[]' >defects
ln -s scenario.txt soft
ln scenario.txt hard
for option in --json --junit --html --record; do
    spares scenario.txt "$option would overwrite" run -p shm $option ./scenario.txt scenario.txt
done
echo 'exit 0' | tee switch >'my switch'
# shellcheck disable=SC2016 # for the shell that runs the command
for command in ./switch 'sh switch;true' 'x --rules=$PWD/switch'; do
    spares switch "would overwrite" run -p shm --set "fault.link-command=$command" --json switch passing.yaml
done
spares 'my switch' "would overwrite" run -p shm --set "fault.link-command='./my switch' -q" --json 'my switch' passing.yaml
spares scenario.txt "would overwrite" lint --json soft scenario.txt
spares scenario.txt "would overwrite" list --json hard soft
spares defects "would overwrite" lint --known defects --json defects passing.yaml
spares defects "would overwrite" explore -p shm --scenarios 1 --known defects --record defects
for command in doctor triage info params links; do
    spares settings "would overwrite" $command -p shm --config settings --json settings
done
FABDIAG_CONFIG=settings spares settings "would overwrite" links -p shm --csv settings
mkdir -p "$XDG_CONFIG_HOME/fabdiag" folder
ln -s "$PWD/settings" "$XDG_CONFIG_HOME/fabdiag/config.yaml"
spares settings "would overwrite" info --json settings
rm "$XDG_CONFIG_HOME/fabdiag/config.yaml"
cp passing.yaml folder/upper.YML
ln -s folder/upper.YML disguised
spares folder "looks like a scenario" lint --json disguised folder
for option in --baseline --rerun; do
    spares failed.json "would overwrite" run -p shm $option failed.json --json failed.json failing.yaml
done
spares failed.json "would overwrite" compare --json failed.json failed.json failed.json
spares scenario.txt "would overwrite" report --out nowhere --json scenario.txt failed.json scenario.txt
ln -s ../scenario.txt folder/link.yaml
spares scenario.txt "would overwrite folder/link.yaml" lint --json scenario.txt folder
cp failing.yaml failing.txt
fabdiag run -p shm --json indirect.json failing.txt
spares failing.txt "would overwrite" run --rerun indirect.json --json failing.txt
spares failing.txt "would overwrite" report --out nowhere --json failing.txt indirect.json

mkdir bin
printf '#!/bin/sh\n' >bin/app
chmod +x bin/app
spares bin "would overwrite" watch --json bin/app -- ./bin/app
PATH=$PWD/bin:$PATH spares bin "would overwrite" watch --record bin/app -- app
PATH=$PWD/bin:$PATH spares bin "would overwrite" watch --json bin/app -- env app
spares bin "would overwrite" watch --json bin/app -- sh bin/app

fabdiag lint --json saved passing.yaml
is "any other file is replaced" "$status $(jq -r .format saved)" "0 fabdiag-lint/1"
fabdiag run -p shm --config /dev/null --json /dev/null passing.yaml
exits "a device can be both" 0

# --- Modes ---

umask 022
touch private.{json,xml,html,jsonl}
chmod 600 private.*
fabdiag run -p shm --json private.json --junit private.xml --html private.html --record private.jsonl passing.yaml
is "private outputs stay so" "$(find private.* -size +0 -printf '%m ')" "600 600 600 600 "
chmod 664 private.json
ln -s private.json shared
fabdiag lint --json shared passing.yaml
is "so does a mode that is wider than the umask, through a link" \
    "$(stat -c %a private.json) $(jq -r .format private.json)" "664 fabdiag-lint/1"
fabdiag lint --json new.json passing.yaml
is "a new file has the umask's" "$(stat -c %a new.json)" 644

done_testing
