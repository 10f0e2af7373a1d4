#!/usr/bin/env bash
# Replays Figures 1 and 2 of the FreeCore paper, with the fast scheme beside the rest.
#
#   pipelines/freecore.sh [--quick] [--out DIR] [DOCUMENTS]
#
#   DOCUMENTS    a table of ids and keywords. Without it, 240 are made by the paper's recipe.
#   --quick      smaller sweeps
# shellcheck disable=SC2153 # replay.sh sets the variables of the sweeps

sweeps() {
    sweep SEEDS seeds "1 2 3" "1 2" "seeds; each draws other queries"
    sweep NODES numbers "100 300 1000 3000" "30 100" "sizes of the network; the other sweeps take the middle one"
    sweep SCHEMES schemes "fast paper inverted inverted-parallel reynolds proof hypercube" '' "ways to index that Figure 2 compares"
    sweep PERCENTS percents "25 50 75 100" "50 100" "shares of the documents to publish, in Figure 2"
    sweep FILTER_BITS numbers "64 128 256" "64 256" "sizes of a Bloom filter, in Figure 1: multiples of 64"
    sweep CHUNK_BITS '4|8|16|32|64' "4 8 16 32 64" "4 8 64" "sizes of a filter's chunks, in Figure 1"
    sweep HASHES number 4 '' "bits that a keyword sets in a filter, in the paper's scheme"
    sweep MIN_KEYWORDS number 5 '' "fewest keywords in a query"
    sweep MAX_KEYWORDS number 10 '' "most keywords in a query"
    sweep QUERY_KEYWORDS numbers "1 2 5 10" "1 10" "keywords in a query, in the plot of cost against their number"
}

# A copy in another folder uses the installed scripts.
scripts=$(dirname "$0")
if [ ! -f "$scripts/sweeps.sh" ] && ! scripts=$(gossipdex scripts); then
    echo "$0: it needs the command gossipdex on the PATH, or a place in the folder pipelines" >&2
    exit 1
fi
# shellcheck source=pipelines/replay.sh
. "$scripts/replay.sh"

[ "$MIN_KEYWORDS" -le "$MAX_KEYWORDS" ] || refuse "MIN_KEYWORDS=$MIN_KEYWORDS: it is over MAX_KEYWORDS, which is $MAX_KEYWORDS"
for bits in $FILTER_BITS; do
    [ $((bits % 64)) -eq 0 ] || refuse "FILTER_BITS=\"$FILTER_BITS\": it takes multiples of 64"
done
# shellcheck disable=SC2086 # a list
usual_size=$(middle $NODES) fewest=$MIN_KEYWORDS most=$MAX_KEYWORDS

data=$input name=${input##*/}
if [ -z "$input" ]; then
    data=descriptions.arrow name="descriptions made by the paper's recipe"
    stage $data dataset synth descriptions
fi
describe "$name" "$data"

# first N TABLE
first() { partition --nodes 1 --format jsonl "$2" | sed -n "1,$1p"; }

# index DOCUMENTS FLAG…: builds an index, and names its file in $index.
index() {
    index=$(tr -cs 'A-Za-z0-9.\n' - <<<"index $*").arrow
    stage "$index" fcindex "$@"
}

# publish DOCUMENTS NODES SCHEME: the paper compares with 256-bit filters in 8-bit chunks.
publish() {
    if [ "$3" = paper ]; then
        index "$1" --nodes "$2" --scheme paper --bloom-bits 256 --chunk-bits 8 --hashes "$HASHES"
    else
        index "$1" --nodes "$2" --scheme "$3"
    fi
}

# ask INDEX DOCUMENTS SEED FEWEST MOST FLAG…: the cost and quality of 30 queries, one of the paper's tests.
ask() {
    dataset synth queries --seed "$3" --min-keywords "$4" --max-keywords "$5" "$2" |
        fcquery --index "$1" --seed "$3" --top 0 --queries - >"$scratch/results.arrow"
    evaluate hops "$scratch/results.arrow" "${@:6}"
    evaluate precision --truth "$2" "$scratch/results.arrow" "${@:6}"
}

# tests DOCUMENTS FEWEST MOST FLAG…: a test of $index for each seed.
tests() {
    for seed in $SEEDS; do
        measure ask "$index" "$1" "$seed" "${@:2}"
    done
}

all=first-$rows.jsonl
stage "$all" first "$rows" "$data"

# has N DOCUMENTS: whether any document has that many keywords.
has() { dataset synth queries --min-keywords "$1" --max-keywords "$1" "$2" >/dev/null 2>&1; }
if ! has "$fewest" "$all"; then
    echo "freecore: warning: no document has $fewest keywords, so queries have 1 or more" >&2
    fewest=1
fi

# Figure 1.
for bits in $FILTER_BITS; do
    for chunk in $CHUNK_BITS; do
        index "$all" --nodes "$usual_size" --scheme paper --bloom-bits "$bits" --chunk-bits "$chunk" --hashes "$HASHES"
        tests "$all" "$fewest" "$most" --tag experiment=filters
    done
done
publish "$all" "$usual_size" fast
tests "$all" "$fewest" "$most" --tag experiment=filters

# Figure 2, and the claim that costs do not depend on the number of keywords.
for scheme in $SCHEMES; do
    for percent in $PERCENTS; do
        count=$(((rows * percent + 99) / 100))
        stage "first-$count.jsonl" first $count "$data"
        has "$fewest" "first-$count.jsonl" || continue
        publish "first-$count.jsonl" "$usual_size" "$scheme"
        tests "first-$count.jsonl" "$fewest" "$most" --tag experiment=documents --tag collection=$count
    done
    for nodes in $NODES; do
        publish "$all" "$nodes" "$scheme"
        tests "$all" "$fewest" "$most" --tag experiment=nodes
    done
    publish "$all" "$usual_size" "$scheme"
    measure evaluate index --tag experiment=storage "$index"
    for length in $QUERY_KEYWORDS; do
        has "$length" "$all" || continue
        tests "$all" "$length" "$length" --tag experiment=keywords --tag query_keywords="$length"
    done
done
finish freecore
