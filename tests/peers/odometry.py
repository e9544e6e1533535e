"""clodometry with a depth camera, through the manual's example, against solvePnPRansac."""
import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import ROOT, Array, cv2, read_photo

import numpy as np

WIDTH, HEIGHT, FRAMES = 320, 240, 40
CAMERA = np.array([[300, 0, 159.5], [0, 300, 119.5], [0, 0, 1]])
# From a pixel of the photo to its place on a slanting wall, in metres.
WALL = np.array([[0.006, 0, -1.6], [0, 0.006, -1.5], [0.002, 0, 1.5]])


def get_place(frame: int) -> Array:
    return np.array([0.004, -0.002, 0.015]) * frame


def render(photo: Array, frame: int) -> tuple[Array, Array]:
    """The picture and its depths in millimetres, from a camera that walks, turns and rolls."""
    turn = cv2.Rodrigues(np.array([0.001, -0.002, 0.01]) * frame)[0]
    view = CAMERA @ turn.T @ (WALL - np.outer(get_place(frame), [0, 0, 1]))
    pixels = np.dstack([*np.mgrid[:HEIGHT, :WIDTH][::-1], np.ones((HEIGHT, WIDTH))])
    depths = 1000 / (pixels @ np.linalg.inv(view)[2])
    return cv2.warpPerspective(photo, view, (WIDTH, HEIGHT)), depths.round().astype("<u2")


def follow_with_example(views: list[tuple[Array, Array]]) -> Array:
    calibration = {"image_width": WIDTH, "image_height": HEIGHT,
                   "camera_matrix": {"rows": 3, "cols": 3, "data": CAMERA.ravel().tolist()},
                   "distortion_coefficients": {"rows": 1, "cols": 4, "data": [0, 0, 0, 0]}}
    chroma = bytes([128]) * (WIDTH * HEIGHT // 2)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "camera.json").write_text(json.dumps(calibration))
        Path(folder, "depths").write_bytes(b"".join(depths.tobytes() for _, depths in views))
        Path(folder, "in.y4m").write_bytes(
            f"YUV4MPEG2 C420 W{WIDTH} H{HEIGHT} Ip F30:1 A1:1\n".encode()
            + b"".join(b"FRAME\n" + picture.tobytes() + chroma for picture, _ in views))
        printed = subprocess.check_output(
            [sys.executable, "-B", ROOT / "docs" / "examples" / "depth_camera.py", "in.y4m",
             "depths", "camera.json"], cwd=folder, text=True)
    return np.array(re.findall(r"(\S+) right, (\S+) down, (\S+) ahead", printed), float)


def follow_with_opencv(views: list[tuple[Array, Array]]) -> Array:
    poses = [np.eye(4)]
    for (before, depths), (after, _) in zip(views, views[1:]):
        starts = cv2.goodFeaturesToTrack(before, 1000, 0.01, 10).reshape(-1, 2)
        ends, found, _ = cv2.calcOpticalFlowPyrLK(before, after, starts, None)
        columns, rows = starts.astype(int).T
        rays = np.c_[starts, np.ones(len(starts))] @ np.linalg.inv(CAMERA).T
        places, kept = rays * depths[rows, columns, None] / 1000, found.ravel() > 0
        _, turn, shift, _ = cv2.solvePnPRansac(places[kept], ends[kept].astype(float), CAMERA, None,
                                               reprojectionError=1)
        step = np.r_[np.c_[cv2.Rodrigues(turn)[0], shift], [[0, 0, 0, 1]]]
        poses.append(poses[-1] @ np.linalg.inv(step))
    return np.array(poses)[:, :3, 3]


class Odometry(unittest.TestCase):
    def test_drifts_less_than_opencv(self) -> None:
        photo = cv2.GaussianBlur(read_photo("camera.png"), (0, 0), 0.8)
        views = [render(photo, frame) for frame in range(FRAMES)]
        truth = np.array([get_place(frame) for frame in range(FRAMES)])
        ours, theirs = (np.linalg.norm(follow(views) - truth, axis=1).max()
                        for follow in (follow_with_example, follow_with_opencv))

        print(f"Off by at most {ours:.4f} m, and OpenCV by {theirs:.4f} m")
        self.assertLess(ours, min(theirs, 0.01))


if __name__ == "__main__":
    unittest.main()
