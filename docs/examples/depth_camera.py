#!/usr/bin/env python3
"""Prints where a depth camera is, in metres from where it began.

usage: depth_camera.py VIDEO DEPTHS CALIBRATION

DEPTHS holds a 16-bit number for each pixel of each frame: its depth in millimetres, or 0.
"""
import sys
from typing import Any, BinaryIO

import numpy as np

from frames import Gst, GstCl, open_pipeline, read_frames, read_keypoints

ELEMENTS = "clundistort name=camera remap=false ! cltrack anchor=true ! clodometry name=odometry"


def attach_depths(pad: Any, info: Any, depths: BinaryIO) -> Any:
    caps = pad.get_current_caps().get_structure(0)
    width, height = caps.get_value("width"), caps.get_value("height")
    millimetres = np.frombuffer(depths.read(2 * width * height), "<u2").reshape(height, width)

    tracks = read_keypoints(info.get_buffer())
    rows, columns = tracks["y"].round().astype(int), tracks["x"].round().astype(int)
    keypoints = GstCl.buffer_get_keypoint_set(info.get_buffer())
    keypoints.add_column("depth", millimetres[rows, columns] / 1000)
    GstCl.probe_set_keypoint_set(info, keypoints)
    return Gst.PadProbeReturn.OK


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    video, depths, calibration = sys.argv[1:]
    pipeline = open_pipeline(video, ELEMENTS)
    pipeline.get_by_name("camera").set_property("calibration", calibration)
    pad = pipeline.get_by_name("odometry").get_static_pad("sink")

    with open(depths, "rb") as file:
        pad.add_probe(Gst.PadProbeType.BUFFER, attach_depths, file)
        for frame, buffer in enumerate(read_frames(pipeline)):
            _, pose = GstCl.buffer_get_pose(buffer)
            right, down, ahead = pose.translation
            place = f"{right:.4f} right, {down:.4f} down, {ahead:.4f} ahead"
            print(f"frame {frame}: {place if pose.tracking else 'lost'}")


if __name__ == "__main__":
    main()
