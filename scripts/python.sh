# shellcheck shell=bash
# Finds the Python that tests and linters run in. Source it after packages.sh.

# Prints the interpreter's path, having installed these groups of pyproject.toml into build/venv. An interpreter that
# LANEWISE_TEST_PYTHON names is used as it is.
python_with() {
  if [[ -n ${LANEWISE_TEST_PYTHON:-} ]]; then
    command -v "$LANEWISE_TEST_PYTHON" || fail "LANEWISE_TEST_PYTHON is '$LANEWISE_TEST_PYTHON', which was not found"
    return
  fi
  local venv=${root:?}/build/venv group wanted
  [[ -f $venv/ready && -x $venv/bin/python ]] || make_environment "$venv" >&2 || exit 1
  wanted=$(cksum < "$root/pyproject.toml")
  for group in "$@"; do
    [[ -f $venv/$group-group && $(< "$venv/$group-group") == "$wanted" ]] && continue
    say "installing Python's '$group' packages into build/venv"
    "$venv/bin/python" -m pip install --quiet --group "$root/pyproject.toml:$group" >&2 ||
      fail "could not install them; name a Python that has them in LANEWISE_TEST_PYTHON"
    echo "$wanted" > "$venv/$group-group"
  done
  echo "$venv/bin/python"
}

make_environment() {
  local complete='import ensurepip, os, sysconfig; assert os.path.exists(sysconfig.get_path("include") + "/Python.h")'
  python3 -c "$complete" 2> /dev/null || install_packages python3-dev python3-venv || return 1
  # Groups came with pip 25.1.
  python3 -m venv --clear "$1" && "$1/bin/python" -m pip install --quiet 'pip>=25.1' && touch "$1/ready"
}
