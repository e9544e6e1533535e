"""Each subcommand does its job."""
import csv
import os
import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from support import DATA, H264, HEIGHT, WIDTH, CommandTest, calibration, main


def measure_shake(frames):
    return np.abs(np.diff(frames, axis=0)).mean()


class Jobs(CommandTest):
    def cut_clip(self, name, corners):
        """Windows of a photo, with these top left corners."""
        photo = self.decode(DATA / "camera.png", (512, 512), "gray")[0]
        self.save(name, [photo[y:y + HEIGHT, x:x + WIDTH] for x, y in corners], f"{H264} -crf 10")

    def test_devices(self):
        env = {**os.environ, "POCL_DEVICES": "pthread pthread", "GST_CL_DEVICE": "1"}
        self.assertRegex(self.gst_cl("devices", env=env), r"^0: .*(?<!default\))\n1: .*\(default\)")
        env = {**os.environ, "OCL_ICD_VENDORS": os.getcwd()}
        self.gst_cl("devices", env=env, status=1, says="No OpenCL driver")

    def test_stabilize(self):
        self.cut_clip("shaky.mp4", np.random.default_rng(1).integers(-3, 4, (40, 2)) + (180, 100))
        self.gst_cl("stabilize", "--compare", "shaky.mp4", "both.mp4")
        before, after = np.split(self.decode("both.mp4", (HEIGHT, 2 * WIDTH), "gray"), 2, axis=2)
        self.assert_looks_like(before, self.decode("shaky.mp4", (HEIGHT, WIDTH), "gray"))
        self.assertLess(measure_shake(after), measure_shake(before) / 4)
        self.gst_cl("stabilize", DATA / "camera.png", "out.mp4", status=1, says="needs a video")

    def test_stabilize_enlarges_no_more_than_it_must(self):
        self.cut_clip("still.mp4", [(180, 100)] * 10)
        still = self.decode("still.mp4", (HEIGHT, WIDTH), "gray")
        self.gst_cl("stabilize", "still.mp4", "same.mp4")
        self.assert_looks_like(self.decode("same.mp4", (HEIGHT, WIDTH), "gray"), still)

        self.gst_cl("stabilize", "--zoom", "2", "still.mp4", "near.mp4")
        near = self.decode("near.mp4", (HEIGHT // 2, 2, WIDTH // 2, 2), "gray").mean(axis=(2, 4))
        self.assert_looks_like(near, still[:, 30:90, 40:120], levels=4)

    def test_undistort(self):
        """A spot 60 pixels from the axis appears where the lens's formula puts it."""
        Path("camera.json").write_text(calibration(WIDTH, HEIGHT, k1=-0.5))
        y, x = np.mgrid[:HEIGHT, :WIDTH]
        seen = 80 + 60 * (1 - 0.5 * (60 / WIDTH) ** 2)
        self.save("in.mp4", [250 * np.exp(-((x - seen) ** 2 + (y - 60) ** 2) / 8)], H264)
        self.copy("in.mp4", "out.mp4")
        [frame] = self.decode("out.mp4", (HEIGHT, WIDTH), "gray")
        self.assertEqual(np.unravel_index(frame.argmax(), frame.shape), (60, 140))

    def test_track(self):
        self.cut_clip("in.mp4", [(180 + 2 * i, 100) for i in range(6)])
        first, *_, last = self.read_lines("track", "in.mp4")
        starts = {point["id"]: point["x"] for point in first["keypoints"]}
        steps = [point["x"] - starts[point["id"]] for point in last["keypoints"]
                 if point["id"] in starts]
        self.assertGreater(len(steps), 20)
        self.assertAlmostEqual(np.median(steps), -10, delta=0.1)

        self.gst_cl("track", "--max-tracks", "7", "in.mp4", "out.csv")
        rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
        self.assertEqual(sum(row["frame"] == "0" for row in rows), 7)

        self.gst_cl("track", "in.mp4", "out.webm")
        drawn = self.decode("out.webm", (HEIGHT, WIDTH, 3))
        self.assertEqual(len(drawn), 6)
        self.assertGreater((np.ptp(drawn[-1], axis=2) > 80).sum(), 200)

    def test_find(self):
        """The picture has eight times the size at which it is shown."""
        self.ffmpeg(f"-i {DATA / 'camera.png'} -vf crop=256:256:128:40,scale=2048:2048 large.png")
        [frame] = self.read_lines("find", "large.png", DATA / "camera.png")
        middle = np.reshape(frame["motion"]["matrix"], (3, 3)) @ (1023.5, 1023.5, 1)
        np.testing.assert_allclose(middle[:2] / middle[2], (255.5, 167.5), atol=1.5)

        self.gst_cl("find", "large.png", DATA / "camera.png", "out.png")
        self.assertIn([0, 255, 0], self.decode("out.png", (512, 512, 3))[0, 168, 122:134].tolist())
        self.gst_cl("find", DATA / "coffee.webm", "large.png", "-", status=1, says="comes first")

    def test_find_in_low_contrast(self):
        photo = self.decode(DATA / "camera.png", (512, 512), "gray")
        self.save("picture.png", photo[:, 40:296, 128:384])
        Path("in").mkdir()
        self.save("in/%d.png", [100 + 0.12 * photo[0], np.full((512, 512), 90)])
        faint, blank = self.read_lines("find", "picture.png", "in")
        np.testing.assert_allclose(faint["motion"]["matrix"][2:6:3], (128, 40), atol=1.5)
        self.assertIsNone(blank["motion"])

    def test_flow(self):
        self.cut_clip("in.mp4", [(180, 100), (183, 99), (183, 99)])
        self.gst_cl("flow", "in.mp4", "flow/%d.flo")
        self.assertEqual(sorted(os.listdir("flow")), ["0.flo", "1.flo"])
        for name, expected in ("flow/0.flo", (-3, 1)), ("flow/1.flo", (0, 0)):
            data = Path(name).read_bytes()
            self.assertEqual(struct.unpack_from("<fii", data), (202021.25, WIDTH, HEIGHT))
            motion = np.frombuffer(data, "<f4", offset=12).reshape(HEIGHT, WIDTH, 2)
            np.testing.assert_allclose(np.median(motion, axis=(0, 1)), expected, atol=0.1)

        self.gst_cl("flow", "--range", "3", "in.mp4", "out.mp4")
        saturation = np.median(np.ptp(self.decode("out.mp4", (HEIGHT, WIDTH, 3)), axis=3), (1, 2))
        np.testing.assert_array_equal(saturation > 100, [False, True, False])

    def test_tags(self):
        """The tag 0 of tag36h11 has a side of 64 pixels, in the middle of the picture."""
        rows = "110101", "011101", "011000", "101000", "010110", "000100"
        tag = np.pad([[int(bit) for bit in row] for row in rows], 1).repeat(8, 0).repeat(8, 1)
        self.save("in.png", [255 * np.pad(tag, ((28, 28), (48, 48)), constant_values=1)])
        [frame] = self.read_lines("tags", "--calibration", "camera.json", "--size", "0.4", "in.png")
        [found] = frame["tags"]
        self.assertEqual(found["id"], 0)
        np.testing.assert_allclose(found["translation"], (0, 0, 1), atol=0.02)

        self.assertEqual(self.read_lines("tags", "--family", "tag25h9", "in.png")[0]["tags"], [])
        self.gst_cl("tags", "in.png", "out.csv")
        self.assertEqual(len(Path("out.csv").read_text().splitlines()), 2)
        self.gst_cl("tags", "in.png", "out.png")
        self.assertGreater((np.ptp(self.decode("out.png", (HEIGHT, WIDTH, 3)), axis=3) > 0).sum(),
                           4 * 64)
        self.gst_cl("tags", "--size", "1", "in.png", "-", status=2, says="needs --calibration")


class Stereo(CommandTest):
    """A rig with a baseline of 0.1 m moves to the right, 2 m from a wall and 0.025 m a frame."""

    def setUp(self):
        super().setUp()
        Path("calib.txt").write_text("".join(
            f"P{i}: 160 0 80 {-16 * i} 0 160 60 0 0 0 1 0\n" for i in range(2)))
        wall = np.random.default_rng(1).integers(0, 256, (HEIGHT // 4, WIDTH // 2, 3))
        wall = wall.repeat(4, 0).repeat(4, 1)
        self.left, self.right = ([wall[:, x + shift:x + shift + WIDTH] for x in range(0, 10, 2)]
                                 for shift in (0, 8))
        for name, frames in ("left", self.left), ("right", self.right):
            Path(name).mkdir()
            self.save(f"{name}/%d.png", frames)

    def run_on_rig(self, command, *arguments, **options):
        return self.gst_cl(command, "--calibration", "calib.txt", *arguments, **options)

    def test_depth_in_millimetres(self):
        self.run_on_rig("depth", "left/1.png", "right/1.png", "depth.png")
        [depth] = self.decode("depth.png", (HEIGHT, WIDTH), "gray16le", "<u2")
        self.assertGreater((np.abs(depth - 2000) < 60).mean(), 0.8)

        self.save("both.png", [np.hstack([self.left[0], self.right[0]])])
        self.run_on_rig("depth", "--side-by-side", "both.png", "same.png")
        self.assertEqual(Path("same.png").read_bytes(), Path("depth.png").read_bytes())

    def test_depth_says_when_it_finds_none(self):
        self.run_on_rig("depth", "right/1.png", "left/1.png", "a.ply", status=1, says="exchanged")
        Path("calib.txt").write_text(Path("calib.txt").read_text().replace("-16", "-16000"))
        self.run_on_rig("depth", "left/1.png", "right/1.png", "b.png", status=1, says="in metres")

    def test_each_point_has_its_pixels_colour(self):
        self.run_on_rig("depth", "left", "right", "cloud.ply")
        header, body = Path("cloud-000003.ply").read_bytes().split(b"end_header\n", 1)
        cloud = np.frombuffer(body, [("position", "<f4", 3), ("color", "u1", 3)])
        self.assertIn(f"element vertex {len(cloud)}\n".encode(), header)
        x, y, z = cloud["position"].T
        self.assertAlmostEqual(np.median(z), 2, delta=0.02)
        pixels = np.rint([160 * y / z + 60, 160 * x / z + 80]).astype(int)
        np.testing.assert_array_equal(cloud["color"], self.left[3][tuple(pixels)])

    def test_depth_as_a_video(self):
        self.save("both.mkv", np.concatenate([self.left, self.right], axis=2), "-c:v png")
        self.run_on_rig("depth", "--side-by-side", "both.mkv", "out.mp4")
        frames = self.decode("out.mp4", (HEIGHT, WIDTH, 3))
        self.assertEqual((np.median(np.ptp(frames, axis=3), (1, 2)) > 50).tolist(), [True] * 5)

    def test_odometry(self):
        Path("times.txt").write_text("5\n5.1\n5.2\n5.3\n5.45\n")
        text = self.run_on_rig("odometry", "--times", "times.txt", "left", "right", "-")
        expected = [(time, 0.025 * i, 0, 0, 0, 0, 0, 1)
                    for i, time in enumerate(np.loadtxt("times.txt"))]
        np.testing.assert_allclose(np.loadtxt(text.splitlines()), expected, atol=0.003)

        self.run_on_rig("odometry", "left", "right", "path.svg")
        line = ElementTree.parse("path.svg").find("{*}polyline").get("points")
        x, y = np.loadtxt(line.split(), delimiter=",").T
        np.testing.assert_allclose(np.diff(x), 600 / 1.1 / 4, atol=15)
        self.assertLess(np.ptp(y), 15)

    def test_odometry_tells_of_videos_that_may_be_out_of_step(self):
        self.save("left.mkv", self.left, "-c:v png")
        self.save("right.mkv", self.right[1:], "-c:v png")
        self.run_on_rig("odometry", "left.mkv", "right.mkv", "-", says="the same moment")

    def test_views_that_do_not_belong_together(self):
        self.save("right/%d.png", np.zeros((5, HEIGHT, WIDTH, 3)))
        self.run_on_rig("odometry", "left", "right", "out.txt", status=1, says="not be followed")
        self.assertFalse(Path("out.txt").exists())
        os.remove("right/2.png")
        self.run_on_rig("depth", "left", "right", "out.mp4", status=1, says="cannot be paired")


main()
