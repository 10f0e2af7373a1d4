#!/usr/bin/env bash
# Deals photos out to N real peers on this machine's loopback, and searches them all. It leaves no index behind.
# Each peer runs index.sh and peer serve --share, as separate machines would.
#
#   pipelines/cluster.sh N [PHOTO_FOLDER]
#
#   N               how many peers, from 1 to 256
#   PHOTO_FOLDER    at least two photos for each peer. Without it, scenes are drawn.
# shellcheck source=pipelines/common.sh
. "$(dirname "$0")/common.sh"

if [ $# -lt 1 ] || [ $# -gt 2 ] || [[ ! $1 =~ ^[1-9][0-9]{0,2}$ ]] || [ "$1" -gt 256 ] || [ ! -d "${2:-.}" ]; then
    fail "usage: $call N [PHOTO_FOLDER], with N from 1 to 256" 2
fi
nodes=$1 pipelines=$(cd "$(dirname "$0")" && pwd) tags=()
stop_peers() {
    for pid in $(jobs -p); do kill -- "-$pid" 2>/dev/null || true; done
    wait 2>/dev/null
}
trap 'stop_peers; rm -rf "$scratch"' EXIT

if [ $# -eq 1 ]; then
    dataset synth scenes --groups $((nodes < 10 ? 30 : 3 * nodes)) -o "$scratch/scenes"
    tags=(--tags "$scratch/scenes/tags.jsonl")
fi
cd "${2:-$scratch/scenes}"
photos=$PWD names=() extensions='\.(jpe?g|png|hei[cf]|avif|webp|gif|tiff?|bmp|p[bgnp]m)$'
shopt -s nocasematch
while IFS= read -r -d '' name; do
    [[ ! $name =~ $extensions ]] || names+=("${name#./}")
done < <(find -L . -name '.?*' -prune -o -type f -print0 | LC_ALL=C sort -z)
[ ${#names[@]} -ge $((2 * nodes)) ] || fail "${#names[@]} photos are too few for $nodes peers"
cd "$scratch"

heading "Dealing ${#names[@]} photos out to $nodes peers"
RANDOM=1
for ((left = ${#names[@]}; left > 0; left--)); do
    drawn=$(((RANDOM * 32768 + RANDOM) % left))
    link=peer-$((left % nodes))/photos/${names[drawn]}
    [ -d "${link%/*}" ] || mkdir -p "${link%/*}"
    ln -s "$photos/${names[drawn]}" "$link"
    names[drawn]=${names[left - 1]}
done
machines=(peer-*)
peer keygen -o net.key

# start_peers FUNCTION starts it with the network's flags in each machine's folder. It sets pids, and first to the address to join.
start_peers() {
    first='' pids=()
    for machine in "${machines[@]}"; do
        : >"$machine/log"
        set -m # a process group for each, so that stop_peers reaches the commands of a script
        (cd "$machine" && "$1" --key ../net.key --nodes "$nodes" ${first:+--join "$first"}) </dev/null 2>"$machine/log" &
        set +m
        pids+=($!)
        until [ -n "$first" ]; do
            sleep 0.05
            first=$(sed -n 's/.*msg=listening address=\([^ ]*\).*/\1/p' "$machine/log")
            [ -n "$first" ] || kill -0 $! 2>/dev/null || { cat "$machine/log" >&2 && exit 1; }
        done
    done
}
# await CONDITION… waits for it, or for a peer to fail, whose last words it shows.
await() {
    until "$@"; do
        for i in "${!pids[@]}"; do
            kill -0 "${pids[i]}" 2>/dev/null && continue
            wait "${pids[i]}" || { tail -n 3 "${machines[i]}/log" >&2 && exit 1; }
            unset "pids[i]"
        done
        sleep 0.1
    done
}
have_ended() { [ ${#pids[@]} -eq 0 ]; }
index() { exec "$BASH" "$pipelines/index.sh" "$@" ${tags[@]+"${tags[@]}"} photos index; }
serve() { exec peer serve "$@" --share index/photo-signatures.arrow --publisher "$machine"; }
search() { "$BASH" "$pipelines/search.sh" --key net.key --join "$first" peer-0/index "$@"; }

heading "Learning one model privately, and indexing each peer's photos"
start_peers index
await have_ended
for machine in "${machines[@]}"; do cmp {peer-0,"$machine"}/index/photo-model.arrow; done
echo "The model is the same on all $nodes: $(sed -n 's/.*msg=finished //p' peer-0/log)"

heading "Sharing each peer's signatures, which stay in its folder"
start_peers serve
await grep -q "settled servers=$nodes " peer-0/log

heading "The best matches of ${names[0]}"
search "$photos/${names[0]}" --top 5 --pairs
if [ $# -eq 1 ]; then
    heading "The same, among the photos tagged: red"
    search "$photos/${names[0]}" red --top 5 --pairs
fi

heading "Quality of the search through the network"
search "$photos" -q --top 0 -o results.arrow
partition -q --nodes 1 peer-*/index/photo-signatures.arrow >truth.arrow
if evaluate map --labels holidays --truth truth.arrow results.arrow >map.txt 2>/dev/null ||
    evaluate map --labels folder --truth truth.arrow results.arrow >map.txt 2>/dev/null; then
    grep -E '^(map|queries) ' map.txt
else
    echo "Not known: put the photos of each scene in a folder of their own to get a figure."
fi
