# shellcheck shell=bash
# shellcheck disable=SC2154 # photos.sh sets the variables
# Sourced by index.sh: how it learns a model.

# sample PHOTOS COUNT WANTED describes so many of the photos, or more if they give fewer descriptors than wanted.
# It sets bags, and found to the descriptors in them.
sample() {
    local count=$2
    bags=("$scratch/sample.arrow")
    for _ in first second; do
        extract -q "${sift[@]}" --skip-bad --sample "$count" -o "${bags[0]}" "$1"
        found=$(figure vectors "${bags[0]}")
        [ "$found" -lt "$3" ] && [ "$(figure rows "${bags[0]}")" -gt $((count * 9 / 10)) ] || return 0
        count=$((count * 30 * $3 / (20 * found + $3))) # to have some to spare, from at most 30 times the photos
    done
}

# top_up DESCRIPTORS SEED adds about so many to bags, from drawn scenes.
top_up() {
    [ "$1" -gt 0 ] || return 0
    bags+=("$scratch/scenes.arrow")
    dataset synth scenes -q --groups $(($1 / 1200 + 1)) --views 1 --seed "$2" -o "$scratch/scenes"
    extract -q "${sift[@]}" --id-prefix drawn/ -o "${bags[1]}" "$scratch/scenes"
}

# learn_alone PHOTOS gives a large folder more words, as shorter lists make its searches quicker. Where the sample has
# too few descriptors, it takes more photos, then fewer words, and drawn scenes last, as those fit real photos less well.
learn_alone() {
    local count=600 words=8192 per_word=30
    [ "$(find -L "$1/" -type f 2>/dev/null | wc -l)" -le 10000 ] || count=1000 words=16384
    sample "$1" $count $((words * per_word))
    while [ $words -gt 4096 ] && [ "$found" -lt $((words * per_word)) ]; do words=$((words / 2)); done
    top_up $((words * per_word - found)) 1
    gossiptrain kmeans -k $words --iterations 8 --protocol central -o "$model" "${bags[@]}"
}

# learn_together PHOTOS NODES FLAG… takes the flags of peer train.
learn_together() {
    local root_of_nodes=10 share seed # the root is in tenths
    while [ $((root_of_nodes * root_of_nodes)) -lt $((100 * $2)) ]; do root_of_nodes=$((root_of_nodes + 1)); done
    share=$((2400000 / root_of_nodes)) # the descriptors that each machine must bring, for the noise to stay within its bound
    sample "$1" 600 $share
    # The scenes differ between machines, but not between runs: a peer gets its seat back only on the same data.
    seed=$({ uname -n && (cd "$scratch" && pwd -P) && cat "${bags[0]}"; } | cksum)
    top_up $(((share - found) * 5 / 4)) "${seed%%[!0-9]*}"
    peer train kmeans -k 4096 --iterations 10 --wait 15m --timeout 30m "${@:3}" -o "$model" "${bags[@]}" ||
        fail "no model was learnt; run this again on all machines, or copy ${model##*/} from one that has it"
}
