"""in_memory.py Nearest|Scan|SIFT|VLAD THREADS FILE…: the work of a benchmark of pipelines/api. It prints the seconds.

Reading and decoding the data, and converting it to float32, are not timed.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tables
from timing import warm_seconds


def nearest(_, data, words):
    import faiss

    data, words = tables.floats(data), tables.floats(words)
    return lambda: faiss.knn(data, words, 1)


def scan(_, data, queries):
    import faiss

    data, queries = tables.floats(data), tables.floats(queries)
    return lambda: faiss.knn(queries, data, 10)


def sift(threads, folder):
    import opencv_sift

    opencv_sift.prepare_opencv()
    pictures = [opencv_sift.read_grey(path, 1024) for path in sorted(Path(folder).glob("*.jpg"))]
    return lambda: list(ThreadPoolExecutor(threads).map(lambda grey: opencv_sift.root_sift(grey, 0.01), pictures))


def vlad(_, bags, words):
    import numpy_encode

    words = tables.floats(words)
    model, chunks = numpy_encode.quantizer(words), [tables.bags(chunk) for chunk in tables.read(bags)["vectors"].chunks]
    return lambda: [numpy_encode.vlad(data, sizes, model.predict(data), words) for data, sizes in chunks]


def main(name, threads, *files):
    work = {"Nearest": nearest, "Scan": scan, "SIFT": sift, "VLAD": vlad}[name](int(threads), *files)
    print(warm_seconds(work)[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
