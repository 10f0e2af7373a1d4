#!/usr/bin/env bash
# Replays Figures 2, 3 and 5 of the gossip paper on its mixtures, and measures its Table 1.
#
#   pipelines/synthetic.sh [--quick] [--out DIR] [TABLE]
#
# With a table of vectors, each node holds one cluster of those instead. SEEDS="1 2" sets the seeds.
# shellcheck source=pipelines/replay.sh
. "$(dirname "$0")/replay.sh"

seeds=${SEEDS:-1 2 3} k=64 iterations=60 rows_per_node=100
sizes="10 100 1000" mid_size=100 messages="2 5 10 20 30"
protocols="central lean paper epidemic newscast neighbours master tree januzaj nikseresht isolated"
faults="loss crash slow"
if $quick; then
    seeds=${SEEDS:-1 2} k=16 iterations=30 sizes="10 30" mid_size=30 messages="2 10 30"
fi

# shard FILE NODES DIMENSIONS
shard() {
    if [ -n "$input" ]; then
        stage "$1" partition --nodes "$2" --by cluster "$input"
    else
        stage "$1" dataset synth gaussians --nodes "$2" --dim "$3" --rows-per-node $rows_per_node
    fi
}
for nodes in $sizes; do
    shard "nodes-$nodes.arrow" "$nodes" 2
done
shard wide.arrow $mid_size 16
name=${input:-mixtures of normal laws}
describe "${name##*/}" "nodes-$mid_size.arrow"
describe "${name##*/}, for Table 1" wide.arrow

# Figure 2.
drawn=("nodes-${sizes%% *}.arrow")
for protocol in isolated paper lean; do
    train "${drawn[0]}" -k $k --protocol $protocol
    drawn+=("$model")
done

for seed in $seeds; do
    run=(-k "$k" --iterations "$iterations" --seed "$seed")
    for nodes in $sizes; do
        data=nodes-$nodes.arrow
        # Figure 3. One central run starts from the nodes' first consensus.
        train "$data" -k $k --iterations 1 --seed "$seed" --protocol paper --messages 30
        for shift in true false; do
            trace error "$data" "${run[@]}" --shift=$shift --protocol paper --messages 30
            trace error "$data" "${run[@]}" --shift=$shift --protocol central --init "$model"
            trace error "$data" "${run[@]}" --shift=$shift --protocol central
            trace error "$data" "${run[@]}" --shift=$shift --protocol lean
        done
        # Figure 5.
        for m in $messages; do
            [ "$nodes" != $mid_size ] || trace messages "$data" "${run[@]}" --protocol paper --messages "$m"
            train "$data" "${run[@]}" --protocol paper --messages "$m"
            measure evaluate codebook --sample 8 --tag experiment=messages --model "$model" "$data"
        done
    done

    # Table 1. A fault strikes a fifth of the messages or of the nodes.
    for protocol in $protocols; do
        for fault in none $faults; do
            if [ "$fault" = none ]; then
                train wide.arrow -k $k --iterations 30 --seed "$seed" --protocol "$protocol"
            elif [ "$protocol" != central ] && [ "$protocol" != isolated ]; then
                train wide.arrow -k $k --iterations 30 --seed "$seed" --protocol "$protocol" "--$fault" 0.2
            else
                continue
            fi
            measure evaluate codebook --sample 8 --tag experiment=protocols --tag fault="$fault" --model "$model" wide.arrow
        done
    done
done
finish synthetic "${drawn[@]}"
