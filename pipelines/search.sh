#!/usr/bin/env bash
# Lists the photos most like one, among those that index.sh has put in DIR and that have all the words as tags.
#
#   pipelines/search.sh DIR PHOTO [WORD…] [FLAGS]
#   pipelines/search.sh --key FILE --join HOST:PORT DIR PHOTO [WORD…] [FLAGS]
#
# With --key it asks the machines that share their photos, and needs only the model in DIR. PHOTO may be a folder.
# The flags are those of fcquery or of peer query, such as --top 3, --format csv --pairs or -o results.arrow.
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
indexer=$(as_called <<<index.sh)
$is_remote || [ -f "$signatures" ] || fail "${own[0]}: it holds no index; $indexer makes one"
[ -f "$model" ] || fail "${own[0]}: it holds no ${model##*/}; $indexer learns one, or copy that of a machine that shares"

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
