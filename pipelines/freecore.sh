#!/usr/bin/env bash
# Replays Figures 1 and 2 of the FreeCore paper, with the fast scheme beside the rest.
#
#   pipelines/freecore.sh [--quick] [--out DIR] [DOCUMENTS]
#
# Without documents it makes 240 by the paper's recipe. SEEDS="1 2" sets the seeds of the queries.
# shellcheck source=pipelines/replay.sh
. "$(dirname "$0")/replay.sh"

seeds=${SEEDS:-1 2 3} hashes=4 fewest=5 most=10
filters="64 128 256" chunks="4 8 16 32 64"
schemes="fast paper inverted inverted-parallel reynolds proof hypercube"
sizes="100 300 1000 3000" usual_size=1000 percents="25 50 75 100" lengths="1 2 5 10"
if $quick; then
    seeds=${SEEDS:-1 2} filters="64 256" chunks="4 8 64"
    sizes="30 100" usual_size=100 percents="50 100" lengths="1 10"
fi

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
        index "$1" --nodes "$2" --scheme paper --bloom-bits 256 --chunk-bits 8 --hashes $hashes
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
    for seed in $seeds; do
        measure ask "$index" "$1" "$seed" "${@:2}"
    done
}

all=first-$rows.jsonl
stage "$all" first "$rows" "$data"

# has N DOCUMENTS: whether any document has that many keywords.
has() { dataset synth queries --min-keywords "$1" --max-keywords "$1" "$2" >/dev/null 2>&1; }
if ! has $fewest "$all"; then
    echo "freecore: warning: no document has $fewest keywords, so queries have 1 or more" >&2
    fewest=1
fi

# Figure 1.
for bits in $filters; do
    for chunk in $chunks; do
        index "$all" --nodes $usual_size --scheme paper --bloom-bits "$bits" --chunk-bits "$chunk" --hashes $hashes
        tests "$all" $fewest $most --tag experiment=filters
    done
done
publish "$all" $usual_size fast
tests "$all" $fewest $most --tag experiment=filters

# Figure 2, and the claim that costs do not depend on the number of keywords.
for scheme in $schemes; do
    for percent in $percents; do
        count=$(((rows * percent + 99) / 100))
        stage "first-$count.jsonl" first $count "$data"
        has $fewest "first-$count.jsonl" || continue
        publish "first-$count.jsonl" $usual_size "$scheme"
        tests "first-$count.jsonl" $fewest $most --tag experiment=documents --tag collection=$count
    done
    for nodes in $sizes; do
        publish "$all" "$nodes" "$scheme"
        tests "$all" $fewest $most --tag experiment=nodes
    done
    publish "$all" $usual_size "$scheme"
    measure evaluate index --tag experiment=storage "$index"
    for length in $lengths; do
        has "$length" "$all" || continue
        tests "$all" "$length" "$length" --tag experiment=keywords --tag query_keywords="$length"
    done
done
finish freecore
