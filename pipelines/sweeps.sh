# shellcheck shell=bash
# shellcheck disable=SC2154 # replay.sh sets $quick
# Sourced by replay.sh: the settings that a replay takes from the environment.
# A replay declares them in a function named sweeps, before it sources replay.sh, each by a line
#   sweep NAME KIND DEFAULT QUICK_DEFAULT MEANING
# where an empty QUICK_DEFAULT is the same as DEFAULT. The kinds are those of expect.

# choices COMMAND… FLAG: the values of a flag, as a|b|c.
choices() { "$@" '' --generate-bash-completion | paste -sd '|' -; }

# expect KIND sets pattern to what each word of a value must match, and wanted to the same in plain words.
expect() {
    case $1 in
    number) pattern='[1-9][0-9]{0,8}' wanted='one whole number from 1' ;;
    numbers) pattern='[1-9][0-9]{0,8}' wanted='whole numbers from 1' ;;
    seeds) pattern='[0-9]+' wanted='whole numbers' ;;
    percents) pattern='[1-9][0-9]?|100' wanted='whole numbers from 1 to 100' ;;
    protocols) expect "$(choices gossiptrain kmeans --protocol)" ;;
    schemes) expect "$(choices fcindex --scheme)" ;;
    *' or none') expect "${1% or none}" && wanted="$wanted, or just none" ;;
    *) pattern=$1 wanted="some of ${1//|/ }" ;;
    esac
}

# set_sweep sets the variable NAME to its checked words, with single spaces between them.
set_sweep() {
    local value=$3 pattern wanted word words seen=''
    ! $quick || value=${4:-$3}
    value=${!1:-$value}
    if [ "$2" = text ]; then
        printf -v "$1" %s "$value"
        return
    fi
    expect "$2"
    read -r -d '' -a words <<<"$value" || true # it fails at the end of the text
    if [ ${#words[@]} -eq 0 ] || [[ $2 == number && ${#words[@]} -gt 1 ]]; then
        refuse "$1=\"$value\": it takes $wanted"
    fi
    if [[ $2 == *' or none' && ${words[*]} == none ]]; then
        printf -v "$1" %s ''
        return
    fi
    [ "$2" = number ] || wanted="$wanted, with spaces between them"
    for word in "${words[@]}"; do
        [[ $word =~ ^($pattern)$ ]] || refuse "$1=\"$value\": it takes $wanted"
        [[ "$seen " != *" $word "* ]] || refuse "$1=\"$value\": $word is there twice"
        seen="$seen $word"
    done
    printf -v "$1" %s "${seen# }"
}

print_sweep() { printf '  %-17s %s\n  %17s default "%s"%s\n' "$1" "$5" '' "$3" "${4:+, or \"$4\" with --quick}"; }

# each_sweep FUNCTION calls it with the arguments of each declaration.
each_sweep() {
    local action=$1
    # shellcheck disable=SC2317,SC2329 # sweeps calls it
    sweep() { "$action" "$@"; }
    ! declare -F sweeps >/dev/null || sweeps
}

# list_sweeps prints the declared ones, and those that the script reads by itself, with a default after ":-".
list_sweeps() {
    each_sweep print_sweep
    { grep -oE '\$\{[A-Z][A-Z0-9_]*:-[^}]+\}' "$0" || true; } | sort -u |
        sed -E 's/^..([^:]*):-(.*).$/\1 \2/' | while read -r name default; do
        printf '  %-17s default "%s"\n' "$name" "$default"
    done
}

# middle WORD… prints the one in the middle, or the later of two.
middle() {
    shift $(($# / 2))
    echo "$1"
}
