#!/bin/bash
# The work of `make install` and `make uninstall`:
#   files.sh ROOT [SOURCE:PLACE]...
# Afterwards fabdiag has just those files under ROOT. The manifest has the checksum of each, so a
# file that a site has added or edited is told apart, and is neither replaced nor deleted.
set -euo pipefail

root=$1
pairs=("${@:2}")
manifest=$root/share/fabdiag/installed.sha256
# Release 0.1.0 wrote none. This is what it installed, but for the programs.
first_manifest=$(dirname "$0")/0.1.0.sha256
programs=(bin/fabdiag libexec/fabdiag/fabdiag-worker libexec/fabdiag/fabdiag-watch.so)

declare -A recorded=() # "CHECKSUM  PLACE", for all that an install has written
declare -A wanted=()   # by place, its source
declare -A sums=()     # by place, the checksum of that source

checksum() {
    local line
    line=$(sha256sum <"$1") && echo "${line%% *}"
}

is_program() { [[ " ${programs[*]} " == *" $1 "* ]]; }

exists() { [[ -e $root/$1 || -L $root/$1 ]]; }

# A program's checksum changes when a packager strips it, but a site's wrapper is no ELF file.
is_own() {
    local path=$root/$1
    [[ -f $path && ! -L $path ]] || return 1
    if is_program "$1"; then
        [[ $(head -c 4 "$path" | tr -d '\0') == $'\177ELF' ]]
    else
        [[ ${recorded["$(checksum "$path")  $1"]:-} ]]
    fi
}

read_manifest() {
    local line
    while IFS= read -r line; do recorded[$line]=1; done <"$1"
}

write_manifest() {
    printf '%s\n' "$@" | LC_ALL=C sort -k 2 | install -D -m 644 /dev/stdin "$manifest.tmp"
    mv "$manifest.tmp" "$manifest"
}

# choose_place SOURCE PLACE: beside a file of the site's, the release's gets the suffix .new.
choose_place() {
    local place=$2 sum
    sum=$(checksum "$1")
    while recorded["$sum  $place"]=1 && exists "$place" && ! is_own "$place"; do place+=.new; done
    [[ $place == "$2" ]] || echo "Kept your $root/$2; this release's is ${place##*/}"
    wanted[$place]=$1
    sums[$place]=$sum
}

# With the folders that it leaves empty, as far as they are fabdiag's own.
remove() {
    local folder=${1%/*}
    rm -f -- "$root/$1"
    while [[ $folder/ == */fabdiag/* ]] && rmdir -- "$root/$folder" 2>/dev/null; do
        folder=${folder%/*}
    done
}

remove_unwanted() {
    local place
    while IFS= read -r place; do
        if [[ ${wanted[$place]:-} ]] || ! exists "$place"; then
            continue
        elif is_own "$place"; then
            remove "$place"
        else
            echo "Kept your $root/$place"
        fi
    done < <({ printf '%s\n' "${!recorded[@]}" | cut -d ' ' -f 3- && printf '%s\n' "${programs[@]}"; } | sort -u)
}

install_all() {
    local pair place mode lines=()
    for pair in "${pairs[@]}"; do choose_place "${pair%:*}" "${pair##*:}"; done
    # First with the old lines too, so that an interrupted install can be repeated.
    write_manifest "${!recorded[@]}"
    for place in "${!wanted[@]}"; do
        if [[ -x ${wanted[$place]} ]]; then mode=755; else mode=644; fi
        install -D -m "$mode" -- "${wanted[$place]}" "$root/$place"
        lines+=("${sums[$place]}  $place")
    done
    remove_unwanted >/dev/null
    write_manifest "${lines[@]}"
}

if [[ -e $manifest ]]; then read_manifest "$manifest"; else read_manifest "$first_manifest"; fi
if ((${#pairs[@]})); then
    install_all
else
    remove_unwanted
    remove "${manifest#"$root"/}"
fi
