"""Counts the correct matches of `extract` and of OpenCV, between photos and other views that are made of them."""

from typing import NamedTuple

import cv2
import numpy as np

import opencv_sift
import tables
from timing import run

RATIO = 0.8  # of the distances to the nearest descriptor and to the second nearest
TOLERANCE = 3  # in pixels of the shrunk picture
# Where a view puts the photo's corners, in shares of its sides: turned and farther, aslant, and nearer.
CORNERS = [(0, 0), (1, 0), (1, 1), (0, 1)]
VIEWS = [
    [(0.25, -0.05), (1.0, 0.3), (0.75, 1.05), (0.0, 0.7)],
    [(0.1, 0.0), (0.85, 0.15), (0.85, 0.85), (0.1, 1.0)],
    [(-0.25, -0.15), (1.15, -0.25), (1.25, 1.15), (-0.15, 1.25)],
]


class Features(NamedTuple):
    places: np.ndarray  # in pixels of the original
    descriptors: np.ndarray


class Scene:
    """A photo, and its views as JPEG files of the same size, each with its homography."""

    def __init__(self, photo, folder):
        pixels = cv2.imread(str(photo))
        size = pixels.shape[1::-1]
        self.photo, self.longer_side, self.views = photo, max(size), {}
        self.table = folder / "features.arrow"
        for i, corners in enumerate(VIEWS):
            view = folder / f"{photo.name}-view-{i}.jpg"
            self.views[view] = cv2.getPerspectiveTransform(np.float32(CORNERS) * np.float32(size), np.float32(corners) * np.float32(size))
            cv2.imwrite(str(view), cv2.warpPerspective(pixels, self.views[view], size))

    def ours(self, path, max_side, contrast):
        run("extract", "-q", "--keypoints", "--max-side", max_side, "--contrast", contrast, path, "-o", self.table)
        keypoints = tables.read(self.table)["keypoints"].combine_chunks().flatten()
        return Features(np.column_stack([keypoints.field("x"), keypoints.field("y")]), tables.vectors(self.table))

    def opencv(self, path, max_side, contrast):
        grey = opencv_sift.read_grey(path, max_side)
        keypoints, descriptors = opencv_sift.features(grey, contrast)
        places = np.float32([keypoint.pt for keypoint in keypoints])
        return Features((places + 0.5) * self.longer_side / max(grey.shape) - 0.5, descriptors)

    def correct_matches(self, describe, max_side, contrast):
        """`describe` is Scene.ours or Scene.opencv."""
        zoom = max(1, self.longer_side / max_side)
        first = describe(self, self.photo, max_side, contrast)
        return sum(
            count_correct(first, describe(self, view, max_side, contrast), homography, TOLERANCE * zoom) for view, homography in self.views.items()
        )


def count_correct(first, second, homography, tolerance):
    if len(first.places) == 0 or len(second.places) < 2:
        return 0
    expected = cv2.perspectiveTransform(first.places[None], homography)[0]
    pairs = cv2.BFMatcher().knnMatch(np.float32(first.descriptors), np.float32(second.descriptors), k=2)
    distinct = [best for best, rival in pairs if best.distance < RATIO * rival.distance]
    return sum(np.linalg.norm(expected[match.queryIdx] - second.places[match.trainIdx]) <= tolerance for match in distinct)


def remark(scenes, max_side, contrast):
    ours, theirs = (sum(scene.correct_matches(side, max_side, contrast) for scene in scenes) for side in (Scene.ours, Scene.opencv))
    return f"; correct matches: ours {ours:,}, OpenCV {theirs:,}"
