#!/usr/bin/env python3
"""Prints where the camera is, as seen from each AprilTag in view.

usage: tags.py VIDEO CALIBRATION SIZE

SIZE is the side of a tag's black square, in metres.
"""
import sys

import numpy as np

from frames import GstCl, open_pipeline, read_frames

# Above this, the tag may as well be tilted the other way.
MAX_AMBIGUITY = 0.2


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    video, calibration, size = sys.argv[1:]
    pipeline = open_pipeline(video, "clundistort name=camera remap=false ! cltag name=finder")
    pipeline.get_by_name("camera").set_property("calibration", calibration)
    pipeline.get_by_name("finder").set_property("size", float(size))

    for frame, buffer in enumerate(read_frames(pipeline)):
        for tag in GstCl.buffer_get_tags(buffer):
            if not tag.has_pose or tag.ambiguity > MAX_AMBIGUITY:
                continue
            right, down, behind = -np.reshape(tag.rotation, (3, 3)).T @ tag.translation
            print(f"frame {frame}: the camera is {-behind:.2f} m in front of tag {tag.id}, "
                  f"{right:.2f} m to its right and {-down:.2f} m above it")


if __name__ == "__main__":
    main()
