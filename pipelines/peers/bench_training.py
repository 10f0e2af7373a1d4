"""The works that learn a model."""

import numpy as np

import tables
from inputs import MILLION, figures
from timing import Process, SelfTimed, python

ITERATIONS = 20
LLOYD = "--shift=false", "--tolerance", 0, "--iterations", ITERATIONS
HELD_TO_AVX2 = {"GOSSIPDEX_ISA": "avx2", "OPENBLAS_CORETYPE": "Haswell", "FAISS_OPT_LEVEL": "AVX2"}


def fits(bench, data, start, env=None):
    """The peers' runs of Lloyd. scikit-learn's words go to bench.theirs."""
    out = {"sklearn": bench.theirs, "faiss": bench.args.scratch / "faiss.arrow"}
    return {peer: SelfTimed(*python("fit.py", f"{peer}_lloyd", data, out[peer], start, ITERATIONS), env=env) for peer in out}


def mqe(data, words):
    words, total = words.astype(np.float64), 0.0
    for part in np.array_split(data, len(data) // 8192 + 1):
        part = part.astype(np.float64)
        total += ((words**2).sum(1) - 2 * part @ words.T).min(1).sum() + (part**2).sum()
    return total / len(data)


def error_gap(bench, data, vectors=tables.vectors):
    gap = figures("codebook", "--model", bench.ours, data)["mqe"] / mqe(vectors(data), tables.vectors(bench.theirs)) - 1
    return f"; our mqe is {100 * gap:+.4f}% from scikit-learn's"


def lloyd(bench, work, data, k, protocol="central", env=None):
    start = bench.inputs.start(data, k)
    ours = Process("gossiptrain", "kmeans", "-q", "--protocol", protocol, *LLOYD, "--init", start, data, "-o", bench.ours, env=env)
    bench.compare(f"{work}, K = {k}", ours, fits(bench, data, start, env), lambda: error_gap(bench, data))


def on_descriptors(bench, count, *sizes):
    for k in sizes:
        lloyd(bench, f"k-means, {count:,} descriptors", bench.inputs.descriptors(count), k)


def kmeans(bench):
    on_descriptors(bench, 20_000, 64)
    on_descriptors(bench, bench.args.descriptors, 64, 256)


def words(bench):
    on_descriptors(bench, min(MILLION, bench.args.descriptors), 1024, 4096)


def census(bench):
    lloyd(bench, "k-means, Census90's shape", bench.inputs.census("arrow"), 64)


def categories(bench):
    """Both sides find the categories, one-hot encode them, and seed and stop by their defaults."""
    data = bench.inputs.census("arrow")
    for k in 8, 16:
        ours = Process("gossiptrain", "kmeans", "-q", "-k", k, "--categories", "all", data, "-o", bench.ours)
        peer = SelfTimed(*python("fit.py", "sklearn_categories", data, bench.theirs, k))
        bench.compare(f"k-means by default, Census90's shape as categories, K = {k}", ours, {"sklearn": peer}, lambda: error_gap(bench, data, one_hot))


def one_hot(data):
    return np.hstack([column[:, None] == np.unique(column) for column in tables.vectors(data).T])


def floats(bench):
    for count, dim in (MILLION, 16), (300_000, 128), (60_000, 768):
        lloyd(bench, f"k-means, {count:,} x {dim} floats", bench.inputs.clusters(count, dim, dim), 256)


def avx2(bench):
    lloyd(bench, "k-means held to AVX2, a million descriptors", bench.inputs.descriptors(MILLION), 256, env=HELD_TO_AVX2)


def lean(bench):
    count = bench.args.descriptors
    for nodes in 100, 1000:
        lloyd(bench, f"lean on {nodes} nodes, {count:,} descriptors", bench.inputs.descriptors(count, nodes), 64, "lean")


def shapes(bench):
    """Sizes and data that nothing was tuned on, as another seed gives others."""
    rng = np.random.default_rng(bench.args.seed)
    for as_bytes in [False, True] * 3:
        count, dim, k = (round(np.exp(rng.uniform(*np.log(limits)))) for limits in ((30_000, 500_000), (2, 400), (5, 500)))
        data = bench.inputs.clusters(count, dim, rng.integers(1 << 32), as_bytes)
        lloyd(bench, f"k-means, {count:,} x {dim} {'bytes' if as_bytes else 'floats'}", data, k)


def defaults(bench):
    """Each side seeds and stops as it does when told nothing but K."""
    data = bench.inputs.descriptors(MILLION)
    ours = Process("gossiptrain", "kmeans", "-q", "-k", 64, data, "-o", bench.ours)
    peer = SelfTimed(*python("fit.py", "sklearn_defaults", data, bench.theirs, 64))
    bench.compare("k-means by default, a million descriptors, K = 64", ours, {"sklearn": peer}, lambda: error_gap(bench, data))


def beside_faiss(bench, work, data, k):
    """Both sides have their defaults. Their errors are measured alike, on all the vectors."""

    def remark():
        ours, theirs = (figures("codebook", "--silhouette-sample", 0, "--model", words, data)["mqe"] for words in (bench.ours, bench.theirs))
        return f"; our mqe is {100 * (ours / theirs - 1):+.2f}% from faiss's"

    ours = Process("gossiptrain", "kmeans", "-q", "-k", k, data, "-o", bench.ours)
    peer = SelfTimed(*python("fit.py", "faiss_defaults", data, bench.theirs, k))
    bench.compare(f"k-means by default, {work}, K = {k}", ours, {"faiss": peer}, remark)


def faiss(bench):
    for nodes, where in (1, "one node"), (100, "100 nodes"):
        for k in 1024, 4096:
            beside_faiss(bench, f"416,000 descriptors on {where}", bench.inputs.descriptors(416_000, nodes), k)
        if fashion := bench.inputs.fashion(nodes):
            beside_faiss(bench, f"Fashion-MNIST on {where}", fashion, 256)


def vocabulary(bench):
    for k in bench.args.words or (16_384, 65_536):
        beside_faiss(bench, "a million descriptors", bench.inputs.descriptors(MILLION), k)


WORKS = kmeans, words, census, categories, floats, avx2, lean, shapes, defaults, faiss, vocabulary
