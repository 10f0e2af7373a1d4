#!/usr/bin/env bash
# Lists the photos most like one, among those that index.sh has put in DIR and that have all the words as tags.
# PHOTO may be a folder, of which each photo is a query.
#
#   pipelines/search.sh DIR PHOTO [WORD…] [FLAGS]
#   pipelines/search.sh --key FILE --join HOST:PORT DIR PHOTO [WORD…] [FLAGS]
#
#   --top N             how many matches to list; 0 lists all
#   --offset N          how many of the best to skip, for a later page
#   --min-score X       lowest score to keep
#   --any WORD          a match has at least one of these tags; may repeat
#   --not WORD          a match has none of these tags; may repeat
#   --exclude-self      leave out the match that has the query's own name
#   --verify N          check, for so many of the best matches, that their points line up
#   --points            give those points, which evaluate report draws
#   --pairs             give a row for each match
#   --format WORD       text, csv, jsonl, arrow or parquet
#   -o FILE             write a table, such as results.arrow
#   --key FILE          the network's key: ask the machines that share their photos. DIR then needs only the model.
#   --join HOST:PORT    one of those machines
#
# `fcquery --help` lists the other flags, or with --key `peer query --help`.
# shellcheck source=pipelines/photos.sh
. "$(dirname "$0")/photos.sh"

# The first two arguments that are no flags, nor their values, are this script's. The rest goes on.
own=() rest=() format=(--format text) output='' is_remote=false must_scan=false
without_value='=|^--?(pairs|points|exact|exclude-self|once|q|quiet)?$'
while [ $# -gt 0 ]; do
    case $1 in
    --key | --key=* | --join | --join=*) is_remote=true ;;
    -o | --output) output=${2:-} format=() ;; # whose name chooses the format
    -o=* | --output=*) output=${1#*=} format=() ;;
    --once) must_scan=true ;;
    esac
    if [ ${#own[@]} -eq 2 ]; then
        rest+=("$1")
    elif [[ $1 != -?* ]]; then
        own+=("$1")
    elif [ -e "$1" ]; then
        own+=("./$1")
    elif [[ $# -eq 1 || $1 =~ $without_value ]]; then
        rest+=("$1")
    else
        rest+=("$1" "$2")
        shift
    fi
    shift
done
[ ${#own[@]} -eq 2 ] || fail "usage: $call [FLAGS] DIR PHOTO [WORD…] (see --help)" 2
locate "${own[0]}"
for input in "${own[1]}" "$model" "$signatures" "$inverted"; do
    [ ! "$output" -ef "$input" ] || fail "$output: the output would replace an input" 2
done
$is_remote || [ -f "$signatures" ] || fail "${own[0]}: it holds no index; $(as_called <<<index.sh) makes one"
[ -f "$model" ] || fail "${own[0]}: it holds no ${model##*/}; $(as_called <<<index.sh) learns one, or copy that of a machine that shares"

choose_form "$signatures"
[ ! -d "${own[1]}" ] || extracting+=(--skip-bad)
extract -q "${extracting[@]}" "${own[1]}" >"$scratch/bags.arrow"
encode asmk -q --model "$model" "${querying[@]}" "$scratch/bags.arrow" >"$scratch/query.arrow"
asking=(--like "$scratch/query.arrow" ${format[@]+"${format[@]}"} ${rest[@]+"${rest[@]}"})
if $is_remote; then
    peer query "${asking[@]}"
elif ! $must_scan && is_inverted "$signatures"; then
    fcquery --index "$inverted" "${asking[@]}"
else
    fcquery --index "$signatures" "${asking[@]}"
fi
