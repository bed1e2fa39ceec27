# shellcheck shell=bash
# What the stages share. Source it with `work` set to a scratch folder.

# Runs a command with its output in $work/log, and shows that only if it fails.
quietly() {
  "$@" > "${work:?}/log" 2>&1 || { cat "$work/log" >&2 && fail "this failed: $*"; }
}

# Takes the whole output that is wanted, then a command.
prints() {
  local wanted=$1
  shift
  quietly "$@"
  [[ $(< "$work/log") == "$wanted" ]] || fail "$* printed '$(< "$work/log")', and not '$wanted'"
}

# The last command's output must hold this text. CMake wraps its messages, so line breaks count as spaces.
said() {
  [[ $(tr -s ' \n' ' ' < "$work/log") == *"$1"* ]] || { cat "$work/log" >&2 && fail "that lacks '$1'"; }
}

did_not_say() {
  if grep -F -- "$1" "$work/log" >&2; then fail "that should not hold '$1'"; fi
}

# Takes part of the message that is wanted, then a command that must fail.
refuses() {
  local message=$1
  shift
  if "$@" > "$work/log" 2>&1; then fail "this should have failed: $*"; fi
  said "$message"
}

# Takes a project's folder and CMake's arguments, and makes a new $work/build.
configure() {
  rm -rf "$work/build"
  cmake -S "$1" -B "$work/build" -G "$(generator)" --no-warn-unused-cli "${@:2}"
}

build() { quietly cmake --build "$work/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"; }

scan_works() { prints "3 4 8 9 14 " "$1"; }

# Takes the program, then the kinds of device that it must find.
plugin_works() { prints "$(printf '%s 3000\n' "${@:2}")" "$1"; }
