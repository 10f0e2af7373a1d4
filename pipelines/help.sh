# shellcheck shell=bash
# Sourced by the pipelines: names the script, and answers --help.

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
        printf '\nIn the environment, TMPDIR is where temporary files go.\n'
        exit 0
        ;;
    esac
done
