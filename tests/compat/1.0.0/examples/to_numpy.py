#!/usr/bin/env python3
"""Gets each frame as a network's input tensor, and its corners, into NumPy.

usage: to_numpy.py FILE

It needs PyGObject and NumPy, and no binding of gst-cl's own.
"""
import sys
from typing import Any, Iterator

import gi  # type: ignore
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # type: ignore # noqa: E402

# The corners pass through clconvert, which moves them to the tensor's coordinates.
PIPELINE = """uridecodebin name=source ! clharris ! clconvert scale=0.00392157
    ! other/tensors,types=float32,layout=planar,channels=3,width=224,height=224
    ! appsink name=sink sync=false max-buffers=4"""

KEYPOINT_FIELDS = {
    "names": ["x", "y", "strength", "level", "id", "dx", "dy", "age"],
    "formats": ["<f4", "<f4", "<f4", "<u4", "<u8", "<f4", "<f4", "<u4"],
    "offsets": [0, 4, 8, 12, 16, 24, 28, 32],
}


def get_keypoints(buffer: Gst.Buffer) -> NDArray[Any]:
    fields = buffer.get_custom_meta("GstClKeypointMeta").get_structure()
    record: Any = {**KEYPOINT_FIELDS, "itemsize": fields.get_value("stride")}
    return np.frombuffer(fields.get_value("points").get_data(), np.dtype(record),
                         fields.get_value("count"))


def get_tensor(buffer: Gst.Buffer) -> NDArray[np.float32]:
    data = buffer.extract_dup(0, buffer.get_size())
    return np.frombuffer(data, np.float32).reshape(3, 224, 224)


def read_frames(path: str) -> Iterator[Gst.Buffer]:
    pipeline = Gst.parse_launch(PIPELINE)
    pipeline.get_by_name("source").set_property("uri", Gst.filename_to_uri(path))
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            # With a time limit, since an error ends the frames but not the stream.
            sample = sink.emit("try-pull-sample", Gst.SECOND)
            if failure := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                sys.exit(failure.parse_error()[0].message)
            if sample:
                yield sample.get_buffer()
            elif sink.get_property("eos"):
                return
    finally:
        pipeline.set_state(Gst.State.NULL)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Gst.init(None)
    for buffer in read_frames(sys.argv[1]):
        tensor, corners = get_tensor(buffer), get_keypoints(buffer)
        red, green, blue = tensor.mean(axis=(1, 2))
        strongest = "".join(f", the strongest at ({p['x']:.2f}, {p['y']:.2f})" for p in corners[:1])
        print(f"mean RGB {red:.3f} {green:.3f} {blue:.3f}; {len(corners)} corners{strongest}")


if __name__ == "__main__":
    main()
