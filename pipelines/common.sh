# shellcheck shell=bash
# Sourced by the pipelines: answers --help, stops at the first failure, and puts the commands on the PATH.
set -euo pipefail

# shellcheck source=pipelines/help.sh
. "$(dirname "${BASH_SOURCE[0]}")/help.sh"

# fail MESSAGE [STATUS]
fail() {
    printf '%s: %s\n' "$me" "$1" >&2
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
# A clone builds its commands. A release archive holds them, and any other copy uses those installed.
if grep -qsx 'module gossipdex' "$root/go.mod" && ! is_built; then
    touch "$scratch/.built" # first, so that an edit during the build counts as later
    go -C "$root" build -o bin/ ./cmd/...
    mv "$scratch/.built" "$root/bin"
fi
export PATH="$root/bin:$PATH"
for name in dataset encode evaluate extract fcindex fcquery gossiptrain partition; do
    command -v $name >/dev/null || fail "it needs the command $name on the PATH; in a clone, go install ./cmd/... installs them all"
done
