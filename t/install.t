#!/bin/bash
# make install and uninstall leave a site's files alone, from one release to the next.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
unset MAKEFLAGS

# A release in small: the real Makefile and script, with few files and nothing to compile.
mkdir -p release/{build,include/fabdiag,src,t/doubles,man,scenarios/old,examples,docs,data/reproducer}
cp "$TOP/Makefile" "$TOP/LICENSE" "$TOP/README.md" release/
cp -R "$TOP"/data/{install,completion,modulefile} release/data/
cp "$TOP/include/fabdiag/version.h" release/include/fabdiag/
for name in fabdiag fabdiag-worker fabdiag-watch.so; do cp "$(type -P true)" release/build/$name; done
touch release/t/doubles/doubles.mk
echo first | tee release/{man/fabdiag.1,data/known.yaml} release/scenarios/{kept,old/dropped}.yaml >release/scenarios/adopted.yaml

prefix=$SCRATCH/'my prefix'
shared=$prefix/share/fabdiag
make_in_release() { capture make -sC release -o all BUILD=build PREFIX="$prefix" "$@"; }
# texts_of FILE...: below share/fabdiag, with a dash for one that is not there.
texts_of() { (cd "$shared" && for name; do cat "$name" 2>/dev/null || echo -; done | xargs); }

make_in_release install
exits "a release installs" 0
echo site | tee "$shared"/scenarios/{site,later,adopted}.yaml >>"$shared/data/known.yaml"
chmod 600 "$shared/scenarios/site.yaml"
rm -r release/scenarios/{old,adopted.yaml}
echo second | tee release/data/known.yaml release/scenarios/{kept,later}.yaml >/dev/null
make_in_release install
exits "and so does the next" 0
is "which renews its scenarios" "$(texts_of scenarios/kept.yaml)" second
check "and removes one that it has dropped, with its folder" test ! -e "$shared/scenarios/old"
is "a site's scenarios stay, under any name" "$(texts_of scenarios/{site,later,adopted}.yaml)" "site site site"
is "with their modes" "$(stat -c %a "$shared/scenarios/site.yaml")" 600
is "an edited list stays, beside the new one" "$(texts_of data/known.yaml{,.new})" "first site second"
contains "and that is said" "$(<stdout)" "known.yaml; this release's is known.yaml.new"
rm "$shared/scenarios/later.yaml"
make_in_release install
is "once the site's has gone, the release's takes its place" "$(texts_of scenarios/later.yaml{,.new})" "second -"
echo '#!/bin/sh' >"$prefix/bin/fabdiag"
make_in_release uninstall
is "uninstall leaves just the site's files" "$status $(cd "$prefix" && find . -type f | sort | xargs)" \
    "0 ./bin/fabdiag ./share/fabdiag/data/known.yaml ./share/fabdiag/scenarios/adopted.yaml ./share/fabdiag/scenarios/site.yaml"

# Release 0.1.0 left no manifest. Its files are known by the list that comes with the script.
rm -r "$prefix"
mkdir -p "$shared"/{scenarios,data} "$prefix/bin"
cp "$(type -P false)" "$prefix/bin/fabdiag"
echo first | tee "$shared"/scenarios/{kept,dropped}.yaml >"$shared/data/known.yaml"
(cd "$prefix" && sha256sum share/fabdiag/*/*) >release/data/install/0.1.0.sha256
echo site | tee "$shared/scenarios/site.yaml" >>"$shared/data/known.yaml"
make_in_release install
is "over the first release, too, only its own files go" \
    "$(texts_of scenarios/{kept,dropped,site}.yaml data/known.yaml)" "second - site first site"
check "and its program is replaced" cmp release/build/fabdiag "$prefix/bin/fabdiag"

# identity: of the small release.
identity() { make_in_release build/identity.c && cat release/build/identity.c; }
before=$(identity)
touch release/include/fabdiag/version.h
is "the build's identity stays while the sources do" "$(identity)" "${before:-something}"
echo 'struct added;' >release/include/fabdiag/added.h
rm release/build/identity.c
check "and changes with them" test "$(identity)" != "$before" -a -s release/build/identity.c

done_testing
