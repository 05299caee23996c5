# Shared by the scripts in tools/: installs what is missing, and builds into build/. Source it; do not run it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$root/build
venv=$build/venv
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# For the AArch64 runtime, which the compiler carries.
cross_packages=()
[[ $(uname -m) != x86_64 ]] || cross_packages=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)

fail() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

# need_packages PACKAGE...: Debian packages. Without apt, installing their equivalents is left to the user.
need_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2 || echo "Some package lists could not be refreshed." >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# need_python NAME==VERSION...: packages in build/venv.
need_python() {
    local requirement
    if [[ ! -x $venv/bin/pip ]]; then
        need_packages python3 python3-venv
        python3 -m venv "$venv"
    fi
    for requirement in "$@"; do
        compgen -G "$venv/lib/python*/site-packages/${requirement/==/-}.dist-info" >/dev/null && continue
        echo "Installing $requirement" >&2
        "$venv/bin/pip" install --quiet --disable-pip-version-check "$requirement" >&2
    done
}

# need_libdevice: kernels' math functions. Without a CUDA toolkit, they come from NVIDIA's wheel.
need_libdevice() {
    [[ -z ${CUDA_HOME:-}${CUDA_PATH:-} && ! -d /usr/local/cuda/nvvm ]] || return 0
    need_python nvidia_cuda_nvcc_cu12==12.9.86
    local wheel=("$venv"/lib/python*/site-packages/nvidia/cuda_nvcc)
    export CUDA_HOME=${wheel[0]}
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# configure [CMAKE OPTION...]
configure() {
    need_packages g++ cmake ninja-build ccache lld pkg-config llvm-22-dev zlib1g-dev libzstd-dev libfmt-dev \
        libboost-context-dev libpng-dev libjpeg-dev catch2 python3 "${cross_packages[@]}"
    if [[ ! -f $build/CMakeCache.txt ]]; then
        quietly cmake -G Ninja -S "$root" -B "$build" "$@"
    elif (($#)) || [[ ! -f $build/compile_commands.json ]]; then
        quietly cmake -S "$root" -B "$build" "$@"
    fi
}

# configure_with_python [CMAKE OPTION...]: the build then has the Python package, in build/python_bindings.
configure_with_python() {
    need_packages python3-dev
    need_python nanobind==3.1.0 numpy==2.4.6 imageio==2.39.0 dask==2026.11.0 distributed==2026.11.0 zarr==3.1.6 \
        pytest==9.2.0 ruff==0.17.8 mypy==2.5.0
    configure -DHEDDLE_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python" "$@"
}

# build_targets [TARGET...]: progress goes to standard error, which leaves standard output to the tool's results.
build_targets() {
    cmake --build "$build" --parallel "$jobs" --target "${@:-all}" >&2
}

# build_halide_peer TARGET...: Halide's side of the benchmark, in build/halide.
build_halide_peer() {
    need_python halide==21.0.0
    if [[ ! -f $build/halide/build.ninja ]]; then
        local wheel=("$venv"/lib/python*/site-packages/halide)
        quietly cmake -G Ninja -S "$root/apps/bench/halide" -B "$build/halide" -DHALIDE_WHEEL="${wheel[0]}"
    fi
    cmake --build "$build/halide" --parallel "$jobs" --target "$@" >&2
}
