#!/bin/bash
# A health check for Slurm's Prolog or HealthCheckProgram: the smoke scenarios between processes of
# this node, through its NIC. It exits 1 if one fails, none passes or the provider is missing, and
# Slurm drains a node whose prolog does that. Set the first three to suit the site.
set -u
fabdiag=${FABDIAG:-/usr/local/bin/fabdiag}
provider=${PROVIDER:-verbs}
results=${RESULTS:-/var/log/fabdiag-prolog.json}

# A prolog is no part of the job whose variables it gets.
unset "${!SLURM_@}"
rm -f "$results"
# Known defects pass, since they are libfabric's and not this node's.
if ! output=$(timeout 60 "$fabdiag" run -p "$provider" -t smoke --set view.attach=no \
    --format tap --json "$results" 2>&1) || ! grep -q '^ok [^#]*$' <<<"$output"; then
    echo "fabdiag: $provider is not healthy on $HOSTNAME:" >&2
    tail -n 3 <<<"$output" >&2
    exit 1
fi
