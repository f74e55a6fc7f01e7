# shellcheck shell=bash disable=SC2034 # LIMIT_OF is for the scripts
# Files that try to exhaust the loader, after lib.sh. Each NAME.yaml is past a limit, whose words
# are in LIMIT_OF[NAME].

declare -A LIMIT_OF

# past NAME WORDS, with the file on standard input.
past() {
    cat >"$1.yaml"
    LIMIT_OF[$1]=$2
}

# repeated COUNT TEXT
repeated() { perl -e 'print $ARGV[1] x $ARGV[0]' "$@"; }

steps='steps: [sleep: 1ms]'
digits='[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]'
matrix="matrix: {a: $digits, b: $digits, c: $digits, d: $digits"

ln -s /dev/zero endless.yaml
LIMIT_OF[endless]="1 MiB"
past deep "32 levels" < <(repeated 1000000 '[')
past deep-expression "32" <<<"steps: [check: $(repeated 400000 '(')1]"
past many-nodes "100,000 nodes" <<<"tags: [$(repeated 400000 a,)]"
past alias-bomb "100,000 nodes" < <(
    echo 'a0: &a0 [x]'
    for level in {1..30}; do echo "a$level: &a$level [$(repeated 9 "*a$((level - 1)),")]"; done
)
past merge-bomb "100,000 nodes" < <(
    echo 'a0: &a0 {x: 1}'
    for level in {1..30}; do echo "a$level: &a$level {<<: [$(repeated 9 "*a$((level - 1)),")]}"; done
)
past text-bomb "4 MiB of text" <<<"{about: [&long $(repeated 500000 x), $(repeated 90000 '*long,')], $steps}"
past wide-matrix "10,000 cases" <<<"{$matrix, e: $digits, f: $digits, g: $digits}, $steps}"
past many-matrices "100,000 cases" < <(repeated 1000 "--- {$matrix}, $steps}"$'\n')
past long-ids "1,000 bytes" <<<"{$matrix, e: $(repeated 900000 x)}, $steps}"
past operations "10 million operations" <<'END'
steps:
  - repeat: {times: 1000000000, as: i, steps: [repeat: {times: 1000000000, as: k, steps: [recv: {rank: 1, size: $i + $k}]}]}
END
past memory "free memory" <<<'steps: [recv: {rank: 1, size: 1TiB, count: 1000}]'
