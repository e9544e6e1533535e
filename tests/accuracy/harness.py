"""What the comparisons share: running our elements on gray frames, and OpenCV's usual tracker."""
import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

OPENCV_SAMPLES = Path("/usr/share/doc/opencv-doc/examples/data")


class Figure(NamedTuple):
    what: str
    ours: str
    peer: str


def read_gray(path):
    picture = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if picture is None:
        raise FileNotFoundError(path)
    return picture


def find_all(folder, pattern):
    if not (paths := sorted(folder.glob(pattern))):
        raise FileNotFoundError(folder / pattern)
    return paths


def run(pipeline, **inputs):
    """What comes out of the pipeline, in which each {name} stands for a source of those frames."""
    with tempfile.TemporaryDirectory() as folder:
        sources = {}
        for name, frames in inputs.items():
            height, width = frames[0].shape
            np.asarray(frames).tofile(Path(folder, name))
            sources[name] = (f"filesrc location={name} ! rawvideoparse format=gray8 width={width} "
                             f"height={height} plane-strides=<{width}> framerate=30/1")
        words = f"{pipeline.format(**sources)} ! filesink location=result".split()
        subprocess.run(["gst-launch-1.0", "-q", *words], cwd=folder, check=True)
        return Path(folder, "result").read_bytes()


def run_to_json(pipeline, **inputs):
    return [json.loads(line) for line in run(f"{pipeline} ! clkeypointenc", **inputs).splitlines()]


def to_array(points, *keys):
    """The values of those points that have them all."""
    rows = [[point[key] for key in keys] for point in points]
    return np.float32([row for row in rows if None not in row]).reshape(-1, len(keys))


def find_corners(picture, count, distance):
    return cv2.goodFeaturesToTrack(picture, count, 0.01, distance).reshape(-1, 2)


def track_with_opencv(old, new, points):
    """Lucas-Kanade with a backward check. Gives the new positions, and which ones passed."""
    ends, went, _ = cv2.calcOpticalFlowPyrLK(old, new, points, None)
    starts, came_back, _ = cv2.calcOpticalFlowPyrLK(new, old, ends, None)
    return ends, (went & came_back).ravel().astype(bool) & (np.hypot(*(starts - points).T) <= 1)


def tally(errors, tolerance):
    """How many are right, and how many wrong."""
    return np.array([np.sum(errors < tolerance), np.sum(errors >= tolerance)])


def format_tally(counts):
    return f"{counts[0]:,} right, {counts[1]:,} wrong"
