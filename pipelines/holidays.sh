#!/usr/bin/env bash
# Replays Figures 4 to 6 and 8 to 12 of the gossip paper, with and without its label leak.
#
#   pipelines/holidays.sh [--quick] [--out DIR] [--from MIRROR] [FOLDER]
#
#   FOLDER           photos or .siftgeo files, or a table from extract. Without it, INRIA Holidays is downloaded.
#   --quick          smaller sweeps, and a few drawn scenes instead of the download
#   --from MIRROR    a web address or a folder to fetch Holidays from
#
# The download is kept in your cache folder, which on Linux XDG_CACHE_HOME can name.
# shellcheck disable=SC2153 # replay.sh sets the variables of the sweeps

sweeps() {
    sweep SEEDS seeds "1 2 3" "1 2" "seeds; each repeats the experiments, but Figure 4 takes only the first"
    sweep K numbers 64 16 "sizes of the codebook, in all figures but 10"
    sweep WORDS numbers "4 8 16 32 64" "4 16" "sizes of the codebook, in Figure 10"
    sweep NODES numbers "10 50 100" "5 20" "sizes of the network; Figures 8, 9, 11 and 12 take the middle one"
    sweep LARGE_NODES 'numbers or none' "500 1000" none "more sizes for Figures 4 to 6, where there are as many photos; or none"
    sweep ITERATIONS number 20 10 "most iterations of a training, in Figures 4 to 6 and 10"
    sweep STOPS numbers "2 5 20 80" "2 10" "iterations after which Figures 8, 9, 11 and 12 measure the search"
    sweep PROTOCOLS protocols "paper lean" '' "protocols that Figure 4 compares with central, which always runs"
    sweep MESSAGES numbers "2 5 10 15 23" "2 10 23" "messages that a node sends in an iteration, in Figures 5 and 6"
    sweep FEW_MESSAGES numbers "2 5 10" 2 "the same in Figures 11 and 12, beside the paper's 30"
    sweep LABELS text holidays '' "which photos show one scene: holidays (by their names), folder, or a column"
    sweep PART text siftgeo '' "what to download: siftgeo (INRIA's descriptors) or jpg (the photos)"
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
[[ " $FEW_MESSAGES " == *' 30 '* ]] || FEW_MESSAGES="$FEW_MESSAGES 30"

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

fetch holidays --only "$PART"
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
for nodes in $NODES; do
    for by in label random; do
        stage "$by-$nodes.arrow" partition --nodes "$nodes" --by $by --labels "$LABELS" "$bags"
    done
    shards="$shards label-$nodes.arrow"
done
for nodes in $LARGE_NODES; do
    if [ "$nodes" -le "$rows" ]; then
        stage "random-$nodes.arrow" partition --nodes "$nodes" "$bags"
        shards="$shards random-$nodes.arrow"
    fi
done

# Figure 4. A trace scores many codebooks on all the data at each iteration, so it gets one seed.
for k in $K; do
    run=(-k "$k" --iterations "$ITERATIONS" --seed "${SEEDS%% *}")
    trace error "$bags" "${run[@]}" --protocol central "${every_pass[@]}"
    for data in $shards; do
        for protocol in $PROTOCOLS; do
            case $protocol in
            central) ;;
            paper) trace error "$data" "${run[@]}" --protocol paper --messages 30 ;;
            *) trace error "$data" "${run[@]}" --protocol "$protocol" "${every_pass[@]}" ;;
            esac
        done
    done
done

# Figures 5 and 6.
by_messages() {
    for data in $shards; do
        for m in $MESSAGES; do
            train "$data" -k "$k" --iterations "$ITERATIONS" --seed "$seed" --protocol paper --messages "$m"
            measure evaluate codebook --sample 4 --tag experiment=messages --model "$model" "$data"
        done
    done
}

# Figure 10.
by_words() {
    for size in $WORDS; do
        train "$bags" -k "$size" --iterations "$ITERATIONS" --seed "$seed" --protocol central "${every_pass[@]}"
        measure search words one "$model" "$bags" "$LABELS"
        for nodes in $NODES; do
            train "label-$nodes.arrow" -k "$size" --iterations "$ITERATIONS" --seed "$seed" --protocol paper --messages 30
            measure search words own "$model" "label-$nodes.arrow" "$LABELS"
            measure search words one "$model" "label-$nodes.arrow" "$LABELS"
        done
    done
}

# Figures 8, 9, 11 and 12: mAP after more and more iterations.
by_iterations() {
    for stop in $STOPS; do
        train "$bags" -k "$k" --iterations "$stop" --seed "$seed" --protocol central "${every_pass[@]}"
        measure search progress one "$model" "$bags" "$LABELS"
        for data in "label-$mid_size.arrow" "random-$mid_size.arrow"; do
            train "$data" -k "$k" --iterations "$stop" --seed "$seed" --protocol isolated
            measure search progress own "$model" "$data" "$LABELS"
            for m in $FEW_MESSAGES; do
                train "$data" -k "$k" --iterations "$stop" --seed "$seed" --protocol paper --messages "$m"
                measure search progress own "$model" "$data" "$LABELS"
                [ "$data" = "random-$mid_size.arrow" ] || measure search progress one "$model" "$data" "$LABELS"
            done
        done
    done
}

for seed in $SEEDS; do
    for k in $K; do by_messages; done
    by_words
    for k in $K; do by_iterations; done
done
finish holidays
