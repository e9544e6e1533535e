#!/usr/bin/env python3
"""Maps a box that was found on a letterboxed tensor back to the source frame.

usage: letterbox.py FILE

The box around all bright pixels stands in for a network's detection.
"""
import sys

import numpy as np

from frames import GstCl, open_pipeline, read_frames

SIDE = 320
ELEMENTS = f"""clconvert video-direction=auto add-borders=true normalize=true
    ! other/tensors,types=float32,layout=planar,channels=3,width={SIDE},height={SIDE}"""


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for buffer in read_frames(open_pipeline(sys.argv[1], ELEMENTS)):
        tensor = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.float32)
        rows, columns = np.nonzero(tensor.reshape(3, SIDE, SIDE).mean(axis=0) > 0.5)
        if len(rows) == 0:
            print("nothing")
            continue

        # The corners may change places, if clconvert has turned the picture upright.
        _, transform = GstCl.buffer_get_transform(buffer)
        corners = [transform.to_source(columns.min(), rows.min()),
                   transform.to_source(columns.max() + 1, rows.max() + 1)]
        (left, top), (right, bottom) = np.sort(corners, axis=0)
        print(f"left {left:.0f}, top {top:.0f}, right {right:.0f}, bottom {bottom:.0f}")


if __name__ == "__main__":
    main()
