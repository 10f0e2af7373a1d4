#!/usr/bin/env bash
# Replays Figures 4 to 6 and 8 to 12 of the gossip paper, with and without its label leak.
#
#   pipelines/holidays.sh [--quick] [--out DIR] [--from MIRROR] [FOLDER]
#
# FOLDER holds photos or .siftgeo files, named as in Holidays. Without it, INRIA's descriptors are
# fetched (with PART=jpg, the photos), or --quick draws a few scenes. SEEDS="1 2" sets the seeds.
# shellcheck source=pipelines/replay.sh
. "$(dirname "$0")/replay.sh"

seeds=${SEEDS:-1 2 3} labels=${LABELS:-holidays}
k=64 iterations=20
sizes="10 50 100" large_sizes="500 1000" words="4 8 16 32 64" messages="2 5 10 15 23"
mid_size=50 few_messages="2 5 10" stops="2 5 20 80"
if $quick; then
    seeds=${SEEDS:-1 2} k=16 iterations=10
    sizes="5 20" large_sizes='' words="4 16" messages="2 10 23"
    mid_size=20 few_messages=2 stops="2 10"
fi

draw() {
    dataset synth scenes "$@" -o "$scratch/scenes"
    extract --descriptor sift "$scratch/scenes"
}

# search EXPERIMENT SETUP MODEL BAGS LABELS FLAG…: mAP of the paper's VLAD, by own codebooks or one for all.
search() {
    local own=false
    [ "$2" != own ] || own=true
    encode vlad --plain --own-codebook=$own --model "$3" "$4" |
        evaluate map --labels "$5" --tag experiment="$1" --tag codebook_used="$2" "${@:6}"
}

fetch holidays --only "${PART:-siftgeo}"
bags=bags.arrow name=${input##*/}
if [ -z "$input" ]; then
    name="drawn scenes"
    stage $bags draw --groups 40 --width 240
elif [ -f "$input" ] || [ -n "$(find -L "$input" -name '*.siftgeo' | sed -n 1p)" ]; then
    bags=$input
else
    stage $bags extract --descriptor sift "$input"
fi
describe "$name" "$bags"

# The paper keeps a group's photos on one node. Large networks have about one photo a node.
shards=''
for nodes in $sizes; do
    for by in label random; do
        stage "$by-$nodes.arrow" partition --nodes "$nodes" --by $by --labels "$labels" "$bags"
    done
    shards="$shards label-$nodes.arrow"
done
for nodes in $large_sizes; do
    if [ "$nodes" -le "$rows" ]; then
        stage "random-$nodes.arrow" partition --nodes "$nodes" "$bags"
        shards="$shards random-$nodes.arrow"
    fi
done

# Figure 4. A trace scores many codebooks on all the data at each iteration, so it gets one seed.
run="-k $k --iterations $iterations --seed ${seeds%% *}"
# shellcheck disable=SC2086 # $run is several flags
{
    trace error "$bags" $run --protocol central
    for data in $shards; do
        trace error "$data" $run --protocol paper --messages 30
        trace error "$data" $run --protocol lean
    done
}

for seed in $seeds; do
    # Figures 5 and 6.
    for data in $shards; do
        for m in $messages; do
            train "$data" -k $k --iterations $iterations --seed "$seed" --protocol paper --messages "$m"
            measure evaluate codebook --sample 4 --tag experiment=messages --model "$model" "$data"
        done
    done

    # Figure 10.
    for size in $words; do
        train "$bags" -k "$size" --iterations $iterations --seed "$seed" --protocol central
        measure search words one "$model" "$bags" "$labels"
        for nodes in $sizes; do
            train "label-$nodes.arrow" -k "$size" --iterations $iterations --seed "$seed" --protocol paper --messages 30
            measure search words own "$model" "label-$nodes.arrow" "$labels"
            measure search words one "$model" "label-$nodes.arrow" "$labels"
        done
    done

    # Figures 8, 9, 11 and 12: mAP after more and more iterations.
    for stop in $stops; do
        train "$bags" -k $k --iterations "$stop" --seed "$seed" --protocol central
        measure search progress one "$model" "$bags" "$labels"
        for data in label-$mid_size.arrow random-$mid_size.arrow; do
            train "$data" -k $k --iterations "$stop" --seed "$seed" --protocol isolated
            measure search progress own "$model" "$data" "$labels"
            for m in $few_messages 30; do
                train "$data" -k $k --iterations "$stop" --seed "$seed" --protocol paper --messages "$m"
                measure search progress own "$model" "$data" "$labels"
                [ "$data" = random-$mid_size.arrow ] || measure search progress one "$model" "$data" "$labels"
            done
        done
    done
done
finish holidays
