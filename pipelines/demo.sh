#!/usr/bin/env bash
# Shows photo search and keyword search on a simulated network, and prints matches and figures. It keeps no files.
#
#   pipelines/demo.sh [PHOTO_FOLDER]
#
#   PHOTO_FOLDER    the photos to search. Without it, scenes are drawn. Keyword search always uses the drawn ones' tags.
# shellcheck source=pipelines/common.sh
. "$(dirname "$0")/common.sh"

if [ $# -gt 1 ] || { [ $# -eq 1 ] && [ ! -d "$1" ]; }; then
    echo "usage: $call [PHOTO_FOLDER]" >&2
    exit 2
fi
dataset synth scenes --groups 40 -o "$scratch/scenes"
mv "$scratch/scenes/tags.jsonl" "$scratch"
photos=$(cd "${1:-$scratch/scenes}" && pwd)
cd "$scratch"

heading "Describing the photos, and dealing them out to 20 nodes"
extract --skip-bad "$photos" | partition --nodes 20 >bags.arrow
evaluate describe bags.arrow | grep -E '^(rows|vectors|nodes) '

heading "Learning one codebook by gossip"
gossiptrain kmeans -k 64 bags.arrow >codebook.arrow
evaluate codebook --model codebook.arrow bags.arrow | grep -E '^(mqe|pmm|iterations|bytes_per_node) '

heading "The best matches of the first photos"
encode vlad -q --model codebook.arrow bags.arrow >signatures.arrow
fcquery --index signatures.arrow --like signatures.arrow --exclude-self --top 2 --pairs --format text | sed -n 1,11p

heading "Quality of the search"
if evaluate map --labels holidays signatures.arrow >map.txt 2>/dev/null ||
    evaluate map --labels folder signatures.arrow >map.txt 2>/dev/null; then
    grep -E '^(map|queries) ' map.txt
else
    echo "Not known: put the photos of each scene in a folder of their own to get a figure."
fi

heading "Publishing the drawn photos' tags to 100 nodes, and asking for: red stars"
fcindex --nodes 100 tags.jsonl >index.arrow
fcquery --index index.arrow --top 5 --pairs --format text red stars

heading "Cost and quality of keyword search"
cat >queries.jsonl <<'END'
{"id": "q1", "keywords": ["red", "stars"]}
{"id": "q2", "keywords": ["blue", "green", "discs"]}
{"id": "q3", "keywords": ["gears"]}
END
fcquery --index index.arrow --queries queries.jsonl --top 0 >results.arrow
evaluate hops results.arrow | grep -E '^(hops|messages|bytes) '
evaluate precision --truth tags.jsonl results.arrow | grep -E '^(precision|recall|filter_precision) '
