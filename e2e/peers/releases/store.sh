#!/usr/bin/env bash
# Has a release store one file of each kind, and packs them with the answers that it gives from them.
# TestReleasedFilesGiveTheSameAnswers asks today's commands the same of every archive in this folder.
#
#   e2e/peers/releases/store.sh CHECKOUT_OF_THE_RELEASE
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
ROOT=$(cd "$1" && pwd)
go -C "$ROOT" build -o bin/ ./cmd/...
export ROOT PATH="$ROOT/bin:$PATH" HOST=127.241.17.3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/stored"
cd "$work/stored"

dataset synth scenes --groups 3 --width 120 -o photos
extract --max-features 80 --tags photos/tags.jsonl photos | partition --nodes 3 -o bags.arrow

gossiptrain kmeans -k 4 bags.arrow -o codebook.arrow
gossiptrain kmeans -k 4 bags.arrow -o codebook.parquet
gossiptrain kmeans -k 4 --protocol paper --messages 2 --iterations 3 bags.arrow -o differing.arrow
gossiptrain encoder --for bow --model codebook.arrow bags.arrow -o bow.model.arrow
gossiptrain encoder --for vlad --dims 8 --model codebook.arrow bags.arrow -o vlad.model.arrow
gossiptrain encoder --for vlat --dims 4 --model codebook.arrow bags.arrow -o vlat.model.arrow
gossiptrain encoder --for fisher --model codebook.arrow bags.arrow -o fisher.model.arrow
gossiptrain encoder --for asmk --model codebook.arrow bags.arrow -o asmk.model.arrow
for encoder in bow vlad vlat fisher asmk; do
    encode $encoder --model $encoder.model.arrow bags.arrow -o $encoder.arrow
done
encode asmk --binary --model asmk.model.arrow bags.arrow -o binary.parquet
gossiptrain pca --dims 6 --whitening 0.5 vlad.arrow -o pca.arrow
encode project --model pca.arrow vlad.arrow -o short.arrow
gossiptrain kmeans -k 3 short.arrow -o cells.arrow
encode keywords --cells 2 --model cells.arrow short.arrow -o described.arrow
fcindex --nodes 10 described.arrow -o images.index.arrow

# The model that index.sh would learn takes megabytes, so it is given a small one of the same kind.
mkdir photo-index
gossiptrain kmeans -k 24 bags.arrow | gossiptrain encoder --for asmk --model - bags.arrow -o photo-index/photo-model.arrow
"$ROOT/pipelines/index.sh" photos photo-index

dataset synth descriptions --documents 60 --vocabulary 30 --max-keywords 5 -o documents.jsonl
head -n 12 documents.jsonl >queries.jsonl
for scheme in fast paper inverted inverted-parallel reynolds proof hypercube; do
    fcindex --nodes 16 --scheme $scheme documents.jsonl -o $scheme.index.arrow
done

peer keygen -o net.key
(
    # shellcheck source=e2e/peers/releases/serve.sh
    . "$here/serve.sh"
    peer publish "${network[@]}" --publisher library documents.jsonl
    peer publish "${network[@]}" --publisher library --delete d48
    peer publish "${network[@]}" --publisher studio described.arrow
)

cp -R . ../asked
(cd ../asked && "$here/ask.sh") >answers.txt
tar -czf "$here/$(git -C "$ROOT" rev-parse --short=7 HEAD).tar.gz" --owner 0 --group 0 -- *
