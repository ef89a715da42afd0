#!/bin/sh
# Installs the system packages that a step needs, if any are missing.
#     scripts/setup.sh build|wheel|test|lint|fuzz
set -eu

packages="build-essential cmake pkg-config libassimp-dev libcminpack-dev libexpat1-dev libjansson-dev"
packages="$packages libminizip-dev libstb-dev zlib1g-dev"
needs="a C11 compiler, CMake 3.21, pkg-config, assimp 5.2, cminpack, expat, Jansson, minizip, stb_image.h and zlib"
modules="assimp cminpack expat jansson minizip zlib"
programs="cc cmake pkg-config"
case "${1:-}" in
build) ;;
wheel)
    packages="$packages clang python3-venv"
    needs="$needs; for the wheel Clang and Python 3.10"
    programs="$programs clang python3"
    ;;
test)
    packages="$packages ccache clang git libcmocka-dev libqhull-dev python3-dev python3-venv"
    needs="$needs; for the tests Clang, git, cmocka, Qhull and Python 3.10"
    # Elsewhere the tests use any Chromium that they find, or fetch Playwright's. Ubuntu's is a snap.
    grep -qsx ID=debian /etc/os-release && packages="$packages chromium fonts-dejavu-core"
    modules="$modules cmocka"
    programs="$programs clang git python3"
    ;;
lint)
    packages="clang-tidy"
    needs="clang-tidy"
    modules=""
    programs="clang-tidy"
    ;;
fuzz)
    packages="$packages clang libclang-rt-dev llvm"
    needs="$needs; for the fuzzers Clang with libFuzzer"
    programs="$programs clang"
    ;;
*)
    echo "usage: $0 build|wheel|test|lint|fuzz" >&2
    exit 2
    ;;
esac

has() {
    command -v "$1" >/dev/null 2>&1
}

if ! has apt-get || ! has dpkg-query; then
    missing=""
    for program in $programs; do
        has "$program" || missing="$missing $program"
    done
    for module in $modules; do
        pkg-config --exists "$module" 2>/dev/null || missing="$missing $module"
    done
    [ -z "$missing" ] && exit 0
    cat >&2 <<END
Missing:$missing
This step needs $needs. Install them, then run it again:
  Fedora: sudo dnf install gcc gcc-c++ cmake pkgconf assimp-devel cminpack-devel jansson-devel zlib-devel \\
              expat-devel minizip-ng-compat-devel stb_image-devel \\
              libcmocka-devel qhull-devel python3-devel libasan libubsan clang-tools-extra
  Arch:   sudo pacman -S base-devel cmake assimp cminpack expat jansson minizip stb zlib cmocka qhull python clang
  macOS:  brew install cmake pkg-config assimp cminpack expat jansson minizip cmocka qhull python llvm
          and put stb_image.h, from github.com/nothings/stb, in Homebrew's include folder
END
    exit 1
fi

missing=""
for package in $packages; do
    dpkg-query -W -f='${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -z "$missing" ] && exit 0

as_root=""
if [ "$(id -u)" -ne 0 ]; then
    if ! has sudo; then
        echo "Packages are missing, and there is no sudo. As root, run: apt-get install$missing" >&2
        exit 1
    fi
    as_root="sudo"
fi
echo "Installing with ${as_root:+sudo }apt-get:$missing"
$as_root apt-get update -qq || echo "The package lists could not all be updated; trying with those at hand." >&2
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=120 $missing
