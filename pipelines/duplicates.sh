#!/usr/bin/env bash
# Lists the pairs of photos that are copies of each other, with their groups and the copy to keep. It changes no file.
#
#   pipelines/duplicates.sh PHOTOS [OTHER] [FLAGS]
#
#   OTHER            a second folder: only pairs across the two are listed
#   --min-score X    lowest score to keep, from 0 to 1; 0.99 keeps only identical pictures
#   --top N          how many pairs to keep for each photo
#   --pairs=false    give a row for each photo, instead of each pair
#   --format WORD    text, csv, jsonl, arrow or parquet
#   -o FILE          write a table, such as pairs.csv
#
# `evaluate duplicates --help` lists the other flags.
# shellcheck source=pipelines/common.sh
. "$(dirname "$0")/common.sh"

if [[ ${1-} == -* && -d $1 ]]; then # a folder, not a flag
    set -- "./$1" "${@:2}"
fi
evaluate duplicates "$@"
