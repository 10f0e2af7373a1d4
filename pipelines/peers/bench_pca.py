"""The works that learn a PCA."""

import tables
from timing import Process, SelfTimed, python


def pca(bench):
    data = bench.inputs.signatures(10_000)

    def variance_gap():
        rows = tables.vectors(data)
        ours, theirs = ((rows @ axes[-128:].T).var(0).sum() for axes in map(tables.vectors, (bench.ours, bench.theirs)))
        return f"; we keep {ours / theirs:.2%} of its variance"

    ours = Process("gossiptrain", "pca", "-q", "--dims", 128, data, "-o", bench.ours)
    peer = SelfTimed(*python("fit_pca.py", data, bench.theirs, 128))
    bench.compare("PCA of 10,000 VLAD signatures to 128 dimensions", ours, {"sklearn": peer}, variance_gap)


WORKS = (pca,)
