#!/usr/bin/env bash
# Usage: install_test.sh CMAKE BUILD_FOLDER
# Installs the command, moves the copy, and inspects a program with it.
set -euo pipefail
example=$(dirname "$(readlink -f "$0")")/../../examples/faulty/histogram_past_bins.cu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$1" --install "$2" --prefix "$folder/first" > /dev/null
prefix="$folder/moved, with spaces"
mv "$folder/first" "$prefix"
cp "$example" "$folder/mine.cu"
cd "$folder"

expect() {
  local wanted_status=$1 wanted_text=$2 status=0
  shift 2
  "$prefix/bin/lanewise" inspect "$@" > output 2>&1 || status=$?
  if ((status != wanted_status)) || ! grep -qF "$wanted_text" output; then
    echo "inspect $*: wanted status $wanted_status and '$wanted_text', got status $status and:"
    cat output
    exit 1
  fi
}

expect 0 "1000 of 1000 keys were counted" mine.cu -- 8
expect 1 "mine.cu:$(grep -n atomicAdd mine.cu | cut -d : -f 1)" mine.cu -- 10
# So it was the copy's files that were used, and not the build's.
rm -r "$prefix/lib/lanewise"
expect 1 "the simulator's files are not in $prefix/lib/lanewise" mine.cu
