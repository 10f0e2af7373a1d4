#!/usr/bin/env bash
# Builds release archives, each with the commands, the pipelines, the manual and the libraries' licences.
#
#   pipelines/release.sh FOLDER [OS/ARCH…]
#
#   FOLDER     where to write the archives
#   OS/ARCH    a platform, such as linux/amd64. Without any, it builds for Linux, macOS and Windows.
# shellcheck source=pipelines/help.sh
. "$(dirname "$0")/help.sh"
set -euo pipefail

if [ $# -eq 0 ]; then
    echo "usage: $0 FOLDER [OS/ARCH…]" >&2
    exit 2
fi
mkdir -p "$1"
out=$(cd "$1" && pwd)
shift
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

cd "$(dirname "$0")/.."
version=$(git describe --tags --always --dirty)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

for target; do
    os=${target%/*} arch=${target#*/}
    name=gossipdex-$version-$os-$arch
    mkdir -p "$stage/$name/bin"
    # Without the tag, the HEIC and AVIF libraries would link the system's loader, and a binary would need glibc.
    CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -tags nodynamic -trimpath -ldflags="-s -X gossipdex/internal/cli.release=$version" \
        -o "$stage/$name/bin/" ./cmd/...
    git ls-files README.md CHANGELOG.md 'LICENSE*' docs pipelines ':!pipelines/release.sh' ':!pipelines/embed.go' | tar -cf - -T - | tar -xf - -C "$stage/$name"
    GOOS=$os GOARCH=$arch go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/... | sort -u |
        while read -r module folder; do
            mkdir -p "$stage/$name/licences/$module"
            find "$folder" -maxdepth 2 -type f \( -iname 'LICEN*' -o -name 'COPYING*' -o -name 'NOTICE*' \) \
                -exec sh -c 'cat "$0" >>"$1/${0##*/}"' {} "$stage/$name/licences/$module" \;
        done
    if [ "$os" = windows ]; then
        archive=$out/$name.zip
        rm -f "$archive"
        (cd "$stage" && zip -qr "$archive" "$name")
    else
        archive=$out/$name.tar.gz
        tar -czf "$archive" -C "$stage" "$name"
    fi
    echo "$archive"
done
