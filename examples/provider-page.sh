#!/bin/sh
# Turns the results of whole-library runs into a Markdown page on what each provider does.
# docs/providers.md is made this way:
#
#   fabdiag run -p shm,tcp --json system.json
#   fabdiag run -p shm,tcp --libfabric /opt/libfabric --json other.json
#   examples/provider-page.sh system.json other.json > providers.md
set -eu
[ $# -gt 0 ] || { echo "usage: $0 RESULTS.json..." >&2; exit 2; }
exec jq -r --slurp -f "$(dirname "$0")/provider-page.jq" "$@"
