#!/bin/sh
# get-cmocka.sh ARCHITECTURE FOLDER
# Unpacks Debian's cmocka for another architecture into FOLDER, from this machine's apt sources. It needs no root, and
# leaves the machine's own package lists alone.
set -eu

architecture=$1
folder=$(realpath -m "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial
touch status

foreign_apt() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" -o APT::Sandbox::User= \
        -o Dir::State="$work" -o Dir::State::status="$work/status" -o Dir::Cache="$work" \
        -o Acquire::Languages=none "$@"
}

# Sources that lack the architecture fail, which matters only if none has it.
foreign_apt update >log 2>&1 || true
if ! foreign_apt download libcmocka0 libcmocka-dev >>log 2>&1; then
    cat log >&2
    echo "apt has no cmocka for $architecture. Set CMOCKA to a folder that holds include/ and lib/ for the target." >&2
    exit 1
fi
for package in *.deb; do dpkg-deb --extract "$package" root; done
mkdir -p "$(dirname "$folder")"
mv root/usr/lib/*/libcmocka.so* root/usr/lib
mv root/usr "$folder"
