#!/usr/bin/env bash
# Replays Figures 2, 3 and 5 of the gossip paper on its mixtures, and measures its Table 1.
#
#   pipelines/synthetic.sh [--quick] [--out DIR] [TABLE]
#
#   TABLE      vectors to use instead of the mixtures; each node holds one cluster of them
#   --quick    smaller sweeps
# shellcheck disable=SC2153 # replay.sh sets the variables of the sweeps

sweeps() {
    sweep SEEDS seeds "1 2 3" "1 2" "seeds; each repeats the experiments"
    sweep K numbers 64 16 "numbers of clusters; Figure 2 takes the first"
    sweep NODES numbers "10 100 1000" "10 30" "sizes of the network; Figure 2 takes the first, and Table 1 the middle one"
    sweep ROWS_PER_NODE number 100 '' "points on each node, without a TABLE"
    sweep ITERATIONS number 60 30 "most iterations of a training, in Figures 3 and 5"
    sweep MESSAGES numbers "2 5 10 20 30" "2 10 30" "messages that a node sends in an iteration, in Figure 5"
    sweep PROTOCOLS protocols "central lean paper epidemic newscast neighbours master tree januzaj nikseresht isolated" '' \
        "protocols that Table 1 compares"
    sweep FAULTS 'loss|crash|slow or none' "loss crash slow" '' "faults that Table 1 tries, or none"
    sweep TABLE_ITERATIONS number 30 '' "most iterations of a training, in Table 1"
}

# A copy in another folder uses the installed scripts.
scripts=$(dirname "$0")
if [ ! -f "$scripts/sweeps.sh" ] && ! scripts=$(gossipdex scripts); then
    echo "$0: it needs the command gossipdex on the PATH, or a place in the folder pipelines" >&2
    exit 1
fi
# shellcheck source=pipelines/replay.sh
. "$scripts/replay.sh"

# shellcheck disable=SC2086 # a list
mid_size=$(middle $NODES)

# shard FILE NODES DIMENSIONS
shard() {
    if [ -n "$input" ]; then
        stage "$1" partition --nodes "$2" --by cluster "$input"
    else
        stage "$1" dataset synth gaussians --nodes "$2" --dim "$3" --rows-per-node "$ROWS_PER_NODE"
    fi
}
for nodes in $NODES; do
    shard "nodes-$nodes.arrow" "$nodes" 2
done
shard wide.arrow "$mid_size" 16
name=${input:-mixtures of normal laws}
describe "${name##*/}" "nodes-$mid_size.arrow"
describe "${name##*/}, for Table 1" wide.arrow

# Figure 2.
drawn=("nodes-${NODES%% *}.arrow")
for protocol in isolated paper lean; do
    train "${drawn[0]}" -k "${K%% *}" --protocol $protocol
    drawn+=("$model")
done

# experiments K SEED
experiments() {
    local k=$1 seed=$2
    run=(-k "$k" --iterations "$ITERATIONS" --seed "$seed" "${every_pass[@]}")
    for nodes in $NODES; do
        data=nodes-$nodes.arrow
        # Figure 3. One central run starts from the nodes' first consensus.
        train "$data" -k "$k" --iterations 1 --seed "$seed" --protocol paper --messages 30
        for shift in true false; do
            trace error "$data" "${run[@]}" --shift=$shift --protocol paper --messages 30
            trace error "$data" "${run[@]}" --shift=$shift --protocol central --init "$model"
            trace error "$data" "${run[@]}" --shift=$shift --protocol central
            trace error "$data" "${run[@]}" --shift=$shift --protocol lean
        done
        # Figure 5.
        for m in $MESSAGES; do
            [ "$nodes" != "$mid_size" ] || trace messages "$data" "${run[@]}" --protocol paper --messages "$m"
            train "$data" "${run[@]}" --protocol paper --messages "$m"
            measure evaluate codebook --sample 8 --tag experiment=messages --model "$model" "$data"
        done
    done

    # Table 1. A fault strikes a fifth of the messages or of the nodes.
    for protocol in $PROTOCOLS; do
        for fault in none $FAULTS; do
            if [ "$fault" = none ]; then
                train wide.arrow -k "$k" --iterations "$TABLE_ITERATIONS" --seed "$seed" --protocol "$protocol"
            elif [ "$protocol" != central ] && [ "$protocol" != isolated ]; then
                train wide.arrow -k "$k" --iterations "$TABLE_ITERATIONS" --seed "$seed" --protocol "$protocol" "--$fault" 0.2
            else
                continue
            fi
            measure evaluate codebook --sample 8 --tag experiment=protocols --tag fault="$fault" --model "$model" wide.arrow
        done
    done
}
for k in $K; do
    for seed in $SEEDS; do
        experiments "$k" "$seed"
    done
done
finish synthetic "${drawn[@]}"
