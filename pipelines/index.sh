#!/usr/bin/env bash
# Makes a folder of photos searchable by search.sh, or brings its index in DIR up to date.
# The first run learns a model of what to tell the photos apart by. Later runs read only what has changed.
#
#   pipelines/index.sh [--train OTHER_PHOTOS] [--tags FILE] PHOTOS DIR
#   pipelines/index.sh --key FILE --listen HOST:PORT --join HOST:PORT --nodes N PHOTOS DIR
#
#   --train FOLDER        learn the model from these photos, instead of PHOTOS
#   --tags FILE           a table of id and keywords, instead of tags.csv or tags.jsonl in PHOTOS
#
# To learn one model together with other machines, run it on each with:
#
#   --key FILE            the network's key, from peer keygen
#   --nodes N             how many machines learn, this one included
#   --listen HOST:PORT    where the others can reach this one
#   --join HOST:PORT      another of the machines
#   --wait TIME           how long after the last arrival to start without the missing ones, such as 15m
#   --timeout TIME        how long to go on with no arrival and no progress
#   --linger TIME         how long to stay, once finished, for machines that are missing
#   --epsilon X           the privacy budget; a smaller one adds more noise to what leaves this machine
#   -k N                  how many visual words the model has
# shellcheck source=pipelines/photos.sh
. "$(dirname "$0")/photos.sh"
# shellcheck source=pipelines/learn.sh
. "$(dirname "$0")/learn.sh"

# Signatures of up to this many bytes are scanned as quickly as an inverted file is searched.
most_to_scan=32000000

usage() { fail "${1:+$1; }usage: $call [FLAGS] PHOTOS DIR (see --help)" 2; }
train='' given_tags='' key='' nodes='' network=() folders=()
while [ $# -gt 0 ]; do
    case $1 in
    --*=*) set -- "$1" "${1%%=*}" "${1#*=}" "${@:2}" ;;
    --train | --tags | --key | --nodes | --listen | --join | --wait | --timeout | --linger | --epsilon | -k)
        [ -n "${2:-}" ] || usage "$1 needs a value"
        case $1 in --train) train=$2 ;; --tags) given_tags=$2 ;; --key) key=$2 ;; --nodes) nodes=$2 ;; esac
        case $1 in --train | --tags) ;; *) network+=("$1" "$2") ;; esac
        shift
        ;;
    --*) usage "$1: no such flag" ;;
    -*) folders+=("./$1") ;;
    *) folders+=("$1") ;;
    esac
    shift
done
[ ${#folders[@]} -eq 2 ] || usage
[ ${#network[@]} -eq 0 ] || [ -n "$key" ] || usage "${network[0]} is for learning with other machines, which needs --key"
photos=${folders[0]} dir=${folders[1]}
case $train in '') source_of_model=$photos ;; -*) source_of_model=./$train ;; *) source_of_model=$train ;; esac
for folder in "$photos" "$source_of_model"; do [ -d "$folder" ] || fail "$folder: not a folder"; done
[ -z "$given_tags" ] || [ -f "$given_tags" ] || fail "$given_tags: not a file"

# This script and its commands hold the lock while any of them lives. So what is half made was left by a dead run.
mkdir -p "$dir"
exec 9>>"$dir/.photo-lock"
fcindex --lock "$dir" <&9
rm -rf "$scratch" "$dir/.photo-scratch" "$dir"/.photo-*.arrow[0-9]*
scratch=$dir/.photo-scratch
mkdir "$scratch"
locate "$dir"

# The journal has the signatures that are not yet in their table. It goes in one step.
drop_journal() { [ ! -d "$journal" ] || mv "$journal" "$scratch/journal-$1"; }
sign() { encode asmk -q --model "$model" "${encoding[@]}"; }
# is_ours TABLE compares its fingerprint with that which the model gives a picture of one pixel.
is_ours() { [ "$(figure fingerprint --brief "$1")" = "$(printf 'P5 1 1 255 x' | extract "${extracting[@]}" | sign | figure fingerprint)" ]; }

if [ -f "$model" ]; then
    [ -z "$train" ] || echo "$me: keeping $model; delete it to learn again" >&2
    [ -z "$key" ] || [ "$(figure protocol --brief "$model")" != central ] ||
        fail "$model: it was learnt alone; delete it to learn with the other machines, copy theirs over it, or leave out the network's flags"
elif [ -z "$key" ]; then
    learn_alone "$source_of_model"
else
    [[ $nodes =~ ^[1-9][0-9]{0,2}$ ]] || usage "learning with other machines needs their number as --nodes"
    [ -f "$key" ] || fail "$key: not a file; peer keygen makes a key"
    learn_together "$source_of_model" "$nodes" "${network[@]}"
fi

# Signatures of another model stay until the new ones are whole.
old=$signatures new=$signatures first_part=$journal/000000001.arrow
[ -f "$old" ] || old=''
choose_form "$old"
if [ -n "$old" ] && ! is_ours "$old"; then
    echo "$me: $model is new, so all photos are described again" >&2
    old=''
    choose_form ''
fi
[ ! -f "$first_part" ] || is_ours "$first_part" || drop_journal outdated

# Tags are those given, or those beside the photos, or else those of the last run.
for source in "$given_tags" "$photos/tags.csv" "$photos/tags.jsonl" "$tags" ''; do
    [ ! -f "$source" ] || break
done
[ "$source" != "$tags" ] || extracting+=(--stale-tags)
extract "${extracting[@]}" --skip-bad --tags "$source" --since "$old" --journal "$journal" --cache "$cache" "$photos" |
    sign | fcindex --journal "$journal"

# Both files are made aside, so that searches go on, and a failure changes nothing.
if [ -f "$first_part" ]; then
    new=$scratch/signatures.arrow
    fcindex --replay "$journal" --update-table "$old" -o "$new"
fi
if [ "$(wc -c <"$new")" -le $most_to_scan ]; then
    rm -f "$inverted" "$pair"
elif ! is_inverted "$new"; then
    fcindex "$new" -o "$scratch/index.arrow"
    pairing "$new" "$scratch/index.arrow" >"$pair"
    mv "$scratch/index.arrow" "$inverted"
fi
[ "$new" = "$signatures" ] || mv "$new" "$signatures"
drop_journal applied
[ -n "$old" ] || rm -f "$dir/photo-binary"
if [ -n "$given_tags" ] && ! cmp -s -- "$given_tags" "$tags"; then
    cat <"$given_tags" >"$scratch/tags"
    mv "$scratch/tags" "$tags"
fi
