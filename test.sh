#!/usr/bin/env bash
# Usage: ./test.sh [--preset test|strict|sanitize|portable] [CTEST-ARGUMENT...]
# Installs what is missing, builds everything and runs every test. docs/testing.md has the rest.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"

preset="test"
case ${1:-} in
  -h | --help) exec sed -n '2,3s/^# //p' test.sh ;;
  --preset) preset=${2:?name a preset} && shift 2 ;;
esac
scripts/build.sh "$preset"

log=build/$preset/tests.log
status=0
# Tests are parallel themselves, and large ones take a gigabyte or two.
ctest --preset "$preset" --parallel 2 "$@" 2>&1 | tee "$log" |
  { grep --line-buffered -avE '^ +Start +[0-9]+:|\*\*\*Skipped|\(Skipped\)$|tests did not run:$' || true; } || status=$?

# ctest's own summary counts a skipped test as passed.
count() { grep -acE "^ *[0-9]+/[0-9]+ Test +#[0-9]+: .*$1" "$log" || true; }
passed=$(count ' Passed ')
skipped=$(count '\*\*\*Skipped')
echo "$passed passed, $(($(count '') - passed - skipped)) failed, $skipped skipped"
exit "$status"
