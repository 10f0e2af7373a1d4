"""The works that lead from photos to signatures."""

import itertools
import math

import numpy as np

import matches
import tables
from bench_training import ITERATIONS
from timing import CORES, Process, python, run

MANY_PHOTOS = 40  # enough that Python's start hardly counts


def copies(bench, folder):
    paths = list(folder.iterdir())
    count = math.ceil(MANY_PHOTOS / len(paths))
    many = bench.args.scratch / f"{folder.name} × {count}"
    many.mkdir()
    for i, path in itertools.product(range(count), paths):
        (many / f"{i}-{path.name}").symlink_to(path.resolve())
    return many


def compare_extract(bench, folder, side, scenes=None):
    for contrast in 0.01, 0.04:
        settings = "--max-side", side, "--contrast", contrast
        bench.compare(
            f"extract {folder.name}, at most {side} px, contrast {contrast}",
            Process("extract", "-q", *settings, folder, "-o", bench.ours),
            {"OpenCV": Process(*python("opencv_sift.py", folder, bench.theirs, *settings, "--threads", CORES))},
            lambda: matches.remark(scenes, side, contrast) if scenes else "",
        )


def extract(bench):
    for folder in bench.inputs.few_photos(), bench.inputs.photos:
        compare_extract(bench, folder, 1024)


def large(bench):
    if folder := bench.args.large:
        compare_extract(bench, folder, 1024)
        compare_extract(bench, copies(bench, folder), 1024)


def camera(bench):
    if folder := bench.args.camera:
        scenes = [matches.Scene(photo, bench.args.scratch) for photo in sorted(folder.iterdir())]
        many = copies(bench, folder)
        for side in 512, 1024:
            compare_extract(bench, folder, side, scenes)
            compare_extract(bench, many, side)


def encode(bench, work, kind, model, data, scripts):
    """Compare `encode KIND` with the peers' scripts, and check their vectors against ours."""
    out = {peer: bench.args.scratch / f"{script}.arrow" for peer, script in scripts.items()}

    def agreement():
        if not out:
            return ""
        ours = tables.vectors(bench.ours)
        return f"; median cosine with ours {min(np.median((ours * tables.vectors(path)).sum(1)) for path in out.values()):.5f}"

    peers = {peer: Process(*python(script, kind[0], model, data, out[peer])) for peer, script in scripts.items()}
    bench.compare(work, Process("encode", *kind, "-q", "--model", model, data, "-o", bench.ours), peers, agreement)


NUMPY, VLFEAT = {"scikit-learn with NumPy": "numpy_encode.py"}, {"VLFeat": "vlfeat_encode.py"}


def vlad(bench):
    for k in 64, 256:
        encode(bench, f"encode vlad, K = {k}", ["vlad"], bench.inputs.codebook(k), bench.inputs.bags(), NUMPY | VLFEAT)


def encoders(bench):
    inputs, learnt = bench.inputs, bench.args.scratch / "encoder.arrow"
    encode(bench, "encode bow, K = 1024", ["bow"], inputs.codebook(1024), inputs.bags(), NUMPY)
    for kind, k, scripts in ("fisher", 64, VLFEAT), ("vlat", 64, {}), ("asmk", 1024, {}):
        learn = Process("gossiptrain", "encoder", "-q", "--for", kind, "--model", inputs.codebook(k), inputs.bags(), "-o", learnt)
        bench.compare(f"gossiptrain encoder --for {kind}, K = {k}", learn, {})
        encode(bench, f"encode {kind}, K = {k}", [kind], learnt, inputs.bags(), scripts)

    signatures = inputs.signatures(10_000)
    run("gossiptrain", "pca", "-q", signatures, "-o", learnt)
    encode(bench, "encode project, 10,000 signatures", ["project", "--floats"], learnt, signatures, {"NumPy": "numpy_encode.py"})


def chain(bench):
    steps = f"""extract -q "$1" > "$2"; gossiptrain kmeans -q -k 64 --tolerance 0 --iterations {ITERATIONS} "$2" |
        encode vlad -q --model - "$2" | evaluate map --labels holidays"""
    ours = Process("bash", "-e", "-o", "pipefail", "-c", steps, "chain", bench.inputs.photos, bench.ours)
    peer = Process(*python("python_chain.py", bench.inputs.photos, 0.01, ITERATIONS, CORES))
    remark = lambda: f"; mAP {float(ours.printed.split()[1]):.3f} against {float(peer.printed):.3f}"
    bench.compare("photos to mAP", ours, {"OpenCV with scikit-learn": peer}, remark)


WORKS = extract, large, camera, vlad, encoders, chain
