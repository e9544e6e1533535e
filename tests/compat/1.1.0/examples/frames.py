"""What the Python examples share: running a pipeline on a file, and keypoints as NumPy arrays.

The examples need PyGObject, NumPy and the typelib GstCl-1.0.
"""
import sys
from typing import Any, Iterator

import gi  # type: ignore
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
gi.require_version("GstCl", "1.0")
from gi.repository import Gst, GstCl  # type: ignore # noqa: E402

__all__ = ["KEYPOINT", "Gst", "GstCl", "open_pipeline", "read_frames", "read_keypoints"]

KEYPOINT = np.dtype([("x", "<f4"), ("y", "<f4"), ("strength", "<f4"), ("level", "<u4"),
                     ("id", "<u8"), ("dx", "<f4"), ("dy", "<f4"), ("age", "<u4"),
                     ("reserved", "<u4")])


def open_pipeline(source: str, elements: str) -> Any:
    """A pipeline from the file or URI, through the elements, to read_frames()."""
    Gst.init(None)
    pipeline = Gst.parse_launch(
        f"uridecodebin name=source ! {elements} ! appsink name=sink sync=false max-buffers=4")
    uri = source if Gst.uri_is_valid(source) else Gst.filename_to_uri(source)
    pipeline.get_by_name("source").set_property("uri", uri)
    return pipeline


def read_frames(pipeline: Any) -> Iterator[Any]:
    """Plays the pipeline and gives its buffers. An error ends the program with its message."""
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            # The wait is limited, because an error stops the frames but does not end the stream.
            sample = sink.emit("try-pull-sample", Gst.SECOND // 10)
            if failure := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                sys.exit(failure.parse_error()[0].message)
            if sample:
                yield sample.get_buffer()
            elif sink.get_property("eos"):
                return
    finally:
        pipeline.set_state(Gst.State.NULL)


def read_keypoints(buffer: Any) -> NDArray[Any]:
    return np.frombuffer(GstCl.buffer_get_keypoint_set(buffer).get_records().get_data(), KEYPOINT)
