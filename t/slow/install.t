#!/bin/bash
# From the tarball to a moved prefix, built with clang and without curses by an ordinary user; then
# the module file and the completions that it holds.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"

for program in clang zsh modulecmd man; do
    command -v $program >/dev/null || missing_rig "it needs $program"
done
unset MAKEFLAGS
version=$("$FABDIAG" --version) version=${version#* }
as_user=()
if ((EUID == 0)); then
    chmod a+rwx .
    as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups env HOME="$SCRATCH")
fi

make -sC "$TOP" dist DIST="$SCRATCH/release.tar.gz"
"${as_user[@]}" tar -xzf release.tar.gz
stage=$SCRATCH/staged' here'
build=("${as_user[@]}" make -sC "fabdiag-$version" BUILD=build CC=clang CFLAGS=-O0 WERROR=-Werror CURSES_LIBS= DESTDIR="$stage" PREFIX=/opt/f)
capture "${build[@]}" install
exits "the tarball builds and installs" 0
cp -R "$stage/opt/f" moved
echo other >"$stage/opt/f/bin/other"
capture "${build[@]}" uninstall
is "uninstall removes its own files, and no others" "$status $(cd "$stage" && find . -type f -o -name '*fabdiag*')" "0 ./opt/f/bin/other"
rm -rf "fabdiag-$version" "$stage"

mkdir links
ln -s "$SCRATCH/moved/bin/fabdiag" links/
capture "${as_user[@]}" links/fabdiag run -p shm -t smoke --strict
exits "moved, without its source and through a link, it runs its library" 0
open_terminal "moved/bin/fabdiag top"
shows "and says that it has no live view" curses '^exit 2'

mkdir -p tree/fabdiag
ln -s "$SCRATCH/moved/share/modulefiles/fabdiag/$version" tree/fabdiag/
for modules in moved/share/modulefiles tree; do
    is "the module in $modules finds the program and its pages" \
        "$(eval "$(MODULEPATH=$SCRATCH/$modules modulecmd bash load fabdiag)" && type -P fabdiag && man -w fabdiag-results)" \
        "$SCRATCH/moved/bin/fabdiag"$'\n'"$SCRATCH/moved/share/man/man5/fabdiag-results.5"
done

# completes TYPED EXPECTED
completes() {
    press C-u C-l
    press -l "fabdiag $1"
    press Tab
    shows "$shell completes '$1'" "fabdiag $2"
}
touch earlier.json
for shell in bash zsh; do
    if [[ $shell == bash ]]; then
        open_terminal ". moved/share/bash-completion/completions/fabdiag"
    else
        open_terminal "zsh -f"
        press -l "fpath=(\$PWD/moved/share/zsh/site-functions \$fpath); autoload compinit; compinit -uD; echo exit \$?"
        press Enter
    fi
    shows "$shell loads the completion" '^exit 0'
    completes comp compare
    completes "run --basel" "run --baseline"
    completes "run -p sh" "run -p shm"
    completes "run -t smo" "run -t smoke"
    completes "run --set deadline.wat" "run --set deadline.watchdog="
    completes "compare --format m" "compare --format markdown"
    completes "run perf/la" "run perf/latency"
    completes "run --rerun earl" "run --rerun earlier.json"
done

done_testing
