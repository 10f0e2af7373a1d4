# shellcheck shell=bash
# shellcheck disable=SC2034 # the scripts use the variables
# Sourced by index.sh and search.sh.
# shellcheck source=pipelines/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# How photos are described. An index that is there already depends on it.
sift=(--max-side 512)

# Names the files of the index in a folder.
locate() {
    model=$1/photo-model.arrow signatures=$1/photo-signatures.arrow inverted=$1/photo-index.arrow
    tags=$1/photo-tags cache=$1/photo-files.arrow journal=$1/.photo-journal pair=$1/photo-index.sums
}

# figure NAME ARG… prints one value of `evaluate describe ARG…`.
figure() { evaluate describe "${@:2}" | sed -n "s/^$1  *//p"; }

# choose_form SIGNATURES sets the flags of extract and of encode asmk to those that made these, or else that new ones get.
choose_form() {
    extracting=("${sift[@]}" --keypoints --palette) encoding=(--compact) querying=(--compact --query)
    [ -f "$1" ] || return 0
    local made
    made=$(evaluate describe --brief --format jsonl "$1")
    case $made in
    *'"compact":true'*) ;;
    *'"binary":true'*) extracting=("${sift[@]}") encoding=(--binary) querying=(--binary) ;;
    *) extracting=("${sift[@]}") encoding=(--binary=false) querying=(--binary=false) ;;
    esac
}

# ending FILE sums up the end of an Arrow file: the checksum of all its bytes, and the footer, whose length stands last.
ending() { tail -c $(($(tail -c 10 "$1" | od -An -N4 -tu4) + 26)) "$1" | cksum; }

# pairing SIGNATURES INVERTED prints what ties an inverted file to the signatures that it was made from.
pairing() { ending "$1" && ending "$2"; }

# is_inverted SIGNATURES holds if the inverted file was made from these.
is_inverted() { [ -f "$inverted" ] && [ -f "$pair" ] && [ "$(pairing "$1" "$inverted")" = "$(<"$pair")" ]; }
