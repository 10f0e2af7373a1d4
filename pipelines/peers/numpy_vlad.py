"""numpy_vlad.py CODEBOOK BAGS OUT: the work of `encode vlad`, with scikit-learn's predict and NumPy sums."""

import sys

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans

import tables


def unit(x):
    return x / np.maximum(np.linalg.norm(x, axis=-1, keepdims=True), 1e-30)


def vlad(data, sizes, nearest, words):
    k, bags = len(words), len(sizes)
    cell = np.repeat(np.arange(bags) * k, sizes) + nearest
    members = sparse.csc_array((np.ones(len(data), np.float32), cell, np.arange(len(data) + 1)), (bags * k, len(data)))
    counts = np.bincount(cell, minlength=bags * k).astype(np.float32)
    residuals = (members @ data).reshape(bags, k, -1) - counts.reshape(bags, k, 1) * words
    return unit(unit(np.copysign(np.sqrt(np.abs(residuals)), residuals)).reshape(bags, -1))


def encode(bags, model, words):
    data = tables.matrix(bags.flatten()).astype(np.float32)
    return vlad(data, bags.value_lengths().to_numpy(), model.predict(data), words)


def main(codebook, bags, out):
    words = tables.matrix(tables.read(codebook)["vector"])
    model = KMeans(len(words), init=words, n_init=1, max_iter=1).fit(words)
    table = tables.read(bags)
    signatures = np.concatenate([encode(chunk, model, words) for chunk in table["vectors"].chunks])
    tables.write_vectors(out, signatures, id=table["id"])


if __name__ == "__main__":
    main(*sys.argv[1:])
