#!/usr/bin/env bash
# Prints answers from the files of store.sh in the current folder. The commands are those on the PATH,
# the pipelines those under ROOT, and HOST is a loopback address for servers.
set -euo pipefail

ask() {
    echo "# $*"
    "$@" --quiet --format csv
}

# encoded SIGNATURES ARGUMENT… seeks among stored signatures those that encode makes today.
encoded() {
    encode "${@:2}" --quiet -o today.arrow
    ask fcquery --index "$1" --like today.arrow --top 2 --pairs
}

for model in codebook.arrow codebook.parquet differing.arrow; do
    ask evaluate codebook --model $model bags.arrow
done
for encoder in bow vlad vlat fisher asmk; do
    encoded $encoder.arrow $encoder --model $encoder.model.arrow bags.arrow
done
encoded binary.parquet asmk --binary --model asmk.model.arrow bags.arrow
encoded short.arrow project --model pca.arrow vlad.arrow
encoded images.index.arrow keywords --cells 2 --model cells.arrow short.arrow
for scheme in fast paper inverted inverted-parallel reynolds proof hypercube; do
    ask fcquery --index $scheme.index.arrow --queries queries.jsonl
done

echo "# the photo index, once a photo is gone"
mv photos/100002.jpg gone.jpg
"$ROOT/pipelines/index.sh" photos photo-index
"$ROOT/pipelines/search.sh" photo-index gone.jpg --top 2 --pairs --format csv

echo "# the servers, by keywords"
# shellcheck source=e2e/peers/releases/serve.sh
. "$(dirname "$0")/serve.sh"
peer query "${network[@]}" --queries queries.jsonl --pairs --format csv
echo "# the servers, by likeness"
peer query "${network[@]}" --like described.arrow --top 2 --pairs --format csv
