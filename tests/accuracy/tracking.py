"""Tracks across one bad frame. Both trackers start from the same corners of three photos, which
then move by a known step. A track is right within one pixel."""
import cv2
import numpy as np

from harness import (OPENCV_SAMPLES, Figure, format_tally, read_gray, run_to_json, tally, to_array,
                     track_with_opencv)

PHOTOS = ["aero1.jpg", "building.jpg", "messi5.jpg"]
STEP = (3, 2)


def compare(datasets):
    noise = np.random.default_rng(1).normal
    faults = {
        "clean": lambda old, new: (old, new),
        "a frame with motion blur": lambda old, new: (old, cv2.blur(new, (9, 1))),
        "a frame out of focus": lambda old, new: (old, cv2.GaussianBlur(new, (0, 0), 2)),
        "dim and noisy": lambda *pair: [f / 10 + noise(5, 3, f.shape) for f in pair],
        "exposure halved": lambda old, new: (old, new / 2),
    }
    photos = [read_gray(OPENCV_SAMPLES / name) for name in PHOTOS]
    dx, dy = STEP

    for name, spoil in faults.items():
        ours, theirs = np.zeros((2, 2), int)
        for photo in photos:
            pair = [np.uint8(np.clip(np.rint(frame), 0, 255))
                    for frame in spoil(photo[dy:, dx:], photo[:-dy, :-dx])]
            first, second = run_to_json("{pair} ! clharris max-corners=300 ! cltrack", pair=pair)
            steps = to_array([point for point in second["keypoints"] if point["age"]], "dx", "dy")
            ours += tally(np.hypot(*(steps - STEP).T), 1)

            starts = to_array(first["keypoints"], "x", "y")
            ends, passed = track_with_opencv(*pair, starts)
            theirs += tally(np.hypot(*(ends - starts - STEP)[passed].T), 1)
        yield Figure(f"Tracks: {name}", format_tally(ours), f"OpenCV: {format_tally(theirs)}")
