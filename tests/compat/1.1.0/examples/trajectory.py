#!/usr/bin/env python3
"""Plots the path of a moving camera, as seen from above.

usage: trajectory.py VIDEO CALIBRATION OUTPUT.svg

One camera cannot tell how far it has moved, so each step counts as 1. A robot would take the
length from its wheels, or from the depth that clstereo gives.
"""
import sys
from pathlib import Path
from typing import Any, Iterator

import numpy as np
from numpy.typing import NDArray

from frames import GstCl, open_pipeline, read_frames

ELEMENTS = """clundistort name=camera remap=false ! clequalize ! clharris method=min-eigen
    ! cltrack reject=epipolar ! clmotion model=essential"""


def follow_camera(pipeline: Any) -> Iterator[NDArray[Any]]:
    """The camera's position for each frame, in the first frame's axes: x right, y down, z ahead."""
    pose = np.eye(4)
    for buffer in read_frames(pipeline):
        _, motion = GstCl.buffer_get_motion(buffer)
        if motion.found:
            step = np.eye(4)
            step[:3, :3] = np.reshape(motion.rotation, (3, 3))
            step[:3, 3] = motion.translation
            pose = pose @ np.linalg.inv(step)
        yield pose[:3, 3]


def plot(positions: NDArray[Any]) -> str:
    points = positions[:, [0, 2]] * (1, -1)
    side = np.ptp(points, axis=0).max() * 1.1 + 1
    left, top = (points.min(axis=0) + points.max(axis=0) - side) / 2
    line = " ".join(f"{x:.2f},{y:.2f}" for x, y in points)
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="600" height="600" '
            f'viewBox="{left:.2f} {top:.2f} {side:.2f} {side:.2f}" style="background: white">'
            f'<polyline points="{line}" fill="none" stroke="navy" stroke-width="{side / 300:.3f}"/>'
            f'<circle r="{side / 100:.3f}" fill="green"/></svg>\n')


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    video, calibration, output = sys.argv[1:]
    pipeline = open_pipeline(video, ELEMENTS)
    pipeline.get_by_name("camera").set_property("calibration", calibration)

    positions = np.array(list(follow_camera(pipeline)))
    Path(output).write_text(plot(positions))
    right, down, ahead = positions[-1]
    print(f"The camera ends {right:.1f} steps to the right, {down:.1f} down and {ahead:.1f} ahead.")


if __name__ == "__main__":
    main()
