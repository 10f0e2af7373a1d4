#!/usr/bin/env bash
# Clusters the rows of a table. It tries several numbers of clusters, K, on up to 50,000 rows, and takes the one
# whose clusters stand apart best (by their silhouette).
#
#   pipelines/clusters.sh TABLE DIR [FLAGS]
#
# It writes to DIR: clusters.csv, with each row's cluster; report.html; profiles.csv; metrics.csv; and model.arrow.
#
#   --try 2,4,8             the K to try, instead of 2 to 10
#   -k K                    the K to take, whatever its silhouette
#   --keep-input            keep all of the table's columns in clusters.csv
#   --columns A,B,…         the columns to cluster by; A..Z is a run of them
#   --vector-column NAME    or a column of lists that holds the vectors
#   --scale WORD            how to bring numbers to one size: standard (the default), range or none
#   --categories WHICH      the columns that hold categories: text (the default), all, or names such as A,B
#   --missing WORD          what a missing number is taken for: mean (the default) or error
#   --id-column NAME        the column that names the rows
#   --ids FILE              or names for the rows, one a line
#   --header WORD           whether a CSV file has a header: auto, yes or no
#   --separator CHAR        what stands between the fields of a CSV file: a character, tab or space
#   --seed N                seed of all random choices
# shellcheck source=pipelines/common.sh
. "$(dirname "$0")/common.sh"

paths=() sizes="2 3 4 5 6 7 8 9 10" chosen='' categories=text
# The flags of the commands: those that open the table, those that find its columns, and each one's own.
opening=(--seed 1) finding=(--seed 1)
training=(--scale standard --missing mean) assigning=(-q)
while [ $# -gt 0 ]; do
    case $1 in
    --) paths+=("${@:2}") && break ;;
    --keep-input) assigning+=("$1") && shift && continue ;;
    -*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
    -?*) [ $# -gt 1 ] || fail "$1: no such flag, or it lacks its value; see --help" 2 ;;
    *) paths+=("$1") && shift && continue ;;
    esac
    case $1 in
    --try) sizes=${2//,/ } ;;
    -k) chosen=$2 ;;
    --categories) categories=$2 ;;
    --scale | --missing) training+=("$1" "$2") ;;
    --ids) opening+=("$1" "$2") assigning+=("$1" "$2") ;;
    --columns | --vector-column) finding+=("$1" "$2") ;;
    --id-column | --header | --separator | --seed) opening+=("$1" "$2") finding+=("$1" "$2") ;;
    *) fail "$1: no such flag; see --help" 2 ;;
    esac
    shift 2
done
[ -z "$categories" ] || training+=(--categories "$categories")
[ ${#paths[@]} -eq 2 ] || fail "usage: $call TABLE DIR [FLAGS] (see --help)" 2
[[ "$sizes $chosen " =~ ^\ *([1-9][0-9]*\ +)+$ ]] || fail "--try and -k take whole numbers from 1" 2
table=${paths[0]} dir=${paths[1]} out=$scratch/out sample=$scratch/sample.arrow
[[ $table != -* ]] || table=./$table
[[ $dir != -* ]] || dir=./$dir
[ -f "$table" ] || [ -d "$table" ] || fail "$table: no such file or folder; a pipe will not do, as the table is read several times"
for name in clusters.csv report.html profiles.csv metrics.csv model.arrow; do
    [ ! "$dir/$name" -ef "$table" ] || fail "$table: the output would replace an input" 2
done
{ mkdir -p "$out" "$dir" 2>/dev/null && [ -w "$dir" ]; } || fail "$dir: cannot write to this folder"
[ ! -d "$table" ] || [[ $(cd "$dir" && pwd -P)/ != "$(cd "$table" && pwd -P)"/* ]] ||
    fail "$dir: the output would become a part of the input $table; write it elsewhere" 2

train() { gossiptrain kmeans "${finding[@]}" "${training[@]}" -k "$@"; }

dataset sample -q --rows 50000 "${opening[@]}" "$table" -o "$sample"
# One cluster is where the elbow starts.
for k in $(tr ' ' '\n' <<<"1 $sizes $chosen" | sort -nu); do
    if ! train "$k" -q "$sample" -o "$out/model.arrow" 2>"$scratch/log"; then
        [[ $(<"$scratch/log") != *'too few distinct'* ]] || [ "$k" = 1 ] || break
        train "$k" -q "$table" -o "$out/model.arrow" # whose error names the user's file and line
    fi
    evaluate codebook -q "${finding[@]}" --silhouette-sample 5000 --tag dataset="${table##*/}" --model "$out/model.arrow" "$sample" --format jsonl
done >"$scratch/metrics.jsonl"
if [ -z "$chosen" ]; then
    chosen=$(evaluate collect --best silhouette "$scratch/metrics.jsonl" 2>/dev/null | sed -n 's/^k  *//p') ||
        fail "$table: it has too few distinct rows for any K that was tried to have a silhouette; name one with -k"
fi

# DIR changes only once all has gone well.
train "$chosen" "$table" -o "$out/model.arrow"
encode assign "${finding[@]}" "${assigning[@]}" --model "$out/model.arrow" "$table" -o "$out/clusters.csv"
evaluate clusters -q --long "${finding[@]}" --model "$out/model.arrow" "$table" -o "$out/profiles.csv"
evaluate collect "$scratch/metrics.jsonl" -o "$out/metrics.csv"
evaluate report --layout "$(dirname "$0")/layouts/clusters.json" "$out/metrics.csv" "$out/profiles.csv" -o "$out/report.html"
mv "$out"/* "$dir"
echo "$me: K = $chosen" >&2
printf '%s\n' "$dir/clusters.csv" "$dir/report.html"
