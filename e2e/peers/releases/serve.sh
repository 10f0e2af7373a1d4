# shellcheck shell=bash
# Sourced: starts three servers on HOST from the folders server1 to server3, and waits until they have settled.
# They stop with the shell.
network=(--key net.key --join "$HOST:4001")
servers=()
stop_servers() {
    kill "${servers[@]}"
    wait "${servers[@]}" || true
    rm server?.log
}
for i in 1 2 3; do
    peer serve "${network[@]}" --listen "$HOST:400$i" --data server$i >server$i.log 2>&1 &
    servers+=($!)
done
trap stop_servers EXIT
deadline=$((SECONDS + 120))
until [ "$(grep -l 'settled servers=3' server?.log | wc -l)" -eq 3 ]; do
    [ $SECONDS -lt $deadline ] || { cat server?.log >&2 && exit 1; }
    sleep 0.1
done
