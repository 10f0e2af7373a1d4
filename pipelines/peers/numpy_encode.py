"""numpy_encode.py vlad|bow|assign|project MODEL DATA OUT: the work of `encode`, with scikit-learn's predict and NumPy."""

import sys

import numpy as np

import tables


def unit(x):
    return x / np.maximum(np.linalg.norm(x, axis=-1, keepdims=True), 1e-30)


def quantizer(words):
    from sklearn.cluster import KMeans

    return KMeans(len(words), init=words, n_init=1, max_iter=1).fit(words)


def cells(sizes, nearest, k):
    """Each vector's cell, numbered through all the bags, and the number of vectors in each bag's cells."""
    cell = np.repeat(np.arange(len(sizes)) * k, sizes) + nearest
    return cell, np.bincount(cell, minlength=len(sizes) * k).astype(np.float32).reshape(-1, k)


def bow(_, sizes, nearest, words):
    return unit(cells(sizes, nearest, len(words))[1])


def vlad(data, sizes, nearest, words):
    from scipy import sparse

    cell, counts = cells(sizes, nearest, len(words))
    members = sparse.csc_array((np.ones(len(data), np.float32), cell, np.arange(len(data) + 1)), (counts.size, len(data)))
    residuals = (members @ data).reshape(*counts.shape, -1) - counts[..., None] * words
    return unit(unit(np.copysign(np.sqrt(np.abs(residuals)), residuals)).reshape(len(sizes), -1))


def main(kind, model, data, out):
    words, table = tables.floats(model), tables.read(data)
    if kind == "project":  # the mean, and then the axes
        offset = words[0] @ words[1:].T
        parts = [unit(tables.matrix(chunk) @ words[1:].T - offset) for chunk in table["vector"].chunks]
        return tables.write_vectors(out, np.concatenate(parts))
    predict = quantizer(words).predict
    if kind == "assign":
        return tables.write(out, word=np.concatenate([predict(tables.matrix(chunk).astype(np.float32)) for chunk in table["vector"].chunks]))
    encode = {"vlad": vlad, "bow": bow}[kind]
    parts = [encode(rows, sizes, predict(rows), words) for rows, sizes in map(tables.bags, table["vectors"].chunks)]
    return tables.write_vectors(out, np.concatenate(parts), id=table["id"])


if __name__ == "__main__":
    main(*sys.argv[1:])
