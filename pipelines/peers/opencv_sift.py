#!/usr/bin/env python3
"""Do the work of `extract` with OpenCV, as fast as OpenCV can, for timing.

Each photo under FOLDER is decoded to upright grey, at a reduced size where that is enough, then averaged
down and described by RootSIFT bytes. OUT is an Arrow file with zstd buffers and the columns `id` and `vectors`.
"""

import argparse
import ctypes
import math
import platform
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pyarrow as pa

DIM = 128
SCHEMA = pa.schema([("id", pa.utf8()), ("vectors", pa.list_(pa.list_(pa.uint8(), DIM)))])
BATCH_BYTES = 8 << 20
SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".pbm", ".pgm", ".ppm"}
JPEG_FRAMES = {0xC0, 0xC1, 0xC2}
REDUCED = {8: cv2.IMREAD_REDUCED_GRAYSCALE_8, 4: cv2.IMREAD_REDUCED_GRAYSCALE_4, 2: cv2.IMREAD_REDUCED_GRAYSCALE_2}


def prepare_opencv():
    cv2.setNumThreads(0)  # a photo to a thread beats OpenCV's threads within a photo
    # Stop glibc from handing each photo's pyramid back to the kernel, only to fault it in again.
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mmap_max = -1, -2, -4
        arena_max = -8  # the arenas of other threads are unmapped whatever the thresholds say
        for setting, value in (trim_threshold, 2**31 - 1), (top_pad, 64 << 20), (mmap_max, 0), (arena_max, 1):
            ctypes.CDLL(None).mallopt(setting, value)


def jpeg_size(data):
    """The height and width in a JPEG file's frame header, or None. OpenCV cannot read a header alone."""
    at = 2
    while data[:2] == b"\xff\xd8" and at + 9 <= len(data) and data[at] == 0xFF:
        marker, length, _, height, width = struct.unpack_from(">BHBHH", data, at + 1)
        if marker in JPEG_FRAMES:
            return height, width
        at += 2 + length
    return None


def reading_mode(data, max_side):
    """The greatest reduction in decoding that leaves at least max_side pixels."""
    longer = max(jpeg_size(data) or [0])
    return next((mode for factor, mode in REDUCED.items() if 0 < max_side <= math.ceil(longer / factor)), cv2.IMREAD_GRAYSCALE)


def read_grey(path, max_side):
    data = Path(path).read_bytes()
    grey = cv2.imdecode(np.frombuffer(data, np.uint8), reading_mode(data, max_side))
    if grey is None:
        raise SystemExit(f"{path}: OpenCV cannot read it")
    if 0 < max_side < max(grey.shape):
        size = [max(1, round(side * max_side / max(grey.shape))) for side in grey.shape[::-1]]
        return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    return grey


def features(grey, contrast):
    """The keypoints, and their RootSIFT bytes."""
    keypoints, histograms = cv2.SIFT_create(contrastThreshold=contrast).detectAndCompute(grey, None)
    if histograms is None:
        return keypoints, np.empty((0, DIM), np.uint8)
    histograms /= np.maximum(histograms.sum(axis=1, keepdims=True), 1)
    return keypoints, cv2.convertScaleAbs(cv2.sqrt(histograms), alpha=512)


def root_sift(grey, contrast):
    return features(grey, contrast)[1]


def record_batch(ids, bags):
    offsets = pa.array(np.cumsum([0] + [len(bag) for bag in bags]), pa.int32())
    vectors = pa.FixedSizeListArray.from_arrays(np.concatenate(bags).ravel(), DIM)
    return pa.record_batch([pa.array(ids), pa.ListArray.from_arrays(offsets, vectors)], schema=SCHEMA)


def record_batches(rows):
    ids, bags, size = [], [], 0
    for name, bag in rows:
        ids.append(name)
        bags.append(bag)
        size += bag.nbytes
        if size >= BATCH_BYTES:
            yield record_batch(ids, bags)
            ids, bags, size = [], [], 0
    if ids:
        yield record_batch(ids, bags)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out")
    parser.add_argument("--max-side", type=int, default=1024, help="0: no limit")
    parser.add_argument("--contrast", type=float, default=0.04)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()

    prepare_opencv()
    paths = sorted(path for path in args.folder.rglob("*") if path.suffix.lower() in SUFFIXES)

    def describe(path):
        return path.relative_to(args.folder).as_posix(), root_sift(read_grey(path, args.max_side), args.contrast)

    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with ThreadPoolExecutor(args.threads) as pool, pa.ipc.new_file(args.out, SCHEMA, options=options) as writer:
        for batch in record_batches(pool.map(describe, paths)):
            writer.write_batch(batch)


if __name__ == "__main__":
    main()
