# shellcheck shell=bash
# Sourced by the pipelines: stops at the first failure, and puts the commands on the PATH.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
(cd "$root" && go build -o bin/ ./cmd/...)
export PATH="$root/bin:$PATH"

# A folder that goes away with the script.
scratch=$(mktemp -d "${TMPDIR:-/tmp}/gossipdex.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

heading() { printf '\n== %s\n' "$*"; }
