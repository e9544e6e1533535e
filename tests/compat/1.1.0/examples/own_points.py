#!/usr/bin/env python3
"""Follows points that come from Python, as those of a learned detector would.

usage: own_points.py FILE

A grid stands in for the detector. Each point has a column of our own, its place in the grid, which
cltrack carries along the track.
"""
import itertools
import sys
from typing import Any, Iterator

import numpy as np

from frames import KEYPOINT, Gst, GstCl, open_pipeline, read_frames, read_keypoints

SIDE = 4


def attach_points(pad: Any, info: Any, frame_numbers: Iterator[int]) -> Any:
    caps = pad.get_current_caps().get_structure(0)
    width, height = caps.get_value("width"), caps.get_value("height")

    # Only the first frame gets points. cltrack needs the meta on every frame, even if it is empty.
    places = np.arange(SIDE * SIDE if next(frame_numbers) == 0 else 0, dtype="<u2")
    points = np.zeros(len(places), KEYPOINT)
    points["x"] = (places % SIDE + 1) * width // (SIDE + 1)
    points["y"] = (places // SIDE + 1) * height // (SIDE + 1)

    keypoints = GstCl.KeypointSet.new(points.tobytes(), width, height)
    keypoints.add_column("place", places.tobytes())
    GstCl.probe_set_keypoint_set(info, keypoints)
    return Gst.PadProbeReturn.OK


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    pipeline = open_pipeline(sys.argv[1], "cltrack name=tracker")
    pad = pipeline.get_by_name("tracker").get_static_pad("sink")
    pad.add_probe(Gst.PadProbeType.BUFFER, attach_points, itertools.count())

    print("frame,place,x,y")
    for frame, buffer in enumerate(read_frames(pipeline)):
        column = GstCl.buffer_get_keypoint_set(buffer).get_column("place")
        for place, track in zip(np.frombuffer(column.get_data(), "<u2"), read_keypoints(buffer)):
            print(f"{frame},{place},{track['x']:.2f},{track['y']:.2f}")


if __name__ == "__main__":
    main()
