"""fit.py PEER DATA OUT SETTING…: fit a model, write its vectors, and print the fit's seconds.

Reading the data and converting it to float32 are not timed.
"""

import sys

import numpy as np

import tables
from timing import warm_seconds


def sklearn_lloyd(data, start, iterations):
    from sklearn.cluster import KMeans

    words = tables.floats(start)
    model = KMeans(len(words), init=words, n_init=1, max_iter=int(iterations), tol=0, algorithm="lloyd", copy_x=False)
    return lambda: model.fit(data).cluster_centers_


def faiss_lloyd(data, start, iterations):
    import faiss

    # By default faiss would train on a sample.
    words = tables.floats(start)
    model = faiss.Kmeans(data.shape[1], len(words), niter=int(iterations), max_points_per_centroid=len(data), min_points_per_centroid=1)

    def fit():
        model.train(data, init_centroids=words)
        return model.centroids

    return fit


def faiss_defaults(data, k):
    import faiss

    def fit():
        model = faiss.Kmeans(data.shape[1], int(k))
        model.train(data)
        return model.centroids

    return fit


def sklearn_defaults(data, k):
    from sklearn.cluster import KMeans

    return lambda: KMeans(int(k), random_state=1, copy_x=False).fit(data).cluster_centers_


def sklearn_categories(data, k):
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import OneHotEncoder

    # It is quickest on columns of bytes, and with its sparse output.
    codes = np.asfortranarray(data, np.uint8)
    encoder, model = OneHotEncoder(dtype=np.float32), KMeans(int(k), random_state=1, copy_x=False)
    return lambda: model.fit(encoder.fit_transform(codes)).cluster_centers_


PEERS = {peer.__name__: peer for peer in (sklearn_lloyd, faiss_lloyd, faiss_defaults, sklearn_defaults, sklearn_categories)}


def main(peer, data, out, *settings):
    fit = PEERS[peer](tables.floats(data), *settings)
    seconds, vectors = warm_seconds(fit)
    print(seconds)
    tables.write_vectors(out, np.ascontiguousarray(vectors), word=np.arange(len(vectors), dtype=np.uint32))


if __name__ == "__main__":
    main(*sys.argv[1:])
