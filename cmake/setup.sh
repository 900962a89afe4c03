# shellcheck shell=bash
# What examples/run, tests/run, tests/bench/run and .ci/run share: installing packages, and building into build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cmake_options=()
arguments=()
wants_rocm=false

# Takes --rocm, --help and CMake's -D options, and leaves the rest in `arguments`.
parse_arguments() {
  local argument
  for argument in "$@"; do
    case $argument in
      --rocm) wants_rocm=true ;;
      -D?*) cmake_options+=("$argument") ;;
      -h | --help) sed -n '2,/^[^#]/s/^# \?//p' "$0" && exit ;;
      *) arguments+=("$argument") ;;
    esac
  done
}

install_packages() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. The build needs the equivalents of: $*"
    return
  fi
  for package in "$@"; do
    [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with apt-get: ${missing[*]}"
  [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs what the library needs, and the packages that are named.
install_dependencies() {
  local packages=(build-essential cmake ninja-build zlib1g-dev libpng-dev libopenblas-openmp-dev "$@")
  # /dev/kfd is the AMD GPU driver. AMD's own ROCm, in /opt/rocm, makes the distribution's needless.
  if { $wants_rocm || [ -e /dev/kfd ]; } && [ ! -x "${ROCM_PATH:-/opt/rocm}/bin/hipcc" ]; then
    packages+=(hipcc libamdhip64-dev librocsparse-dev librocprim-dev)
  fi
  if $wants_rocm; then cmake_options+=(-DGSP_HIP=ON); fi
  install_packages "${packages[@]}"
}

# install_from_conda_forge FOLDER PACKAGE...
install_from_conda_forge() {
  [ ! -e "$1/installed" ] || return 0
  echo "Installing with micromamba into $1: ${*:2}"
  micromamba create -qy -p "$1" -c conda-forge "${@:2}" >/dev/null
  touch "$1/installed"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$root/$1" "${@:2}" "${cmake_options[@]}" | sed -n 's/^-- gpusparse: //p'
}

# build FOLDER [CMAKE_OPTION...]
build() {
  configure "$@"
  cmake --build "$root/$1" --parallel "$(nproc)"
}

# build_with_clang FOLDER FLAGS TARGET...: instrumented, with the portable kernels only.
build_with_clang() {
  install_dependencies clang libclang-rt-dev libomp-dev libcmocka-dev llvm
  CC=clang configure "$1" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS="$2" -DCMAKE_C_FLAGS_DEBUG='-O1 -g1 -DGSP_INSTRUMENTED' \
    -DGSP_BUILD_TESTS=ON -DGSP_{X86_KERNELS,HIP,CUDA,FORTRAN,PETSC,INSTALL,BUILD_EXAMPLES}=OFF
  cmake --build "$root/$1" --parallel "$(nproc)" --target "${@:3}"
}
