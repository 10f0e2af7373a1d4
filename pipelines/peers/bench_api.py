"""The Go packages beside the peers' functions, with the data of both already in memory."""

from pathlib import Path

from bench_training import ITERATIONS, fits
from inputs import MILLION
from timing import CORES, GoBenchmark, SelfTimed, python, run


def api(bench):
    source, binary, inputs = Path(__file__).parent.parent / "api", bench.args.scratch / "api.test", bench.inputs
    if not (source.parent.parent / "go.mod").exists():
        print("The Go packages are timed only in a clone of the source.")
        return
    run("go", "-C", source, "test", "-c", "-o", binary)

    def compare(work, name, peer, **files):
        theirs = SelfTimed(*python("in_memory.py", name, CORES, *files.values()))
        bench.compare(work, GoBenchmark(binary, name, **files), {peer: theirs})

    for count in 20_000, MILLION:
        data = inputs.descriptors(count)
        start = inputs.start(data, 64)
        ours = GoBenchmark(binary, "Codebook", data=data, words=start, iterations=ITERATIONS)
        bench.compare(f"train.Codebook, {count:,} descriptors, K = 64", ours, fits(bench, data, start))
        compare(f"kernel.Quantizer, {count:,} descriptors, K = 256", "Nearest", "faiss", data=data, words=inputs.codebook(256))
    for count, queries in (10_000, 10), (MILLION, 1000):
        data, like = inputs.scanned(count, queries)
        compare(f"search.Scanner, {queries:,} queries in {count:,}", "Scan", "faiss", data=data, queries=like)
    for folder in filter(None, [inputs.few_photos(), inputs.photos, bench.args.large]):
        compare(f"sift.Extractor, {folder.name}", "SIFT", "OpenCV", photos=folder)
    compare("signature.Encode, VLAD, K = 64", "VLAD", "scikit-learn with NumPy", data=inputs.bags(), words=inputs.codebook(64))


WORKS = (api,)
