#!/usr/bin/env python3
"""Gets each frame as a network's input tensor, and its corners, into NumPy.

usage: to_numpy.py FILE
"""
import sys

import numpy as np

from frames import open_pipeline, read_frames, read_keypoints

# The corners pass through clconvert, which moves them to the tensor's coordinates.
ELEMENTS = """clharris ! clconvert normalize=true
    ! other/tensors,types=float32,layout=planar,channels=3,width=224,height=224"""


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for buffer in read_frames(open_pipeline(sys.argv[1], ELEMENTS)):
        tensor = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.float32)
        red, green, blue = tensor.reshape(3, 224, 224).mean(axis=(1, 2))
        corners = read_keypoints(buffer)
        strongest = "".join(f", the strongest at ({p['x']:.2f}, {p['y']:.2f})" for p in corners[:1])
        print(f"mean RGB {red:.3f} {green:.3f} {blue:.3f}; {len(corners)} corners{strongest}")


if __name__ == "__main__":
    main()
