"""Time our commands and Go packages beside their peers. Run it through pipelines/bench.sh."""

import argparse
from pathlib import Path

import bench_api
import bench_footprint
import bench_pca
import bench_photos
import bench_search
import bench_training
import timing
from inputs import Inputs

WORKS = {
    work.__name__: work for group in (bench_training, bench_pca, bench_photos, bench_search, bench_api, bench_footprint) for work in group.WORKS
}


class Bench:
    """What every work is given: the options, the inputs, and a file for each side's result."""

    def __init__(self, args):
        self.args, self.inputs = args, Inputs(args.scratch, args.photos)
        self.ours, self.theirs = args.scratch / "ours.arrow", args.scratch / "theirs.arrow"

    def compare(self, work, ours, peers, remark=lambda: ""):
        timing.compare(work, ours, peers, self.args.runs, remark)


def main():
    parser = argparse.ArgumentParser(prog="pipelines/bench.sh", description="Time our commands and Go packages beside their peers.")
    parser.add_argument("photos", nargs="?", type=Path, help="JPEG photos, named as in Holidays; without them, some are drawn")
    parser.add_argument("--large", type=Path, help="a second folder, of full-size photos, for the work large")
    parser.add_argument("--camera", type=Path, help="a folder of a few phone photos, for the work camera")
    parser.add_argument("--runs", type=int, default=5, help="the median of this many is shown")
    parser.add_argument("--only", choices=WORKS, action="append", help="may repeat")
    parser.add_argument("--descriptors", type=int, default=4_400_000, help="how many for kmeans, lean and memory")
    parser.add_argument("--words", type=int, action="append", help="K for vocabulary, in place of 16,384 and 65,536; may repeat")
    parser.add_argument("--seed", type=int, default=1, help="draws the sizes and data of shapes")
    parser.add_argument("--scratch", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    bench = Bench(args)
    print(f"Fastest peer's time over ours, on {timing.CORES} cores, median of {args.runs}")
    for work in args.only or WORKS:
        WORKS[work](bench)


if __name__ == "__main__":
    main()
