# shellcheck shell=bash
# Sourced by the pipelines: answers --help, stops at the first failure, and puts the commands on the PATH.
set -euo pipefail

# Messages call the script by $me, and usage lines by $call. Under gossipdex, both are "gossipdex NAME".
launched=${GOSSIPDEX_LAUNCHED:-} me=${0##*/} call=$0
unset GOSSIPDEX_LAUNCHED
[ -z "$launched" ] || me="gossipdex ${me%.sh}" call=$me

# as_called copies text, and names the scripts in it as the user would call them.
as_called() {
    local line
    while IFS= read -r line; do
        [[ ! $line =~ ^\ \ pipelines/[a-z0-9]+\.sh(.*) ]] || line="  $call${BASH_REMATCH[1]}"
        printf '%s\n' "$line"
    done | sed -E "${launched:+s/(index|search)\.sh/gossipdex \1/g}"
}

# A script's help is the comment that opens it, and then what its function more_help prints.
for argument; do
    case $argument in
    --) break ;;
    -h | --help)
        sed -n -e '/^#!/d' -e '/^# shellcheck/q' -e '/^#/!q' -e 's/^# \{0,1\}//p' "$0" | as_called
        ! declare -F more_help >/dev/null || more_help
        exit 0
        ;;
    esac
done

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
