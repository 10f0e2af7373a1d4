#!/usr/bin/env bash
# Replays Figure 4 of the gossip paper on a table: error by iteration, against central k-means.
# The page also shows what 8 clusters of the rows are like.
#
#   pipelines/census90.sh [--quick] [--out DIR] [--from MIRROR] [TABLE]
#
# Without a table, USCensus1990 is fetched, or --quick makes up a small one of its shape.
# SEEDS="1 2 3" sets the seeds.
# shellcheck source=pipelines/replay.sh
. "$(dirname "$0")/replay.sh"

seeds=${SEEDS:-1 2} k=64 iterations=20 sizes="10 50 100 1000"
if $quick; then
    k=16 iterations=15 sizes="10 50 100"
fi

fetch census90
data=$input name=${input##*/}
if [ -z "$input" ]; then
    data=census.arrow name="a made-up census"
    stage $data dataset synth census --rows 20000
fi
describe "$name" "$data"

# run DATA FLAG…: the iterations of one training, and the figures of its outcome.
run() {
    trace error "$@" -k $k --iterations $iterations
    train "$@" -k $k --iterations $iterations
    measure evaluate codebook --sample 4 --tag experiment=error --model "$model" "$1"
}

for seed in $seeds; do
    run "$data" --seed "$seed" --protocol central
    for nodes in $sizes; do
        [ "$nodes" -le "$rows" ] || continue
        # The paper shows its most uneven sharding. Here each node holds one cluster.
        stage "nodes-$nodes.arrow" partition --nodes "$nodes" --by cluster "$data"
        run "nodes-$nodes.arrow" --seed "$seed" --protocol paper --messages 30
        run "nodes-$nodes.arrow" --seed "$seed" --protocol lean
    done
done

# Beyond the paper: what the clusters are like. A census's columns are codes; another table's may be anything.
if grep -q '"dim":68[,}]' "$scratch/metrics.jsonl"; then
    train "$data" -k 8 --categories all
else
    train "$data" -k 8
fi
stage profiles.arrow evaluate clusters --long --format arrow --model "$model" "$data"
finish census90 profiles.arrow
