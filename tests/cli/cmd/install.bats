#!/usr/bin/env bats
# 'cmake --install' and the Debian package.

load ../support/helpers

setup() {
    without_sanitizers
    isolate
    # Bats's own folders are closed to other users.
    PUBLIC=$(mktemp -d /tmp/sweepdiff-install.XXXXXX)
    chmod 755 "$PUBLIC"
}

teardown() {
    rm -rf "${PUBLIC:-}"
}

# files FOLDER: every file below it but the manual's pages.
files() {
    find "$1" -type f -not -path '*/doc/sweepdiff/docs/*' -printf '%m %P\n' | LC_ALL=C sort
}

@test "an installed copy runs the demo for an ordinary user who can write only to TMPDIR" {
    umask 022
    DESTDIR=$PUBLIC expect 0 cmake --install "$BUILD_DIR" --component sweepdiff --prefix /opt/tools
    local prefix=$PUBLIC/opt/tools as_user=()
    diff <(files "$prefix") - <<'END'
644 share/bash-completion/completions/sweepdiff
644 share/doc/sweepdiff/CHANGELOG.md
644 share/doc/sweepdiff/README.md
644 share/man/man1/sweepdiff.1
644 share/zsh/site-functions/_sweepdiff
755 bin/sweepdiff
END
    diff -r "$SOURCE_DIR/docs" "$prefix/share/doc/sweepdiff/docs"
    # A path into the source tree would break when the tree goes.
    strip -o stripped "$prefix/bin/sweepdiff"
    expect 1 grep -cF "$SOURCE_DIR/" stripped

    mkdir -m 777 "$PUBLIC/user"
    mkdir -m 555 "$PUBLIC/closed"
    ((EUID)) || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    expect 0 "${as_user[@]}" env -i -C "$PUBLIC/closed" HOME="$PUBLIC/closed" TMPDIR="$PUBLIC/user" \
        PATH="$prefix/bin:/usr/local/bin:/usr/bin:/bin" sweepdiff demo
    stdout_has "The slowdown was caught" "export SWEEPDIFF_HOME=$PUBLIC/user/"
    neither_has alias
}

@test "the package has Debian's layout, and does its main job with nothing but its dependencies" {
    command -v dpkg-shlibdeps >/dev/null || skip "this is not a Debian system"
    umask 077
    expect 0 cpack --config "$BUILD_DIR/CPackConfig.cmake" -B .
    local deb=(sweepdiff_*.deb)
    same "sweepdiff $(dpkg-deb -f "${deb[0]}" Version)" "$(sweepdiff --version)"
    expect 0 dpkg-deb -f "${deb[0]}" Depends
    stdout_has "git (>=" "libc6 (>=" libgit2- libcsv libjansson libyaml
    [[ $(dpkg-deb -f "${deb[0]}" Depends Recommends) != *riscv* ]]
    same "$(dpkg-deb -c "${deb[0]}" | awk '{ print $1, $2 }' | LC_ALL=C sort -u | paste -sd ,)" \
        "-rw-r--r-- root/root,-rwxr-xr-x root/root,drwxr-xr-x root/root"

    dpkg-deb --fsys-tarfile "${deb[0]}" | tar -xp -C "$PUBLIC"
    diff <(files "$PUBLIC") - <<'END'
644 usr/share/bash-completion/completions/sweepdiff
644 usr/share/doc/sweepdiff/CHANGELOG.md
644 usr/share/doc/sweepdiff/README.md
644 usr/share/doc/sweepdiff/changelog.gz
644 usr/share/doc/sweepdiff/copyright
644 usr/share/man/man1/sweepdiff.1.gz
644 usr/share/zsh/vendor-completions/_sweepdiff
755 usr/bin/sweepdiff
END

    local tool
    for tool in git bash awk; do ln -s "$(command -v $tool)" "$PUBLIC/usr/bin"; done
    expect 0 env PATH="$PUBLIC/usr/bin" sweepdiff demo --json
    json '[.test, .verdict]' '["words","regression"]'
    same "$(grep -c gcc-riscv64-unknown-elf <<<"${stderr:-}")" 1
    expect 2 env PATH="$PUBLIC/usr/bin" sweepdiff demo wormhole
    stderr_has "cannot compile kernels for the model" "the package is gcc-riscv64-unknown-elf"
}
