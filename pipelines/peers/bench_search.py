"""The works that search, and those that move tables."""

import numpy as np

import tables
from inputs import MILLION
from timing import Process, SelfTimed, python, run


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


def matches(results):
    return np.array(tables.read(results)["ids"].to_pylist(), np.int64)


def compare_indexes(bench, name, rows, nlists, queries=5000, recall=0.95):
    """The last rows are the queries. faiss is given the least nprobe that reaches the recall on those very queries.

    The first of nlists is about our own number of cells, and the others suit faiss's search better. Its training is
    cut as short as ours, which costs its search little. The first is also built with its default training.
    """
    scratch = bench.args.scratch
    data, like, truth, index = (scratch / file for file in ("stored.npy", "asked.npy", "truth.npy", "vectors.arrow"))
    np.save(data, rows[:-queries])
    np.save(like, rows[-queries:])
    run("fcquery", "-q", "--metric", "l2", "--index", data, "--like", like, "-o", bench.theirs)
    np.save(truth, matches(bench.theirs))
    ivf = lambda *words: python("faiss_ivf.py", *words)
    theirs = {nlist: scratch / f"ivf{nlist}.faiss" for nlist in nlists}
    builds = {f"faiss IVF{nlist} with short training": SelfTimed(*ivf("build", data, nlist, file)) for nlist, file in theirs.items()}
    bench.compare(
        f"fcindex, {name}",
        Process("fcindex", "-q", "--metric", "l2", data, "-o", index),
        {**builds, f"faiss IVF{nlists[0]} with its defaults": SelfTimed(*ivf("default", data, nlists[0]))},
        lambda: f"; the file is {index.stat().st_size / data.stat().st_size:.2f} times the vectors",
    )
    searches = {}
    for nlist, file in theirs.items():
        nprobe = int(run(*ivf("tune", file, data, like, truth, recall)))
        searches[f"faiss IVF{nlist} at nprobe {nprobe}"] = SelfTimed(*ivf("search", file, like, nprobe))
    found = lambda: np.mean(np.any(matches(bench.ours)[:, :, None] == np.load(truth)[:, None], axis=2))
    bench.compare(
        f"fcquery --recall {recall}, {queries:,} queries there",
        Process("fcquery", "-q", "--index", index, "--like", like, "--recall", recall, "-o", bench.ours),
        searches,
        lambda: f"; our recall@10 is {found():.3f}",
    )


def index_descriptors(bench):
    compare_indexes(bench, "a million descriptors", bench.inputs.descriptor_rows(MILLION + 5000), (1024, 4096))


def index_fashion(bench):
    if fashion := bench.inputs.fashion():
        compare_indexes(bench, "Fashion-MNIST", tables.vectors(fashion), (256, 1024, 2048))


def index_floats(bench):
    rows = tables.vectors(bench.inputs.clusters(305_000, 128, bench.args.seed))
    compare_indexes(bench, "300,000 x 128 floats", rows, (512, 2048))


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


WORKS = scan, index_descriptors, index_fashion, index_floats, assign, keywords, csv
