"""Each subcommand does its job."""
import csv
import os
from pathlib import Path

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


main()
