#!/usr/bin/env bash
# Replays Figure 4 of the gossip paper on a table: error by iteration, against central k-means.
# The page also shows what a few clusters of the rows are like.
#
#   pipelines/census90.sh [--quick] [--out DIR] [--from MIRROR] [TABLE]
#
#   TABLE            the rows to cluster. Without it, USCensus1990 is downloaded.
#   --quick          smaller sweeps, and a small made-up census instead of the download
#   --from MIRROR    a web address or a folder to fetch USCensus1990 from
#
# The download is kept in your cache folder, which on Linux XDG_CACHE_HOME can name.
# shellcheck disable=SC2153 # replay.sh sets the variables of the sweeps

sweeps() {
    sweep SEEDS seeds "1 2" '' "seeds; each repeats the experiment"
    sweep K numbers 64 16 "numbers of clusters"
    sweep NODES numbers "10 50 100 1000" "10 50 100" "sizes of the network; one with more nodes than rows is left out"
    sweep ITERATIONS number 20 15 "most iterations of a training"
    sweep PROTOCOLS protocols "paper lean" '' "protocols to compare with central, which always runs"
    sweep MESSAGES numbers 30 '' "messages that a node sends in an iteration, under the protocol paper"
    sweep PROFILE_K number 8 '' "number of clusters that the page describes"
}

# A copy in another folder uses the installed scripts.
scripts=$(dirname "$0")
if [ ! -f "$scripts/sweeps.sh" ] && ! scripts=$(gossipdex scripts); then
    echo "$0: it needs the command gossipdex on the PATH, or a place in the folder pipelines" >&2
    exit 1
fi
# shellcheck source=pipelines/replay.sh
. "$scripts/replay.sh"

fetch census90
data=$input name=${input##*/}
if [ -z "$input" ]; then
    data=census.arrow name="a made-up census"
    stage $data dataset synth census --rows 20000
fi
describe "$name" "$data"

# run DATA FLAG…: the iterations of one training, and the figures of its outcome.
run() {
    trace error "$@"
    train "$@"
    measure evaluate codebook --sample 4 --tag experiment=error --model "$model" "$1"
}

# compare FLAG…: central k-means, and each protocol on each network.
compare() {
    run "$data" "$@" --protocol central "${every_pass[@]}"
    for nodes in $NODES; do
        [ "$nodes" -le "$rows" ] || continue
        # The paper shows its most uneven sharding. Here each node holds one cluster.
        stage "nodes-$nodes.arrow" partition --nodes "$nodes" --by cluster "$data"
        for protocol in $PROTOCOLS; do
            case $protocol in
            central) ;;
            paper) for m in $MESSAGES; do run "nodes-$nodes.arrow" "$@" --protocol paper --messages "$m"; done ;;
            *) run "nodes-$nodes.arrow" "$@" --protocol "$protocol" "${every_pass[@]}" ;;
            esac
        done
    done
}
for k in $K; do
    for seed in $SEEDS; do
        compare -k "$k" --iterations "$ITERATIONS" --seed "$seed"
    done
done

# Beyond the paper: what the clusters are like. A census's columns are codes; another table's may be anything.
if grep -q '"dim":68[,}]' "$scratch/metrics.jsonl"; then
    train "$data" -k "$PROFILE_K" --categories all
else
    train "$data" -k "$PROFILE_K"
fi
stage profiles.arrow evaluate clusters --long --format arrow --model "$model" "$data"
finish census90 profiles.arrow
