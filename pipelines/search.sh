#!/usr/bin/env bash
# Lists the photos most like one, among those that index.sh has put in DIR and that have all the words as tags.
#
#   pipelines/search.sh DIR PHOTO [WORD…] [fcquery's flags, such as --top 3 or --format csv --pairs]
# shellcheck source=pipelines/photos.sh
. "$(dirname "$0")/photos.sh"

[ $# -ge 2 ] || fail "usage: $0 DIR PHOTO [WORD…]" 2
locate "$1"
[ -f "$signatures" ] || fail "$1: it holds no index; index.sh makes one"
extract -q --max-side "$side" -o "$scratch/bags.arrow" -- "$2"
sign -o "$scratch/query.arrow" "$scratch/bags.arrow"
shift 2
show --index "$signatures" --like "$scratch/query.arrow" "$@"
