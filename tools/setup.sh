# shellcheck shell=bash
# Set-up that the scripts in this folder share. Sourcing it moves to the root of the project.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
export BUILD_DIR=${BUILD_DIR:-build}

step() { printf '==> %s\n' "$*"; }

# Installs those of the given Debian packages that are missing.
install_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query > /dev/null; then
        step "This is not Debian, so these packages are assumed to be present: $*"
        return
    fi
    for package; do
        [[ $(dpkg-query --show --showformat='${Status}' "$package" 2> /dev/null) == *'ok installed'* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    step "Installing with apt: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Installs what the compiler needs to build, and any further packages that are given.
install_build_packages() {
    install_packages clang-22 lld-22 llvm-22-dev liblld-22-dev libclang-22-dev libcli11-dev \
        nlohmann-json3-dev libspdlog-dev libzstd-dev zlib1g-dev cmake ninja-build gcc g++ "$@"
}

# Makes a virtual environment with the packages that a file lists, unless it has them already.
install_python_packages() {
    local venv=$1 list=$2
    cmp --silent "$list" "$venv/requirements.txt" && return
    step "Installing the packages of $list in $venv"
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$list"
    cp "$list" "$venv/requirements.txt"
}

# Takes further options for CMake. It sets no build type, since the optimised ones turn assertions off.
configure() {
    step "Configuring $BUILD_DIR"
    cmake -S . -B "$BUILD_DIR" -G Ninja --log-level=WARNING \
        -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
        -DCMAKE_C_FLAGS=-O2 -DCMAKE_CXX_FLAGS=-O2 -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld "$@"
}
