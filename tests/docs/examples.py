"""The programs of docs/examples print what other means find. Arguments: the two that are C."""
import re
import sys

import numpy as np

from scratch import DATA, PROGRAMS, ROOT, ScratchTest, main

CLIP = DATA / "coffee.webm"
TO_NUMPY = (sys.executable, ROOT / "docs" / "examples" / "to_numpy.py")


class Examples(ScratchTest):
    def find_corners(self, path):
        self.launch(f"uridecodebin uri={path.as_uri()} ! clharris ! clkeypointenc "
                    "! filesink location=corners.jsonl")
        return [frame["keypoints"] for frame in self.read_frames("corners.jsonl")]

    def make_black_photo(self):
        self.launch("videotestsrc pattern=black num-buffers=1 ! video/x-raw,format=RGB ! pngenc "
                    "! filesink location=black.png")
        return "black.png"

    def test_keypoints(self):
        expected = [f"{len(points)} corners, the strongest at ({points[0]['x']}, {points[0]['y']})"
                    for points in self.find_corners(CLIP)]
        self.assertEqual(len(expected), 120)
        self.assertEqual(self.run_program(PROGRAMS["keypoints"], CLIP).splitlines(), expected)

    def test_own_kernel(self):
        self.launch("videotestsrc pattern=ball num-buffers=5 "
                    "! video/x-raw,format=I420,width=320,height=240 ! filesink location=ball.yuv")
        luma = np.fromfile(self.folder / "ball.yuv", np.uint8).reshape(5, -1)[:, :320 * 240]
        counts = ((luma - 16.0) * 255 / 219 > 127.5).sum(axis=1)
        self.assertGreater(counts.min(), 0)
        self.assertEqual(self.run_program(PROGRAMS["own_kernel"]).splitlines(),
                         [f"{count} bright pixels" for count in counts] + ["0 bytes downloaded"])

    def test_to_numpy(self):
        photo = DATA / "coffee.png"
        self.launch(f"uridecodebin uri={photo.as_uri()} ! filesink location=photo.rgb")
        mean = np.fromfile(self.folder / "photo.rgb", np.uint8).reshape(400 * 600, 3).mean(axis=0)
        [points] = self.find_corners(photo)

        printed = [float(n) for n in re.findall(r"[\d.]+", self.run_program(*TO_NUMPY, photo))]
        np.testing.assert_allclose(printed, [
            *mean / 255, len(points), (points[0]["x"] + 0.5) * 224 / 600 - 0.5,
            (points[0]["y"] + 0.5) * 224 / 400 - 0.5], atol=0.006)

    def test_frame_without_corners(self):
        photo = self.make_black_photo()
        self.assertEqual(self.run_program(PROGRAMS["keypoints"], photo), "0 corners\n")
        self.assertEqual(self.run_program(*TO_NUMPY, photo),
                         "mean RGB 0.000 0.000 0.000; 0 corners\n")

    def test_missing_file(self):
        for program in (PROGRAMS["keypoints"],), TO_NUMPY:
            self.assertIn("not found", self.run_program(*program, "missing.mp4", status=1))


main()
