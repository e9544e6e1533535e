"""clequalize against createCLAHE and equalizeHist, and as the way in for deep gray cameras."""
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import PHOTOS, Array, cv2, find_keypoints, read_photo, run

import numpy as np


def equalize(picture: Array, properties: str) -> Array:
    result = run([picture], f"clequalize {properties}")
    return np.frombuffer(result, np.uint8).reshape(picture.shape)


def count_deep_corners(picture: Array, elements: str) -> int:
    height, width = picture.shape
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(picture.astype("<u2").tobytes())
        pipeline = (f"filesrc location=in ! rawvideoparse format=gray16-le width={width} "
                    f"height={height} ! {elements} ! clkeypointenc ! filesink location=out")
        subprocess.run(["gst-launch-1.0", "-q", *pipeline.split()], cwd=folder, check=True)
        return len(json.loads(Path(folder, "out").read_text())["keypoints"])


class Equalize(unittest.TestCase):
    def assert_close(self, ours: Array, theirs: Array) -> None:
        differences = np.abs(ours.astype(int) - theirs)
        self.assertLessEqual(differences.max(), 1)
        self.assertLess(differences.mean(), 0.02)

    def test_clahe(self) -> None:
        camera, coffee = map(read_photo, PHOTOS)
        # OpenCV pads both sides if either does not divide evenly.
        for picture, limit, tiles in [(camera, 3, (8, 8)), (coffee, 3, (8, 8)),
                                      (camera[:509], 2, (8, 8)), (coffee // 4, 40, (7, 3)),
                                      (camera, 0, (1, 1)), (camera[200:213, 200:220], 3, (8, 8))]:
            with self.subTest(shape=picture.shape, limit=limit, tiles=tiles):
                ours = equalize(picture, f"clip-limit={limit} tiles=<{tiles[0]},{tiles[1]}>")
                self.assert_close(ours, cv2.createCLAHE(limit, tiles).apply(picture.copy()))

    def test_global(self) -> None:
        camera, coffee = map(read_photo, PHOTOS)
        for picture in [camera, coffee // 5 + 30, np.full_like(camera, 90)]:
            self.assert_close(equalize(picture, "method=global"), cv2.equalizeHist(picture))

    def test_rgb_keeps_its_chroma(self) -> None:
        photo = read_photo("coffee.png", cv2.IMREAD_COLOR)[..., ::-1] // 2 + 60
        ours = equalize(photo, "")
        unclipped = ((ours > 0) & (ours < 255)).all(axis=2)
        before, after = (cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb) for rgb in (photo, ours))
        before[..., 0] = cv2.createCLAHE(3).apply(before[..., 0].copy())

        self.assertGreater(unclipped.mean(), 0.8)
        self.assertLess(np.abs(after.astype(int) - before)[unclipped].mean(), 0.1)

    def test_deep_cameras_get_their_corners(self) -> None:
        for name in PHOTOS:
            photo = read_photo(name)
            plain = len(find_keypoints([photo], "clharris")[0])
            deep = photo.astype(np.uint16)
            for camera, picture in [("12-bit", deep * 16), ("10-bit", deep * 4),
                                    ("thermal", deep + 7700)]:
                for method in ["stretch", "clahe"]:
                    with self.subTest(name=name, camera=camera, method=method):
                        detector = f"clequalize method={method} ! clharris"
                        count = count_deep_corners(picture, detector)
                        self.assertGreaterEqual(count, 0.9 * plain)


if __name__ == "__main__":
    unittest.main()
