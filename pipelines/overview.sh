#!/usr/bin/env bash
# Draws the README's picture, from made-up data.
#
#   pipelines/overview.sh
# shellcheck source=pipelines/common.sh
. "$(dirname "$0")/common.sh"
cd "$scratch"

dataset synth gaussians --nodes 10 --rows-per-node 100 --spread 2.5 >points.arrow
gossiptrain kmeans -k 32 points.arrow >codebook.arrow
dataset synth descriptions --documents 2000 >documents.arrow
dataset synth queries --queries 100 documents.arrow >queries.arrow

for nodes in 10 100 1000; do
    dataset synth gaussians --nodes $nodes --rows-per-node 100 --dim 32 >vectors.arrow
    for protocol in lean paper; do
        gossiptrain kmeans -k 32 --iterations 20 --tolerance 0 --protocol $protocol vectors.arrow |
            evaluate codebook --model - vectors.arrow --format jsonl
    done
    for scheme in fast paper inverted inverted-parallel; do
        fcindex --nodes $nodes --scheme $scheme documents.arrow |
            fcquery --index - --queries queries.arrow | evaluate hops --format jsonl
    done
done >figures.jsonl

evaluate report --layout "$root/pipelines/layouts/overview.json" points.arrow codebook.arrow figures.jsonl -o "$root/docs/overview.svg"
