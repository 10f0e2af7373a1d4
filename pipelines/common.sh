# shellcheck shell=bash
# Sourced by the pipelines: answers --help, stops at the first failure, and puts the commands on the PATH.
set -euo pipefail

# A script's help is the comment that opens it.
for argument; do
    case $argument in
    --) break ;;
    -h | --help) sed -n -e '/^# shellcheck/q' -e '2,$s/^# \{0,1\}//p' "$0" && exit ;;
    esac
done

# fail MESSAGE [STATUS]
fail() {
    printf '%s: %s\n' "${0##*/}" "$1" >&2
    exit "${2:-1}"
}

heading() { printf '\n== %s\n' "$*"; }

# A folder that goes away with the script.
scratch=$(mktemp -d "${TMPDIR:-/tmp}/gossipdex.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# is_built holds if every command is there, and no source was written, moved or removed since they were built.
is_built() {
    local source
    for source in "$root"/cmd/*/; do
        source=${source%/}
        [ -x "$root/bin/${source##*/}" ] || return
    done
    [ -f "$root/bin/.built" ] && [ -z "$(find "$root"/{cmd,datasets,internal,pkg,go.mod,go.sum} -cnewer "$root/bin/.built")" ]
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# A clone builds its commands. A release archive holds them, and a lone copy uses those installed.
if [ -f "$root/go.mod" ] && ! is_built; then
    touch "$scratch/.built" # first, so that an edit during the build counts as later
    go -C "$root" build -o bin/ ./cmd/...
    mv "$scratch/.built" "$root/bin"
fi
export PATH="$root/bin:$PATH"
