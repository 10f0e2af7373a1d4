"""faiss's IVF-Flat on .npy files, in memory. Each action prints its seconds, or what it chose.

faiss_ivf.py default VECTORS NLIST                    train and add
faiss_ivf.py build VECTORS NLIST INDEX                the same, on as few vectors and passes as fcindex
faiss_ivf.py tune INDEX VECTORS QUERIES TRUTH RECALL  the least nprobe that finds that share of the true rows
faiss_ivf.py search INDEX QUERIES NPROBE
"""

import sys

import faiss
import numpy as np

from timing import warm_seconds

TOP = 10


def floats(path):
    return np.load(path).astype(np.float32)


def train_and_add(vectors, nlist, **training):
    data = floats(vectors)

    def work():
        index = faiss.index_factory(data.shape[1], f"IVF{nlist},Flat")
        index.cp.min_points_per_centroid = 1  # which only silences a warning
        for name, value in training.items():
            setattr(index.cp, name, value)
        index.train(data)
        index.add(data)
        return index

    return warm_seconds(work)


def default(vectors, nlist):
    return train_and_add(vectors, nlist)[0]


def build(vectors, nlist, out):
    seconds, index = train_and_add(vectors, nlist, max_points_per_centroid=48, niter=6)
    faiss.write_index(index, out)
    return seconds


def tune(path, vectors, queries, truth, wanted):
    """A neighbour is found once its list is probed, so the ranks of those lists give the recall of every nprobe."""
    index, asked = faiss.read_index(path), floats(queries)
    neighbours = np.load(vectors)[np.load(truth).ravel()].astype(np.float32)
    lists = index.quantizer.assign(neighbours, 1).reshape(len(asked), TOP)
    ranks = np.argsort(index.quantizer.assign(asked, index.nlist), axis=1)
    return 1 + np.quantile(np.take_along_axis(ranks, lists, axis=1), float(wanted), method="inverted_cdf")


def search(path, queries, nprobe):
    index, asked = faiss.read_index(path), floats(queries)
    index.nprobe = int(nprobe)
    return warm_seconds(lambda: index.search(asked, TOP))[0]


if __name__ == "__main__":
    print({"default": default, "build": build, "tune": tune, "search": search}[sys.argv[1]](*sys.argv[2:]))
