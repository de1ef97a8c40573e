#!/usr/bin/env bash
# Installs sweepdiff in a job of action.yml or gitlab.yml, unless the runner has it.
#
#   install.sh key        prints the name under which a build is cached, or nothing if none is needed
#   install.sh install    installs $SWEEPDIFF_CI_PACKAGE, or else the cached build, making that first
set -euo pipefail

source_dir=$(cd "$(dirname "$0")/../../.." && pwd)
named=${SWEEPDIFF_CI_PACKAGE:-}

# A package fits one release of one distribution.
key() {
    [[ -z $named ]] && ! command -v sweepdiff >/dev/null || return 0
    local digest
    digest=$(
        cd "$source_dir"
        grep -E '^(ID|VERSION_ID|VERSION_CODENAME)=' /etc/os-release
        find CMakeLists.txt dev cache cmd lib sweeps -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum
    )
    echo "sweepdiff-$(uname -m)-$(sha256sum <<<"$digest" | cut -c 1-32)"
}

# build FOLDER: it appears whole or not at all, and earlier builds go.
build() {
    "$source_dir/dev" package >/dev/null
    rm -rf "${1%/*}"
    mkdir -p "$1.part"
    cp "$source_dir"/build/sweepdiff*.deb "$1.part"
    mv "$1.part" "$1"
}

install() {
    local folder wanted=() as_root=()
    read -r -d '' -a wanted <<<"${SWEEPDIFF_CI_PACKAGES:-}" || true
    folder=$SWEEPDIFF_CI_DIR/packages/$(key)
    if [[ $named == *://* ]]; then
        curl --fail --silent --show-error --location --retry 3 --create-dirs \
            --output "$SWEEPDIFF_CI_DIR/named.deb" --url "$named"
        wanted+=("$SWEEPDIFF_CI_DIR/named.deb")
    elif [[ -n $named ]]; then
        wanted+=("$(realpath -e -- "$named")")
    elif [[ $folder != */ ]]; then
        [[ -d $folder ]] || build "$folder"
        # The counter of instructions would bring Valgrind along.
        if [[ " ${wanted[*]} " == *" valgrind "* ]] || command -v valgrind >/dev/null; then
            wanted+=("$folder"/*.deb)
        else
            wanted+=("$folder"/sweepdiff_*.deb)
        fi
    fi
    command -v curl >/dev/null || wanted+=(curl)
    if ((${#wanted[@]})); then
        ((EUID == 0)) || as_root=(sudo)
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends -- "${wanted[@]}"
    fi
    sweepdiff --version
}

case ${1:-} in
key) key ;;
install) install ;;
*) echo "usage: install.sh key | install" >&2 && exit 2 ;;
esac
