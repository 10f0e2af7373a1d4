# shellcheck shell=bash
# Sourced by the pipelines: stops at the first failure, and puts the commands on the PATH.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# A clone builds its commands. A release archive holds them, and a lone copy uses those installed.
if [ -f "$root/go.mod" ]; then
    go -C "$root" build -o bin/ ./cmd/...
fi
export PATH="$root/bin:$PATH"

# A folder that goes away with the script.
scratch=$(mktemp -d "${TMPDIR:-/tmp}/gossipdex.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

heading() { printf '\n== %s\n' "$*"; }
