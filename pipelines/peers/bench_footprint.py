"""What the commands cost in memory, and before they do any work."""

import os
import shutil
import statistics
import sys
import time

from bench_training import LLOYD
from timing import run

# A child's peak counts that of its parent at the fork, so a fresh small process starts it.
PEAK = """import os, subprocess, sys
status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)[1:]
print(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status != 0)"""


def peak(bench, *words):
    return f"{statistics.median(int(run(sys.executable, '-S', '-c', PEAK, *words)) for _ in range(bench.args.runs)) / 1e6:.0f} MB"


def memory(bench):
    inputs, count = bench.inputs, bench.args.descriptors
    for nodes, *flags in [1], [1000], [1, "--memory", "300M"]:
        used = peak(bench, "gossiptrain", "kmeans", "-q", "-k", 64, *LLOYD, *flags, inputs.descriptors(count, nodes))
        print(f"        peak of {' '.join(['gossiptrain', *flags])}, {count:,} descriptors on {nodes:,} nodes: {used}", flush=True)

    photos, bags = bench.args.scratch / "tenfold", bench.args.scratch / "tenfold.arrow"
    for copy in range(10):
        inputs.linked(photos / str(copy), inputs.photo_paths())
    run("extract", "-q", photos, "-o", bags)
    for words, once, tenfold in (
        (["extract"], inputs.photos, photos),
        (["partition", "--nodes", 10], inputs.bags(), bags),
        (["encode", "vlad", "--model", inputs.codebook(64)], inputs.bags(), bags),
    ):
        print(f"        peak of {words[0]}: {peak(bench, *words, '-q', once)}, and {peak(bench, *words, '-q', tenfold)} on ten times the input", flush=True)


def lifetime(words):
    """Seconds from start to end, with as little as possible of Python's own."""
    program, words = shutil.which(words[0]), list(map(str, words))
    began = time.perf_counter()
    child = os.posix_spawn(program, words, {}, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
    if os.waitpid(child, 0)[1] != 0:
        raise SystemExit(f"{words[0]} failed")
    return time.perf_counter() - began


def startup(bench):
    folder = bench.args.scratch / "tiny"
    folder.mkdir(exist_ok=True)
    (folder / "photo.pgm").write_bytes(b"P5 16 16 255\n" + bytes(range(256)))
    (folder / "points.csv").write_text("x,y\n0,1\n2,3\n9,9\n")
    (folder / "documents.jsonl").write_text('{"id": "a", "keywords": ["sea"]}\n')
    run("gossiptrain", "kmeans", "-q", "-k", 2, folder / "points.csv", "-o", folder / "model.arrow")
    run("fcindex", "-q", folder / "documents.jsonl", "-o", folder / "index.arrow")
    commands = [
        ["cat", folder / "points.csv"],
        ["extract", "-q", folder / "photo.pgm"],
        ["partition", "-q", "--nodes", 2, folder / "points.csv"],
        ["gossiptrain", "kmeans", "-q", "-k", 2, folder / "points.csv"],
        ["encode", "assign", "-q", "--model", folder / "model.arrow", folder / "points.csv"],
        ["fcindex", "-q", folder / "documents.jsonl"],
        ["fcquery", "-q", "--index", folder / "index.arrow", "sea"],
        ["evaluate", "codebook", "-q", "--model", folder / "model.arrow", folder / "points.csv"],
        ["dataset", "synth", "descriptions", "-q", "--documents", 2],
    ]
    rounds = [[lifetime(words) for words in commands] for _ in range(20 * bench.args.runs)]
    cat, *ours = map(statistics.median, zip(*rounds))
    listed = ", ".join(f"{words[0]} {taken / cat:.1f}" for words, taken in zip(commands[1:], ours))
    print(f"        start to end on a tiny input, in times cat's {1000 * cat:.2f} ms: {listed}", flush=True)


WORKS = memory, startup
