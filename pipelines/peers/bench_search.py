"""The works that search, and those that move tables."""

import numpy as np

import tables
from inputs import MILLION
from timing import Process, python, run


def scan(bench):
    def agreement():
        tenth = -np.array([scores[-1] for scores in tables.read(bench.ours)["scores"].to_pylist()])
        return f"; the tenth distance is the same for {np.isclose(tenth, tables.read(bench.theirs)['distance']).mean():.1%}"

    for count, queries in (10_000, 10), (MILLION, 1000):
        data, like = bench.inputs.scanned(count, queries)
        bench.compare(
            f"top 10 of {queries:,} queries in {count:,} vectors of 128 bytes",
            Process("fcquery", "-q", "--metric", "l2", "--index", data, "--like", like, "-o", bench.ours),
            {"faiss": Process(*python("faiss_scan.py", data, like, bench.theirs))},
            agreement,
        )


def assign(bench):
    data, model = bench.inputs.descriptors(MILLION), bench.inputs.codebook(256)
    same = lambda: np.mean(tables.read(bench.ours)["word"].to_numpy() == tables.read(bench.theirs)["word"].to_numpy())
    bench.compare(
        "encode assign, a million descriptors, K = 256",
        Process("encode", "assign", "-q", "--model", model, data, "-o", bench.ours),
        {"scikit-learn": Process(*python("numpy_encode.py", "assign", model, data, bench.theirs))},
        lambda: f"; the word is the same for {same():.3%}",
    )


def keywords(bench):
    """Nothing else simulates a DHT, so these have no peer."""
    documents, queries, index = (bench.args.scratch / f"{name}.arrow" for name in ("documents", "keywords", "index"))
    for count in 1000, 200_000:
        run("dataset", "synth", "descriptions", "-q", "--documents", count, "-o", documents)
        run("dataset", "synth", "queries", "-q", "--queries", 1000, documents, "-o", queries)
        bench.compare(f"fcindex, {count:,} documents on 1,000 nodes", Process("fcindex", "-q", "--nodes", 1000, documents, "-o", index), {})
        bench.compare("fcquery, 1,000 queries there", Process("fcquery", "-q", "--index", index, "--queries", queries, "-o", bench.ours), {})


def csv(bench):
    source = bench.inputs.census("csv")
    peers = {peer: Process(*python("csv_to_arrow.py", peer, source, bench.theirs)) for peer in ("polars", "pyarrow")}
    bench.compare("Census90-shaped CSV to Arrow", Process("partition", "-q", "--nodes", 1, source, "-o", bench.ours), peers)


WORKS = scan, assign, keywords, csv
