# shellcheck shell=bash
# Finds the GPUs and nvcc. Source it after packages.sh.

# Prints the compute capability of each kind of GPU, as in "90". nvidia-smi can take a second, so its answer is kept
# until the machine restarts or its devices change.
gpu_capabilities() {
  have nvidia-smi || return 0
  local cache=${root:?}/build/gpus key kept_key="" found=""
  key=$(echo "$(< /proc/sys/kernel/random/boot_id)" "$(command -v nvidia-smi)" /dev/nvidia[0-9]*)
  if [[ -f $cache ]]; then { read -r kept_key && read -r found; } < "$cache" || true; fi
  if [[ $kept_key != "$key" || -z $found ]]; then
    found=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2> /dev/null |
      sed -n 's/^\([0-9]*\)\.\([0-9]\)$/\1\2/p' | sort -un | xargs) || true
    printf '%s\n%s\n' "$key" "$found" > "$cache"
  fi
  echo "$found"
}

# Prints its path, or nothing.
find_nvcc() { command -v "${CUDACXX:-nvcc}" || command -v "${CUDA_PATH:-/usr/local/cuda}/bin/nvcc" || true; }

# Prints why this nvcc cannot build Lanewise, or nothing. C++20 came with CUDA 12, and each release takes only some
# host compilers: one small compilation tries both.
nvcc_fault() {
  [[ -n $1 ]] || { echo "nvcc was not found" && return; }
  local output folder
  folder=$(mktemp -d)
  touch "$folder/empty.cu"
  output=$("$1" ${CUDAHOSTCXX:+-ccbin "$CUDAHOSTCXX"} -std=c++20 -c "$folder/empty.cu" -o "$folder/empty.o" 2>&1) ||
    echo "$1 does not work ($(grep -m 1 -iE 'error|fatal' <<< "$output"))"
  rm -rf "$folder"
}

# Given nvcc and capabilities, prints CMake's list of architectures. A GPU newer than nvcc gets the newest PTX, and
# one older than sm_75 gets nothing.
architectures_for() {
  local known capability chosen=()
  known=$("$1" --list-gpu-arch | sed -n 's/^compute_\([0-9]*\)$/\1/p' | sort -n)
  shift
  for capability in "$@"; do
    ((capability >= 75)) || continue
    if grep -qx "$capability" <<< "$known"; then
      chosen+=("$capability-real")
    else
      chosen+=("$(awk -v most="$capability" '$1 <= most { best = $1 } END { print best }' <<< "$known")-virtual")
    fi
  done
  (IFS=';' && echo "${chosen[*]}")
}
