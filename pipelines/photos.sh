# shellcheck shell=bash
# Sourced by index.sh, search.sh and duplicates.sh. docs/photos.md gives the reasons for the numbers.
# shellcheck source=pipelines/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The longer side to which photos are shrunk.
side=512

fail() {
    printf '%s: %s\n' "${0##*/}" "$1" >&2
    exit "${2:-1}"
}

need_folder() { [ -d "$1" ] || fail "$1: not a folder"; }

# Names the files of the index in a folder.
# shellcheck disable=SC2034 # the scripts use them
locate() {
    model=$1/photo-model.arrow signatures=$1/photo-signatures.arrow tags=$1/photo-tags binary=$1/photo-binary
}

# Writes a model for a folder of photos. Drawn scenes make up for what a few photos cannot teach.
learn() {
    local bags=("$scratch/sample.arrow")
    extract -q --max-side "$side" --skip-bad --sample 500 -o "${bags[0]}" -- "$1"
    if [ "$(evaluate describe "${bags[0]}" | awk '$1 == "vectors" { print $2 }')" -lt 200000 ]; then
        bags+=("$scratch/scenes.arrow")
        dataset synth scenes -q --groups 100 --views 1 -o "$scratch/scenes"
        extract -q --max-side "$side" --id-prefix drawn/ -o "${bags[1]}" "$scratch/scenes"
    fi
    gossiptrain kmeans -k 4096 --iterations 10 --protocol central -o "$scratch/codebook.arrow" "${bags[@]}"
    gossiptrain encoder -q --for asmk --protocol central --model "$scratch/codebook.arrow" -o "$model" "${bags[@]}"
}

# Turns bags into signatures.
sign() {
    [ ! -e "$binary" ] || set -- --binary "$@"
    encode asmk -q --model "$model" "$@"
}

# Runs fcquery, whose output is text even on a pipe, unless -o names a file.
show() {
    case " $* " in
    *" -o "* | *" --output"*) fcquery "$@" ;;
    *) fcquery --format text "$@" ;;
    esac
}
