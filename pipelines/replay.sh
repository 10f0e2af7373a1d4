# shellcheck shell=bash
# shellcheck disable=SC2034 # the pipelines read the variables
# Sourced by the pipelines that replay a paper. It reads their arguments into $quick, $input and
# $out, and their sweeps from the environment. It moves to $out/work, and gives them stages that are skipped
# while nothing has changed.
pipeline=$(basename "$0" .sh)
quick=false input='' out=out/$pipeline from=''

refuse() {
    echo "$pipeline: $*" >&2
    exit 2
}
absolute() { case $1 in /* | *://*) echo "$1" ;; *) echo "$PWD/$1" ;; esac }

while [ $# -gt 0 ]; do
    case $1 in
    -h | --help) break ;;
    --quick) quick=true ;;
    --out=* | --from=*) set -- "$1" "${1%%=*}" "${1#*=}" "${@:2}" ;;
    --out | --from)
        [ -n "${2-}" ] || refuse "$1 needs a value"
        if [ "$1" = --out ]; then out=$2; else from=$(absolute "$2"); fi
        shift
        ;;
    -*) refuse "$1: no such flag; see --help" ;;
    *)
        [ -z "$input" ] || refuse "$1: it takes one input"
        [ -f "$1" ] || [ -d "$1" ] || refuse "$1: no such file or folder"
        input=$(absolute "${1%/}")
        ;;
    esac
    shift
done

more_help() {
    local listed
    listed=$(list_sweeps)
    printf '\nIt writes metrics.csv and report.html to out/%s, or to the folder of --out DIR.\n' "$pipeline"
    echo "A second run skips all that has not changed."
    [ -z "$listed" ] || printf '\nThese come from the environment. A list has spaces between its values, as in SEEDS="1 2".\n\n%s\n' "$listed"
}

# shellcheck source=pipelines/sweeps.sh
. "$(dirname "${BASH_SOURCE[0]}")/sweeps.sh"
# shellcheck source=pipelines/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
each_sweep set_sweep
script_folder=$(cd "$(dirname "$0")" && pwd)
layouts=$(cd "$(dirname "${BASH_SOURCE[0]}")/layouts" && pwd)
out=$(absolute "$out")
mkdir -p "$out/work"
cd "$out/work"

# checksum sums the names and contents of files, and of all files in folders.
checksum() { find -L "$@" -type f -exec cksum {} + | LC_ALL=C sort | cksum; }

commands_sum=$(for name in dataset extract partition gossiptrain encode fcindex fcquery evaluate; do
    cksum <"$(command -v $name)"
done)
part=$out/work/part-$$ input_sum='' running='' ran=0 skipped=0
touch "$scratch/warnings" "$scratch/metrics.jsonl"

leave() {
    if [ -n "$running" ]; then
        cat "$scratch/log" >&2
        echo "$pipeline: stopped at: $running" >&2
    fi
    rm -rf "$scratch" "$part"
}
trap leave EXIT

# spell_out COMMAND: the text of a shell function, and the values of the variables that it names.
spell_out() {
    local rest_of_text named
    rest_of_text=$(declare -f "$1") || return 0
    echo "$rest_of_text"
    while [[ $rest_of_text =~ \$\{?([A-Za-z][A-Za-z0-9_]*)(.*) ]]; do
        named="${BASH_REMATCH[1]}[*]" rest_of_text=${BASH_REMATCH[2]}
        [ "$named" = 'scratch[*]' ] || echo "${!named-}"
    done
}

# stage FILE COMMAND…: saves the output of a command or shell function, unless FILE already comes from
# the same arguments, function and programs, and from inputs with the same contents.
# FILE.stamp holds the checksum of FILE, and then all that.
stage() {
    local file=$1 recipe argument sum stamp=''
    shift
    recipe="$* $commands_sum ${GOSSIPDEX_ISA-} $(spell_out "$1")"
    for argument; do
        if [ "$argument" = "$input" ]; then
            recipe="$recipe ${input_sum:=$(checksum "$input")}"
        elif [ -f "$argument.stamp" ]; then
            read -r sum <"$argument.stamp"
            recipe="$recipe $sum"
        elif [ -e "$argument" ]; then
            recipe="$recipe $(checksum "$argument")"
        fi
    done
    if [ -f "$file" ] && [ -f "$file.stamp" ] && [ ! "$file" -nt "$file.stamp" ]; then
        stamp=$(<"$file.stamp")
    fi
    if [ "${stamp#*$'\n'}" = "$recipe." ]; then
        skipped=$((skipped + 1))
        return
    fi
    running=$* ran=$((ran + 1))
    echo "$running" >&2
    # A subshell, so that a failing function does not take the last words into its log.
    ("$@") >"$part" 2>"$scratch/log"
    # shellcheck disable=SC2181 # "|| exit" would turn off -e inside, and bash 3.2's -e overlooks subshells
    [ $? -eq 0 ] || exit 1
    running=''
    rm -f "$file.stamp"
    mv "$part" "$file"
    printf '%s\n%s.\n' "$(cksum <"$file")" "$recipe" >"$file.stamp"
    grep warning: "$scratch/log" >>"$scratch/warnings" || true
}

# keep TABLE COMMAND…: a stage that prints JSON Lines for TABLE.csv.
keep() {
    local table=$1 file
    shift
    file=rows-$(cksum <<<"$*" | tr ' ' -).jsonl
    stage "$file" "$@"
    cat "$file" >>"$scratch/$table.jsonl"
}

# measure COMMAND…: figures for metrics.csv.
measure() { keep metrics "$@" --format jsonl; }

# train DATA FLAG…: learns a codebook, and names its file in $model.
train() {
    model=$(tr -cs 'A-Za-z0-9.\n' - <<<"codebook ${1##*/} ${*:2}").arrow
    stage "$model" gossiptrain kmeans "$@"
}

