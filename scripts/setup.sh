# shellcheck shell=bash
# What the other scripts and .ci/run share. Source it. Nothing here writes to standard output, reads standard
# input or changes the working directory.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." >/dev/null && pwd -P)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc)}
build_packages=(g++ cmake ninja-build libopenmpi-dev openmpi-bin libeigen3-dev libfmt-dev libcli11-dev
  nlohmann-json3-dev libyaml-cpp-dev zlib1g-dev libxxhash-dev libgtest-dev libgmock-dev pkg-config dpkg-dev file)
cmake_options=()

say() { printf 'quiver: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

# install_packages PACKAGE...: installs those that are missing. Away from Debian and Ubuntu, CMake names what it lacks.
install_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || say "some package lists could not be updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" \
    >&2 </dev/null || die "could not install: ${missing[*]}"
}

find_nvcc() {
  command -v nvcc >/dev/null && return
  [[ -x /usr/local/cuda/bin/nvcc ]] && export PATH=$PATH:/usr/local/cuda/bin
}

has_gpu() { [[ $(nvidia-smi -L 2>/dev/null) == GPU* ]]; }

# Sets `target` to cuda or host, and says why.
choose_target() {
  local reason="QUIVER_TARGET asks for it"
  target=${QUIVER_TARGET:-}
  target=${target,,}
  case $target in
  host) ;;
  cuda) find_nvcc || die "QUIVER_TARGET is cuda, but nvcc is neither on PATH nor in /usr/local/cuda/bin" ;;
  "")
    if ! has_gpu; then
      target=host reason="no NVIDIA GPU was found"
    elif ! find_nvcc; then
      target=host reason="there is a GPU, but nvcc is neither on PATH nor in /usr/local/cuda/bin"
    else
      target=cuda reason="a GPU and nvcc were found"
    fi
    ;;
  *) die "QUIVER_TARGET is '$QUIVER_TARGET'; choose cuda or host" ;;
  esac
  say "using the $target target: $reason"
}

# Fills the virtual environment `venv`. Later builds include the Python package.
use_python() {
  venv=$root/build/venv
  install_packages python3-dev python3-venv
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv" >&2
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$root/python/requirements-dev.txt" >&2 </dev/null
  cmake_options+=(-DQUIVER_PYTHON=ON "-DPython_EXECUTABLE=$venv/bin/python")
}

# build_preset PRESET CMAKE_TARGET...: installs, configures and builds in build/PRESET.
build_preset() {
  local preset=$1 folder=$root/build/$1
  shift
  mkdir -p "$folder"
  (
    flock 9 || true # under mpirun every rank comes here; some cluster file systems have no locks
    install_packages "${build_packages[@]}"
    cd "$root" || exit
    if [[ ! -f $folder/build.ninja || -n ${QUIVER_WERROR:-} || ${#cmake_options[@]} -gt 0 ]]; then
      cmake --preset "$preset" ${QUIVER_WERROR:+"-DQUIVER_WERROR=$QUIVER_WERROR"} "${cmake_options[@]}"
    fi
    cmake --build "$folder" --parallel "$jobs" --target "$@"
  ) 9>"$folder/.lock" >&2 </dev/null
}

# build CMAKE_TARGET...: does so in build/$target.
build() {
  choose_target
  build_preset "$target" "$@"
}

# Checks QUIVER_TEST_DATA, and makes it absolute, since tests run in other folders.
settle_test_data() {
  if [[ -n ${QUIVER_TEST_DATA:-} ]]; then
    [[ -f $QUIVER_TEST_DATA/reference.tsv ]] || die "QUIVER_TEST_DATA is '$QUIVER_TEST_DATA', which has no reference.tsv"
    QUIVER_TEST_DATA=$(readlink -f -- "$QUIVER_TEST_DATA")
  else
    say "QUIVER_TEST_DATA is not set, so tests on sample gauge files are skipped"
  fi
}
