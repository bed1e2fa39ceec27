#!/usr/bin/env bash
# Installs what is missing, builds the lanewise command if need be, and runs it with these arguments.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")

targets=(lanewise_cli)
if [[ ${1:-} == bench ]]; then targets+=(lanewise_baselines); fi
"$root/scripts/build.sh" default "${targets[@]}"
exec "$root/build/default/bin/lanewise" "$@"
