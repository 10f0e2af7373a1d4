"""The data that the benchmark runs on, each piece made when first needed."""

import gzip
import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pyarrow as pa

import tables
from timing import run

MILLION = 1_000_000
# Where Debian's package dataset-fashion-mnist puts them.
FASHION = Path("/usr/share/datasets/fashion-mnist")


def figures(*words):
    return json.loads(run("evaluate", *words, "-q", "--format", "jsonl"))


class Inputs:
    def __init__(self, scratch, photos):
        self.scratch, self.photos = scratch, photos or scratch / "scenes"
        if not photos:
            run("dataset", "synth", "scenes", "--groups", 200, "-o", self.photos)

    def photo_paths(self):
        return sorted(self.photos.rglob("*.jpg"))

    @staticmethod
    def linked(folder, paths):
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            (folder / path.name).symlink_to(path.resolve())
        return folder

    @cache
    def few_photos(self):
        return self.linked(self.scratch / "four-photos", self.photo_paths()[:4])

    @cache
    def bags(self):
        run("extract", "-q", self.photos, "-o", self.scratch / "bags.arrow")
        return self.scratch / "bags.arrow"

    @cache
    def descriptor_rows(self, count):
        """Real descriptors in photo order. More come from flipped and stretched photos, never from repeats."""
        parts, folder, extra = [tables.vectors(self.bags())], self.scratch / "stretched", self.scratch / "extra.arrow"
        folder.mkdir(exist_ok=True)
        while sum(map(len, parts)) < count:
            n = len(parts)
            for i, path in enumerate(self.photo_paths()):
                grey = cv2.flip(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), n % 3 - 1)
                cv2.imwrite(str(folder / f"{i}.pgm"), cv2.resize(grey, None, fx=1 + 0.05 * n, fy=1 + 0.02 * n, interpolation=cv2.INTER_CUBIC))
            run("extract", "-q", folder, "-o", extra)
            parts.append(tables.vectors(extra))
        return np.concatenate(parts)[:count]

    def saved(self, name, rows, **columns):
        tables.write_vectors(self.scratch / name, rows, **columns)
        return self.scratch / name

    def spread(self, name, rows, nodes):
        """Each node gets a run of the rows."""
        return self.saved(name, rows, node=(np.arange(len(rows)) * nodes // len(rows)).astype(np.uint32))

    @cache
    def descriptors(self, count, nodes=1):
        return self.spread(f"descriptors-{count}-{nodes}.arrow", self.descriptor_rows(count), nodes)

    @cache
    def scanned(self, count, queries):
        rows = self.descriptor_rows(count + queries)
        return self.saved(f"scanned-{count}.arrow", rows[:count]), self.saved(f"queries-{count}.arrow", rows[count:])

    @cache
    def codebook(self, k):
        run("gossiptrain", "kmeans", "-q", "-k", k, "--iterations", 5, self.bags(), "-o", self.scratch / f"codebook-{k}.arrow")
        return self.scratch / f"codebook-{k}.arrow"

    @cache
    def signatures(self, count):
        """The VLAD signatures, at K = 64, of runs of 400 descriptors."""
        vectors = pa.FixedSizeListArray.from_arrays(self.descriptor_rows(400 * count).ravel(), 128)
        bags, signatures = self.scratch / "runs.arrow", self.scratch / f"signatures-{count}.arrow"
        tables.write(bags, vectors=pa.ListArray.from_arrays(np.arange(count + 1) * 400, vectors))
        run("encode", "vlad", "-q", "--model", self.codebook(64), bags, "-o", signatures)
        return signatures

    @cache
    def fashion(self, nodes=1):
        """The 70,000 pictures of Fashion-MNIST, as vectors of 784 bytes, or None if they are not installed."""
        if not FASHION.is_dir():
            print("        Fashion-MNIST is skipped: install the package dataset-fashion-mnist")
            return None
        parts = [gzip.decompress((FASHION / f"{part}-images-idx3-ubyte.gz").read_bytes()) for part in ("train", "t10k")]
        rows = np.concatenate([np.frombuffer(part, np.uint8, offset=16).reshape(-1, 784) for part in parts])
        return self.spread(f"fashion-{nodes}.arrow", rows, nodes)

    @cache
    def census(self, extension):
        run("dataset", "synth", "census", "-q", "-o", self.scratch / f"census.{extension}")
        return self.scratch / f"census.{extension}"

    @cache
    def clusters(self, count, dim, seed, as_bytes=False):
        """Overlapping clusters whose variance falls off along the axes, as that of embeddings does."""
        rng = np.random.default_rng(seed)
        centres = rng.standard_normal((1000, dim), np.float32)
        rows = centres[rng.integers(len(centres), size=count)] + rng.standard_normal((count, dim), np.float32)
        rows /= np.sqrt(np.arange(1, dim + 1, dtype=np.float32))
        return self.saved(f"clusters-{seed}.arrow", np.clip(128 + 30 * rows, 0, 255).astype(np.uint8) if as_bytes else rows)

    def start(self, data, k):
        """k distinct vectors of the data."""
        distinct = np.unique(np.random.default_rng(1).choice(tables.vectors(data), 2 * k, replace=False), axis=0)
        return self.saved("start.arrow", np.random.default_rng(2).permutation(distinct)[:k])
