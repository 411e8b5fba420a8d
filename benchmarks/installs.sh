#!/usr/bin/env bash
# Installs the wheel, then the git URL, outside the checkout, and runs the demo from each.
#   benchmarks/installs.sh python3.11 python3.13
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for python in "$@"; do
    "$python" -m venv --clear venv
    venv/bin/pip wheel --quiet --no-deps --wheel-dir wheels "$checkout"
    for source in wheels/*.whl "git+file://$checkout"; do
        venv/bin/pip uninstall --quiet --yes nowcast
        venv/bin/pip install --quiet --constraint "$checkout/constraints.txt" "$source"
        started=$SECONDS
        alerts=$(venv/bin/nowcast demo | grep --count '^Alert ')
        echo "$(venv/bin/python --version), $source: $alerts alerts in $((SECONDS - started)) s"
        venv/bin/nowcast init --example uk --home "$(mktemp -d -p .)" >/dev/null
    done
done
