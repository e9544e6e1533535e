#!/usr/bin/env python3
"""Prints how the picture shifts, turns and zooms from each frame of a video to the next.

usage: camera_motion.py FILE|URI

The output is CSV. The shift is that of the picture's middle, in pixels, and the turn is clockwise.
A frame with too few tracks, such as the first or the one after a cut, has no row.
"""
import sys

import numpy as np

from frames import GstCl, open_pipeline, read_frames

ELEMENTS = "clharris method=min-eigen ! cltrack ! clmotion model=similarity"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)

    print("frame,dx,dy,degrees,zoom,tracks")
    for frame, buffer in enumerate(read_frames(open_pipeline(sys.argv[1], ELEMENTS))):
        _, motion = GstCl.buffer_get_motion(buffer)
        if not motion.found:
            continue
        matrix = np.reshape(motion.matrix, (3, 3))
        width, height = GstCl.buffer_get_keypoint_set(buffer).get_picture_size()
        middle = np.array([(width - 1) / 2, (height - 1) / 2, 1])
        dx, dy, _ = matrix @ middle - middle
        turn = complex(matrix[0, 0], matrix[1, 0])
        print(f"{frame},{dx:.3f},{dy:.3f},{np.angle(turn, deg=True):.4f},{abs(turn):.5f},"
              f"{motion.inliers}")


if __name__ == "__main__":
    main()
