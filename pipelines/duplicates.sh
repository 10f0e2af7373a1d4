#!/usr/bin/env bash
# Lists the pairs of photos in a folder that are copies or near-copies of each other.
#
#   pipelines/duplicates.sh PHOTOS [fcquery's flags, such as --min-score 0.5 or -o pairs.csv]
# shellcheck source=pipelines/photos.sh
. "$(dirname "$0")/photos.sh"

[ $# -ge 1 ] || fail "usage: $0 PHOTOS" 2
photos=$1
shift
need_folder "$photos"
side=256 # which hides what compression and resizing do to a copy
locate "$scratch"
learn "$photos"
extract --max-side "$side" --skip-bad -- "$photos" | sign -o "$signatures"
show --index "$signatures" --like "$signatures" --once --pairs --top 0 --min-score 0.08 "$@"
