"""Stereo matches on Middlebury pairs, against their true disparities. A match is right within 1.5
pixels. The peer is OpenCV's tracker with a backward check and a row check, as odometry systems use
it, on the same corners."""
import numpy as np

from harness import (OPENCV_SAMPLES, Figure, find_all, format_tally, read_gray, run_to_json, tally,
                     to_array, track_with_opencv)

TOLERANCE = 1.5


def judge(lefts, rights, disparities):
    columns, rows = np.rint(lefts).astype(int).T
    truth = disparities[rows, columns]
    across, down = (lefts - rights).T
    return tally(np.hypot(across - truth, down)[truth > 0], TOLERANCE)


def compare(datasets):
    scenes = [([OPENCV_SAMPLES / f"aloe{name}" for name in ("L.jpg", "R.jpg", "GT.png")], 1)]
    scenes += [([path.with_name("im2.png"), path.with_name("im6.png"), path], 4)
               for path in find_all(datasets / "middlebury", "*/disp2.png")]
    ours, theirs = np.zeros((2, 2), int)

    for paths, scale in scenes:
        left, right, truth = map(read_gray, paths)
        [line] = run_to_json("{right} ! s.right {left} ! clharris method=min-eigen max-corners=500 "
                             "! s.sink clstereo name=s max-disparity=256",
                             left=[left], right=[right])
        pairs = to_array(line["keypoints"], "x", "y", "match_x", "match_y")
        ours += judge(*np.hsplit(pairs, 2), truth / scale)

        starts = to_array(line["keypoints"], "x", "y")
        ends, passed = track_with_opencv(left, right, starts)
        passed &= np.abs(ends[:, 1] - starts[:, 1]) < TOLERANCE
        theirs += judge(starts[passed], ends[passed], truth / scale)
    yield Figure("Stereo matches", format_tally(ours), f"OpenCV: {format_tally(theirs)}")