# Without these flags a large training learns mostly on samples, and so has few iterations to show.
# shellcheck disable=SC2034 # the replays use it
every_pass=(--tolerance 0.0001)

# trace EXPERIMENT DATA FLAG…: the iterations of a training, for traces.csv.
trace() { keep traces traced_training "$@"; }
traced_training() {
    gossiptrain kmeans "${@:2}" --trace "$scratch/trace.arrow" >/dev/null
    evaluate collect --tag experiment="$1" "$scratch/trace.arrow" --format jsonl
}

# fetch SET FLAG…: makes a public data set the input, unless there is one or --quick is to make its own.
fetch() {
    if [ -z "$input" ] && { ! $quick || [ -n "$from" ]; }; then
        input=$(dataset fetch "$@" ${from:+--from "$from"})
    fi
}

# describe NAME TABLE: records which data was used, and counts its rows in $rows.
describe() {
    measure evaluate describe --tag dataset="$1" "$2"
    rows=$(sed -n '$s/.*"rows":\([0-9]*\).*/\1/p' "$scratch/metrics.jsonl")
}

# finish [LAYOUT [TABLE…]]: writes the results. The tables are points, codebooks and profiles to draw.
# LAYOUT is the name of one in layouts/, or a .json file beside the script. Without it, the report picks its own plots.
finish() {
    local layout table tables=()
    case ${1-} in
    '' | /*) layout=${1-} ;;
    *.json) layout=$script_folder/$1 ;;
    *) layout=$layouts/$1.json ;;
    esac
    for table in metrics traces; do
        if [ -f "$scratch/$table.jsonl" ]; then
            evaluate collect "$scratch/$table.jsonl" -o "$out/$table.csv"
            tables+=("$out/$table.csv")
        fi
    done
    evaluate report --layout "$layout" "${tables[@]}" "${@:2}" -o "$out/report.html"
    sort -u "$scratch/warnings" >&2
    echo "$pipeline: $ran stages ran, and $skipped were up to date" >&2
    printf '%s\n' "${tables[@]}" "$out/report.html"
}
