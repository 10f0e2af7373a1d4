"""python_chain.py FOLDER CONTRAST ITERATIONS THREADS: photos to mAP with OpenCV and scikit-learn, all in memory."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

import numpy_encode
import opencv_sift


def mean_average_precision(signatures, names):
    groups, precisions = np.array([name[:4] for name in names]), []
    for query in (row for row, name in enumerate(names) if name[4:6] == "00"):
        order = np.argsort(-(signatures @ signatures[query]), kind="stable")
        ranks = np.flatnonzero(groups[order[order != query]] == groups[query])
        found = np.arange(len(ranks))
        precisions.append(np.mean((np.where(ranks > 0, found / np.maximum(ranks, 1), 1) + (found + 1) / (ranks + 1)) / 2))
    return np.mean(precisions)


def main(folder, contrast, iterations, threads):
    opencv_sift.prepare_opencv()
    paths = sorted(Path(folder).glob("*.jpg"))
    with ThreadPoolExecutor(int(threads)) as pool:
        bags = list(pool.map(lambda path: opencv_sift.root_sift(opencv_sift.read_grey(path, 1024), float(contrast)), paths))
    data = np.concatenate(bags).astype(np.float32)
    # A random start, as k-means++ on all the rows would take longer than the iterations.
    model = KMeans(64, init="random", n_init=1, max_iter=int(iterations), tol=0, random_state=1).fit(data)
    signatures = numpy_encode.vlad(data, [len(bag) for bag in bags], model.labels_, model.cluster_centers_)
    print(mean_average_precision(signatures, [path.name for path in paths]))


if __name__ == "__main__":
    main(*sys.argv[1:])
