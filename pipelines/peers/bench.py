"""Time our commands beside their peers. Run it through pipelines/bench.sh."""

import argparse
import os
import statistics
import sys
import time
from pathlib import Path

import numpy as np

import tables
from inputs import Inputs, figures, run

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
ITERATIONS = 20
MILLION = 1_000_000
LLOYD = "--shift=false", "--tolerance", 0, "--iterations", ITERATIONS
HELD_TO_AVX2 = {"GOSSIPDEX_ISA": "avx2", "OPENBLAS_CORETYPE": "Haswell", "FAISS_OPT_LEVEL": "AVX2"}


def python(script, *words):
    return sys.executable, "-B", Path(__file__).parent / script, *words


class Process:
    """A command, timed whole. It keeps what it last printed."""

    def __init__(self, *words, env=None):
        self.words, self.env, self.printed = words, {**os.environ, **(env or {})}, ""

    def seconds(self):
        began = time.perf_counter()
        self.printed = run(*self.words, env=self.env)
        return time.perf_counter() - began


class Fit(Process):
    """A peer's k-means, which times its own fit."""

    def seconds(self):
        super().seconds()
        return float(self.printed.split()[0])


class Bench:
    def __init__(self, args):
        self.args, self.inputs = args, Inputs(args.scratch, args.photos)
        self.ours, self.theirs = args.scratch / "ours.arrow", args.scratch / "theirs.arrow"

    def compare(self, work, ours, peers, remark=lambda: ""):
        """Take turns, so that a change in the machine's speed strikes all sides, and print the medians."""
        sides = {"ours": ours, **peers}
        rounds = [{name: side.seconds() for name, side in sides.items()} for _ in range(self.args.runs)]
        seconds = {name: statistics.median(times[name] for times in rounds) for name in sides}
        ratio = min(seconds[name] for name in peers) / seconds["ours"]
        times = ", ".join(f"{name} {time:.2f} s" for name, time in seconds.items())
        print(f"{ratio:5.1f}x  {work}: {times}{remark()}", flush=True)

    def lloyd(self, work, data, k, protocol="central", env=None):
        start = self.inputs.start(data, k)
        peers = {peer: Fit(*python("fit_kmeans.py", peer, data, start, ITERATIONS), env=env) for peer in ("sklearn", "faiss")}

        def agreement():
            gap = figures("codebook", "--model", self.ours, data)["mqe"] / float(peers["sklearn"].printed.split()[1]) - 1
            return f"; our mqe is {100 * gap:+.4f}% from scikit-learn's"

        ours = Process("gossiptrain", "kmeans", "-q", "--protocol", protocol, *LLOYD, "--init", start, data, "-o", self.ours, env=env)
        self.compare(f"{work}, K = {k}", ours, peers, agreement)

    def kmeans(self):
        for k in self.args.k:
            self.lloyd(f"k-means, {self.args.descriptors:,} descriptors", self.inputs.descriptors(self.args.descriptors), k)

    def census(self):
        self.lloyd("k-means, Census90's shape", self.inputs.census("arrow"), 64)

    def floats(self):
        for count, dim in (MILLION, 16), (300_000, 128), (60_000, 768):
            self.lloyd(f"k-means, {count:,} x {dim} floats", self.inputs.floats(count, dim), 256)

    def avx2(self):
        self.lloyd("k-means held to AVX2, a million descriptors", self.inputs.descriptors(MILLION), 256, env=HELD_TO_AVX2)

    def lean(self):
        for nodes in 100, 1000:
            count = self.args.descriptors
            self.lloyd(f"lean on {nodes} nodes, {count:,} descriptors", self.inputs.descriptors(count, nodes), 64, "lean")

    def extract(self):
        for folder in filter(None, [self.inputs.photos, self.args.large]):
            for contrast in 0.01, 0.04:
                self.compare(
                    f"extract {folder.name}, contrast {contrast}",
                    Process("extract", "-q", "--contrast", contrast, folder, "-o", self.ours),
                    {"OpenCV": Process(*python("opencv_sift.py", folder, self.theirs, "--contrast", contrast, "--threads", CORES))},
                )

    def vlad(self):
        model, bags = self.args.scratch / "model.arrow", self.inputs.bags()

        def agreement():
            return f"; median cosine between the two {np.median((tables.vectors(self.ours) * tables.vectors(self.theirs)).sum(1)):.5f}"

        for k in 64, 256:
            run("gossiptrain", "kmeans", "-q", "-k", k, "--iterations", 5, bags, "-o", model)
            self.compare(
                f"encode vlad, K = {k}",
                Process("encode", "vlad", "--power", 0.5, "--cell-norm", "--model", model, bags, "-o", self.ours),
                {"scikit-learn with NumPy": Process(*python("numpy_vlad.py", model, bags, self.theirs))},
                agreement,
            )

    def scan(self):
        rows = self.inputs.descriptor_rows(MILLION + 1000)
        data, queries = self.inputs.saved("scanned.arrow", rows[:MILLION]), self.inputs.saved("queries.arrow", rows[MILLION:])

        def agreement():
            tenth = -np.array([scores[-1] for scores in tables.read(self.ours)["scores"].to_pylist()])
            return f"; the tenth distance is the same for {np.isclose(tenth, tables.read(self.theirs)['distance']).mean():.1%}"

        self.compare(
            "top 10 of 1,000 queries in a million vectors of 128 bytes",
            Process("fcquery", "-q", "--metric", "l2", "--index", data, "--like", queries, "-o", self.ours),
            {"faiss": Process(*python("faiss_scan.py", data, queries, self.theirs))},
            agreement,
        )

    def csv(self):
        source = self.inputs.census("csv")
        peers = {peer: Process(*python("csv_to_arrow.py", peer, source, self.theirs)) for peer in ("polars", "pyarrow")}
        self.compare("Census90-shaped CSV to Arrow", Process("partition", "-q", "--nodes", 1, source, "-o", self.ours), peers)

    def chain(self):
        steps = f"""extract -q "$1" > "$2"; gossiptrain kmeans -q -k 64 --tolerance 0 --iterations {ITERATIONS} "$2" |
            encode vlad -q --model - "$2" | evaluate map --labels holidays"""
        ours = Process("bash", "-e", "-o", "pipefail", "-c", steps, "chain", self.inputs.photos, self.ours)
        peer = Process(*python("python_chain.py", self.inputs.photos, 0.01, ITERATIONS, CORES))
        remark = lambda: f"; mAP {float(ours.printed.split()[1]):.3f} against {float(peer.printed):.3f}"
        self.compare("photos to mAP", ours, {"OpenCV with scikit-learn": peer}, remark)


def main():
    works = ["extract", "kmeans", "census", "floats", "avx2", "lean", "vlad", "scan", "csv", "chain"]
    parser = argparse.ArgumentParser(prog="pipelines/bench.sh", description="Time our commands beside their peers.")
    parser.add_argument("photos", nargs="?", type=Path, help="JPEG photos, named as in Holidays for chain")
    parser.add_argument("--large", type=Path, help="a second folder, of full-size photos, for extract")
    parser.add_argument("--runs", type=int, default=5, help="the median of this many is shown")
    parser.add_argument("--only", choices=works, action="append", help="may repeat")
    parser.add_argument("--k", type=lambda text: [int(k) for k in text.split(",")], default=[64, 1024], help="sizes for kmeans")
    parser.add_argument("--descriptors", type=int, default=MILLION, help="how many for kmeans and lean")
    parser.add_argument("--scratch", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    bench = Bench(args)
    print(f"Fastest peer's time over ours, on {CORES} cores, median of {args.runs}")
    for work in args.only or works:
        getattr(bench, work)()


if __name__ == "__main__":
    main()
