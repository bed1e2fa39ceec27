#!/usr/bin/env bash
# Installs the package in each way that pip has, into clean environments outside the checkout, and uses each copy.
# The git URL's build gets what is committed, and the others get the working tree.
set -euo pipefail
root=$(realpath "$(dirname "$(readlink -f "$0")")/../..")
source "$root/scripts/packages.sh"
source "$root/scripts/cuda.sh"
source "$root/scripts/python.sh"
python=$(python_with package)
work=$(mktemp -d)
trap 'rm -rf "$work" "$root/build/pip"' EXIT
cd "$work"
unset PYTHONPATH

# With the flags and the layout of build/strict, ccache has most of the objects already.
like_strict=(-Cbuild-dir=build/pip -Ccmake.define.LANEWISE_{WARNINGS_AS_ERRORS,LINE_INFO}"=ON")
export TMPDIR=$work CCACHE_BASEDIR=$work
if have ccache; then export CMAKE_{CXX,CUDA}_COMPILER_LAUNCHER=ccache; fi

# Takes a name and what pip is to install.
install_into() {
  say "pip install $2"
  "$python" -m venv --without-pip "$1"
  "$python" -m pip --python "$1/bin/python" install --verbose --no-cache-dir "${@:2}" > "$1.log" 2>&1 ||
    { tail -n 40 "$1.log" && fail "it failed"; }
  "$1/bin/python" "$root/tests/python/installed_copy.py"
  "$1/bin/python" -m lanewise > "$1.devices"
}

expect() { grep -qF "$2" "$1" || { cat "$1" && fail "$1 lacks '$2'"; }; }

# The wheel is built from the sdist, so this tries both. One architecture will do.
say "building an sdist, and a wheel from it"
CUDAARCHS=90-real "$python" -m build "${like_strict[@]}" --outdir dist "$root" > build.log 2>&1 ||
  { tail -n 40 build.log && fail "it failed"; }
install_into wheel dist/lanewise-*.whl
if [[ -z $(nvcc_fault "$(find_nvcc)") ]]; then expect wheel.devices "with CUDA kernels for 90"; fi

# These differ only in how the source arrives, so they are built with the least that will run.
quickly=("${like_strict[@]}" -Ccmake.define.LANEWISE_{SIM,BASELINES}"=OFF")
export CUDACXX=$work/no-nvcc
install_into git "git+file://$root" "${quickly[@]}"
expect git.log "building without CUDA, since nvcc was not found"
expect git.devices "built without CUDA, since nvcc was not found"
CCACHE_BASEDIR=$root install_into folder "$root" "${quickly[@]}"
expect folder.devices "built without the simulator"
say "every copy works"
