"""Time our commands beside their peers. Run it through pipelines/bench.sh."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import tables

HERE = Path(__file__).parent
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
ITERATIONS = 20
LEAST_DESCRIPTORS = 1_000_000


def run(*words):
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE, text=True).stdout


def python(script, *words):
    return sys.executable, "-B", HERE / script, *words


def whole_process(*words):
    """A function that gives the seconds that a command takes."""

    def timed():
        began = time.perf_counter()
        run(*words)
        return time.perf_counter() - began

    return timed


class Bench:
    def __init__(self, args):
        self.args, self.scratch = args, args.scratch
        self.photos = args.photos or self.scratch / "scenes"
        if not args.photos:
            run("dataset", "synth", "scenes", "--groups", 200, "-o", self.photos)
        self.bags = self.scratch / "bags.arrow"
        # Fainter keypoints are still real descriptors, where repeated rows would not be.
        for contrast in 0.01, 0.005, 0.002, 0:
            run("extract", "-q", "--contrast", contrast, self.photos, "-o", self.bags)
            self.descriptors = self.figures("describe", self.bags)["vectors"]
            if self.descriptors >= LEAST_DESCRIPTORS:
                break

    @staticmethod
    def figures(*words):
        return json.loads(run("evaluate", *words, "--format", "jsonl"))

    def compare(self, work, ours, peers, remark=lambda: ""):
        """Take turns, so that a change in the machine's speed strikes all sides, and print the medians."""
        sides = {"ours": ours, **peers}
        rounds = [{name: timed() for name, timed in sides.items()} for _ in range(self.args.runs)]
        seconds = {name: statistics.median(times[name] for times in rounds) for name in sides}
        ratio = min(seconds[name] for name in peers) / seconds["ours"]
        times = ", ".join(f"{name} {time:.2f} s" for name, time in seconds.items())
        print(f"{ratio:5.1f}x  {work}: {times}{remark()}", flush=True)

    def extract(self):
        out = self.scratch / "out.arrow"
        for folder in filter(None, [self.photos, self.args.large]):
            for contrast in 0.01, 0.04:
                self.compare(
                    f"extract {folder.name}, contrast {contrast}",
                    whole_process("extract", "-q", "--contrast", contrast, folder, "-o", out),
                    {"OpenCV": whole_process(*python("opencv_sift.py", folder, out, "--contrast", contrast, "--threads", CORES))},
                )

    def kmeans(self):
        for k in self.args.k:
            self.kmeans_at(k)

    def kmeans_at(self, k):
        start, model, errors = self.scratch / "start.arrow", self.scratch / "model.arrow", {}
        distinct = np.unique(np.random.default_rng(1).choice(tables.descriptors(self.bags), 2 * k, replace=False), axis=0)
        tables.write_vectors(start, np.random.default_rng(2).permutation(distinct)[:k])

        def fit(peer):
            seconds, errors[peer] = map(float, run(*python("fit_kmeans.py", peer, self.bags, start, ITERATIONS)).split())
            return seconds

        def agreement():
            ours = self.figures("codebook", "--model", model, self.bags)["mqe"]
            return f"; our mqe is {100 * (ours / errors['sklearn'] - 1):+.5f}% from scikit-learn's"

        self.compare(
            f"k-means, {self.descriptors:,} descriptors, K = {k}",
            whole_process("gossiptrain", "kmeans", "-q", "--protocol", "central", "--shift=false", "--tolerance", 0,
                          "--iterations", ITERATIONS, "--init", start, self.bags, "-o", model),
            {"scikit-learn": lambda: fit("sklearn"), "faiss": lambda: fit("faiss")},
            agreement,
        )

    def vlad(self):
        model, ours, theirs = (self.scratch / name for name in ("model.arrow", "ours.arrow", "theirs.arrow"))

        def agreement():
            cosines = (tables.matrix(tables.read(ours)["vector"]) * tables.matrix(tables.read(theirs)["vector"])).sum(1)
            return f"; median cosine between the two {np.median(cosines):.5f}"

        for k in 64, 256:
            run("gossiptrain", "kmeans", "-q", "--protocol", "central", "-k", k, "--iterations", 5, self.bags, "-o", model)
            self.compare(
                f"encode vlad, K = {k}",
                whole_process("encode", "vlad", "--model", model, self.bags, "-o", ours),
                {"scikit-learn with NumPy": whole_process(*python("numpy_vlad.py", model, self.bags, theirs))},
                agreement,
            )


def main():
    works = ["extract", "kmeans", "vlad"]
    parser = argparse.ArgumentParser(prog="pipelines/bench.sh", description="Time our commands beside their peers.")
    parser.add_argument("photos", nargs="?", type=Path)
    parser.add_argument("--large", type=Path, help="a second folder, of full-size photos, for extract")
    parser.add_argument("--runs", type=int, default=5, help="the median of this many is shown")
    parser.add_argument("--only", choices=works, action="append", help="may repeat")
    parser.add_argument("--k", type=lambda text: [int(k) for k in text.split(",")], default=[64, 1024], help="sizes for k-means")
    parser.add_argument("--scratch", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    bench = Bench(args)
    print(f"Fastest peer's time over ours, on {CORES} cores, median of {args.runs}")
    for work in args.only or works:
        getattr(bench, work)()


if __name__ == "__main__":
    main()
