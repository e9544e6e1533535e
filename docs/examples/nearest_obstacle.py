#!/usr/bin/env python3
"""Reads a stereo camera's point clouds as NumPy arrays, and finds the nearest obstacle ahead.

usage: nearest_obstacle.py LEFT RIGHT CALIBRATION

The calibration has both cameras, and its lengths are in metres.
"""
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from frames import Gst, read_frames

PIPELINE = """
    uridecodebin name=left ! clundistort name=left_lens camera=0 rectify=true ! stereo.sink
    uridecodebin name=right ! clundistort name=right_lens camera=1 rectify=true ! stereo.right
    cldisparity name=stereo output=points ! other/tensors,layout=interleaved
    ! appsink name=sink sync=false max-buffers=4"""

# The corridor that must be free, around the left camera's axis. The ground lies below it.
HALF_WIDTH, HALF_HEIGHT = 1.0, 1.0
# A few stray points are no obstacle.
LEAST_POINTS = 50


def find_nearest(points: NDArray[Any]) -> NDArray[Any] | None:
    """The points have x to the right, y down and z ahead. NaN fails each comparison."""
    x, y, _ = points.T
    ahead = points[(abs(x) < HALF_WIDTH) & (abs(y) < HALF_HEIGHT)]
    if len(ahead) <= LEAST_POINTS:
        return None
    nearest: NDArray[Any] = ahead[np.argpartition(ahead[:, 2], LEAST_POINTS)[LEAST_POINTS]]
    return nearest


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    Gst.init(None)
    pipeline = Gst.parse_launch(PIPELINE)
    for name, path in zip(("left", "right"), sys.argv[1:]):
        uri = path if Gst.uri_is_valid(path) else Gst.filename_to_uri(path)
        pipeline.get_by_name(name).set_property("uri", uri)
        pipeline.get_by_name(f"{name}_lens").set_property("calibration", sys.argv[3])

    for buffer in read_frames(pipeline):
        points = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.float32).reshape(-1, 3)
        nearest = find_nearest(points)
        # Unknown is not free: a covered lens sees no obstacle either.
        print(f"{np.isfinite(points[:, 2]).mean():.0%} known;",
              "no obstacle seen" if nearest is None
              else f"obstacle {nearest[2]:.2f} m ahead, {nearest[0]:.2f} m to the right")


if __name__ == "__main__":
    main()
