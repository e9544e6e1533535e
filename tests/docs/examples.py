"""The programs of docs/examples print what other means find. Arguments: the two that are C."""
import re
import sys

import numpy as np

from scratch import CALIBRATION, DATA, PROGRAMS, ROOT, ScratchTest, main

CLIP = DATA / "coffee.webm"
PEOPLE = "/usr/share/doc/opencv-doc/examples/data/vtest.avi"


def example(name):
    return sys.executable, "-B", ROOT / "docs" / "examples" / f"{name}.py"


TO_NUMPY = example("to_numpy")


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

    def read_photo(self):
        self.launch(f"filesrc location={DATA / 'camera.png'} ! decodebin ! videoconvert "
                    "! video/x-raw,format=GRAY8 ! filesink location=photo.gray")
        return np.fromfile(self.folder / "photo.gray", np.uint8).reshape(512, 512)

    def write_video(self, frames):
        height, width = frames[0].shape
        (self.folder / "video.y4m").write_bytes(
            f"YUV4MPEG2 W{width} H{height} F30:1 Ip A1:1 C420\n".encode()
            + b"".join(b"FRAME\n" + f.tobytes() + b"\x80" * (f.size // 2) for f in frames))
        return "video.y4m"

    def write_calibration(self, focal_length, width, height):
        (self.folder / "camera.yaml").write_text(CALIBRATION.format(
            width, height, focal_length, (width - 1) / 2, (height - 1) / 2))
        return "camera.yaml"

    def test_own_points(self):
        photo = self.read_photo()
        video = self.write_video([photo[100 + i:, 150 + 2 * i:][:200, :200] for i in range(4)])
        rows = np.loadtxt(self.run_program(*example("own_points"), video).splitlines()[1:],
                          delimiter=",")
        frame, place = rows[:, :2].T
        self.assertGreaterEqual(np.sum(frame == 3), 12)
        np.testing.assert_allclose(rows[:, 2], (place % 4 + 1) * 40 - 2 * frame, atol=0.1)
        np.testing.assert_allclose(rows[:, 3], (place // 4 + 1) * 40 - frame, atol=0.1)

    def test_gyroscope(self):
        """A long lens pans by 150 pixels in one frame, which is too far to follow unaided."""
        photo = self.read_photo()
        video = self.write_video([photo[80:320, :320], photo[80:320, 150:470]])
        calibration = self.write_calibration(3000, 320, 240)
        followed = []
        for rate in 0, 150 / 3000 * 30:
            (self.folder / "gyro.csv").write_text(
                "".join(f"{(i + 1) / 300 - 1e-6},0,{rate},0\n" for i in range(10)))
            printed = self.run_program(*example("gyroscope"), video, calibration, "gyro.csv")
            followed.append(int(printed.split()[-2]))
        self.assertLess(followed[0], 5)
        self.assertGreater(followed[1], 30)

    def test_nearest_obstacle(self):
        """A board at a disparity of 23 before a wall at 6. The rig's f x baseline is 27.6."""
        photo = self.read_photo()
        views = []
        for side in 0, 1:
            frame = photo[300:500, 150 + 6 * side:][:, :320].copy()
            frame[70:130, 180 - 23 * side:][:, :50] = photo[140:200, 270:320]
            views.append((self.folder / self.write_video([frame])).rename(self.folder / str(side)))
        printed = self.run_program(*example("nearest_obstacle"), *views,
                                   DATA / "calibration" / "kitti.txt")
        known, ahead, right = map(float, re.findall(r"-?\d[\d.]*", printed))
        self.assertGreater(known, 70)
        self.assertAlmostEqual(ahead, 27.6 / 23, delta=0.03)
        self.assertTrue(0.1 < right < 0.4, printed)

    def test_tags(self):
        """The tag 0 of tag36h11 is 0.4 m wide, 1 m ahead, 0.25 m to the left and 0.1 m down."""
        rows = "110101", "011101", "011000", "101000", "010110", "000100"
        tag = np.pad([[int(bit) for bit in row] for row in rows], 1).repeat(10, 0).repeat(10, 1)
        frame = np.uint8(16 + 200 * np.pad(tag, ((100, 60), (70, 170)), constant_values=1))
        printed = self.run_program(*example("tags"), self.write_video([frame]),
                                   self.write_calibration(200, 320, 240), "0.4")
        self.assertEqual(printed, "frame 0: the camera is 1.00 m in front of tag 0, "
                                  "0.25 m to its right and 0.10 m above it\n")

    def test_two_stage(self):
        """The places of two people's feet are model-labelled."""
        printed = self.run_program(*example("two_stage"), PEOPLE, "1")
        feet = sorted(re.findall(r"\((\d+), (\d+)\)", printed))
        np.testing.assert_allclose(np.array(feet, int), [(268, 306), (662, 320)], atol=12)

    def test_letterbox(self):
        frame = np.full((240, 640), 16, np.uint8)
        frame[60:100, 200:460] = 235
        self.assertEqual(self.run_program(*example("letterbox"), self.write_video([frame])),
                         "left 200, top 60, right 460, bottom 100\n")

    def test_frame_without_corners(self):
        photo = self.make_black_photo()
        self.assertEqual(self.run_program(PROGRAMS["keypoints"], photo), "0 corners\n")
        self.assertEqual(self.run_program(*TO_NUMPY, photo),
                         "mean RGB 0.000 0.000 0.000; 0 corners\n")

    def test_missing_file(self):
        for program in (PROGRAMS["keypoints"],), TO_NUMPY:
            self.assertIn("not found", self.run_program(*program, "missing.mp4", status=1))


main()
