"""fit_kmeans.py sklearn|faiss DATA START ITERATIONS: run Lloyd, and print the fit's seconds and its mqe.

Reading the data and converting it to float32 are not timed.
"""

import sys
import time

import numpy as np

import tables


def sklearn_fit(data, start, iterations):
    from sklearn.cluster import KMeans

    model = KMeans(len(start), init=start, n_init=1, max_iter=iterations, tol=0, algorithm="lloyd", copy_x=False)
    return lambda: model.fit(data).cluster_centers_


def faiss_fit(data, start, iterations):
    import faiss

    # By default faiss would train on a sample.
    model = faiss.Kmeans(data.shape[1], len(start), niter=iterations, max_points_per_centroid=len(data))

    def fit():
        model.train(data, init_centroids=start)
        return model.centroids

    return fit


def mqe(data, words):
    words, total = words.astype(np.float64), 0.0
    for part in np.array_split(data, len(data) // 8192 + 1):
        part = part.astype(np.float64)
        total += ((words**2).sum(1) - 2 * part @ words.T).min(1).sum() + (part**2).sum()
    return total / len(data)


def main(peer, data, start, iterations):
    data = tables.vectors(data)
    words = tables.vectors(start).astype(np.float32)
    fit = {"sklearn": sklearn_fit, "faiss": faiss_fit}[peer](data.astype(np.float32), words, int(iterations))
    began = time.perf_counter()
    words = fit()
    print(time.perf_counter() - began, mqe(data, words) if peer == "sklearn" else "nan")


if __name__ == "__main__":
    main(*sys.argv[1:])
