#!/usr/bin/env python3
"""Finds people in two stages, and prints where each one stands.

usage: two_stage.py FILE [FRAMES]

OpenCV's people detector searches the whole frame coarsely, and attaches its boxes. clcrop cuts them
into batches. A fine search in each crop then confirms the person, whose place is mapped back to the
frame. Two neural networks would be joined in the same way.
"""
import sys
from itertools import islice
from typing import Any

import cv2  # type: ignore
import gi  # type: ignore
import numpy as np

from frames import Gst, GstCl, open_pipeline, read_frames

gi.require_version("GstVideo", "1.0")
from gi.repository import GstVideo  # type: ignore # noqa: E402

# The margin leaves the detector's window of 64x128 room to move in a crop.
BATCH_SIZE, WIDTH, HEIGHT = 4, 80, 160
CROPS = f"""appsrc name=source format=time ! clcrop batch-size={BATCH_SIZE} margin=0.25
    channel-order=bgr ! other/tensors,types=uint8,dimensions=3:{WIDTH}:{HEIGHT}:{BATCH_SIZE}
    ! appsink name=sink sync=false"""

detector = cv2.HOGDescriptor()
detector.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())


def read_pixels(buffer: Any, *shape: int) -> Any:
    return np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.uint8).reshape(shape)


def attach_boxes(frame: Any, height: int) -> tuple[Any, int]:
    """Returns a frame that shares the pixels, since the one from appsink is read-only."""
    boxes, _ = detector.detectMultiScale(read_pixels(frame, height, -1, 4)[:, :, :3], scale=1.1)
    frame = frame.copy_region(Gst.BufferCopyFlags.MEMORY | Gst.BufferCopyFlags.TIMESTAMPS, 0,
                              frame.get_size())
    for number, box in enumerate(boxes):
        GstVideo.buffer_add_video_region_of_interest_meta(frame, "person", *box).id = number
    return frame, len(boxes)


def report(number: int, batch: Any) -> None:
    crops = read_pixels(batch, BATCH_SIZE, HEIGHT, WIDTH, 3)
    for slot in range(GstCl.buffer_count_crops(batch)):
        places, scores = detector.detect(crops[slot], winStride=(2, 2))
        if len(places) > 0:
            left, top = places[np.argmax(scores)]
            _, region, transform = GstCl.buffer_get_crop_slot(batch, slot)
            x, y = transform.to_source(left + 32, top + 112)
            print(f"frame {number}, box {region}: feet at ({x:.0f}, {y:.0f})")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    video = open_pipeline(sys.argv[1], "clconvert ! video/x-raw,format=BGRx")
    cropper = Gst.parse_launch(CROPS)
    source, batches = cropper.get_by_name("source"), read_frames(cropper)
    cropper.set_state(Gst.State.PLAYING)

    limit = int(sys.argv[2]) if len(sys.argv) == 3 else None
    for number, frame in enumerate(islice(read_frames(video), limit)):
        caps = video.get_by_name("sink").get_static_pad("sink").get_current_caps()
        frame, count = attach_boxes(frame, caps.get_structure(0).get_value("height"))
        source.set_property("caps", caps)
        source.emit("push-buffer", frame)
        for _ in range(0, count, BATCH_SIZE):
            report(number, next(batches))
    cropper.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
