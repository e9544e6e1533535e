#!/usr/bin/env python3
"""Helps cltrack through fast turns with the readings of a gyroscope.

usage: gyroscope.py VIDEO CALIBRATION READINGS.csv

Each row of the readings is: seconds, and the camera's rate of turn about its x, y and z axes in
radians a second. x points right, y down and z ahead. The seconds are on the frames' own clock.
"""
import sys
from typing import Any

import numpy as np

from frames import Gst, open_pipeline, read_frames, read_keypoints

# cltrack needs the camera to turn a rotation into pixels.
ELEMENTS = "clundistort name=camera remap=false ! clharris method=min-eigen ! cltrack name=tracker"


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    video, calibration, readings = sys.argv[1:]
    pipeline = open_pipeline(video, ELEMENTS)
    pipeline.get_by_name("camera").set_property("calibration", calibration)
    tracker = pipeline.get_by_name("tracker")

    rows = np.loadtxt(readings, delimiter=",", ndmin=2)
    times = (rows[:, 0] * Gst.SECOND).astype(np.int64)
    turns = rows[:, 1:] * np.diff(rows[:, :1], axis=0, prepend=0)
    sent = 0

    # A live application would emit each reading as it arrives, from any thread.
    def send_readings(pad: Any, info: Any) -> Any:
        nonlocal sent
        due = int(np.searchsorted(times, info.get_buffer().pts, "right"))
        for time, turn in zip(times[sent:due].tolist(), turns[sent:due].tolist()):
            tracker.emit("predict-rotation", time, *turn)
        sent = due
        return Gst.PadProbeReturn.OK

    tracker.get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, send_readings)
    for frame, buffer in enumerate(read_frames(pipeline)):
        print(f"frame {frame}: {np.count_nonzero(read_keypoints(buffer)['age'])} followed")


if __name__ == "__main__":
    main()
