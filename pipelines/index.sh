#!/usr/bin/env bash
# Makes a folder of photos searchable by search.sh, or brings its index up to date.
#
#   pipelines/index.sh [--train OTHER_PHOTOS] [--tags FILE] PHOTOS DIR
# shellcheck source=pipelines/photos.sh
. "$(dirname "$0")/photos.sh"

usage() { fail "usage: $0 [--train OTHER_PHOTOS] [--tags FILE] PHOTOS DIR" 2; }
train='' given_tags='' folders=()
while [ $# -gt 0 ]; do
    case $1 in
    --train) train=${2:-} && shift ;;
    --tags) given_tags=${2:-} && shift ;;
    --*) usage ;;
    -*) folders+=("./$1") ;;
    *) folders+=("$1") ;;
    esac
    shift || usage
done
[ ${#folders[@]} -eq 2 ] || usage
photos=${folders[0]}
need_folder "$photos"
need_folder "${train:-$photos}"
mkdir -p "${folders[1]}"
locate "${folders[1]}"

# Tags are those given, or those beside the photos, or else those of the last run.
options=(--max-side "$side" --skip-bad --checksums)
[ -z "$given_tags" ] || [ -f "$given_tags" ] || fail "$given_tags: not a file"
for source in "$given_tags" "$photos/tags.csv" "$photos/tags.jsonl" "$tags" ''; do
    [ ! -f "$source" ] || break
done
[ -z "$source" ] || options+=(--tags "$source")

if [ ! -f "$model" ]; then
    rm -f "$signatures" "$binary"
    # Past this size, signatures that are a fifth as large are worth their loss of precision.
    [ "$(find -L "$photos/" -type f 2>/dev/null | wc -l)" -le 10000 ] || touch "$binary"
    learn "${train:-$photos}"
elif [ -n "$train" ]; then
    echo "${0##*/}: keeping $model; delete it to learn again" >&2
fi

if [ -f "$signatures" ]; then
    extract "${options[@]}" --since "$signatures" "$photos" | sign -o "$scratch/changes.arrow"
    fcindex --update-table "$signatures" "$scratch/changes.arrow" --format arrow -o "$signatures.$$"
    mv "$signatures.$$" "$signatures"
else
    extract "${options[@]}" "$photos" | sign -o "$signatures"
fi
[ -z "$given_tags" ] || [ "$given_tags" -ef "$tags" ] || cp "$given_tags" "$tags"
