# shellcheck shell=bash
# Sourced: starts three servers on HOST from the folders server1 to server3, and waits until they have settled.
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
for _ in $(seq 1200); do
    [ "$(grep -l 'settled servers=3' server?.log | wc -l)" -lt 3 ] || return 0
    sleep 0.1
done
cat server?.log >&2
stop_servers
exit 1
