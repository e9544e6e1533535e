"""The example's answers for a video that OpenCV warps by known motions."""
import csv
import importlib.util
import subprocess
import sys
import tempfile
import unittest

from support import MESON_SKIP, ROOT, cv2, make_motion, read_photo, warp

# dx, dy, degrees, zoom
MOTIONS = [(6.5, -3.25, 0, 1), (-11, 4, 0.8, 1), (2, 9.5, -0.5, 1.01)]


def run_example(source: str) -> "subprocess.CompletedProcess[str]":
    example = ROOT / "docs" / "examples" / "camera_motion.py"
    return subprocess.run([sys.executable, example, source], capture_output=True, text=True)


class CameraMotion(unittest.TestCase):
    def test_known_motion(self) -> None:
        frames = [read_photo("coffee.png")]
        for motion in MOTIONS:
            frames.append(warp(frames[-1], make_motion(frames[-1], *motion)))
        # Something that moves by itself must not count, and a cut has no motion.
        camera = read_photo("camera.png")
        for number, frame in enumerate(frames):
            frame[40:160, 40 + 5 * number:160 + 5 * number] = camera[100:220, 200:320]
        frames.append(cv2.resize(camera, frames[0].shape[::-1]))

        with tempfile.NamedTemporaryFile(suffix=".y4m") as video:
            video.write(b"YUV4MPEG2 W600 H400 F25:1 Ip A1:1 C420\n")
            for frame in frames:
                video.write(b"FRAME\n" + frame.tobytes() + b"\x80" * (frame.size // 2))
            video.flush()
            result = run_example(video.name)

        self.assertEqual((result.returncode, result.stderr), (0, ""))
        rows = list(csv.DictReader(result.stdout.splitlines()))
        self.assertEqual([row["frame"] for row in rows], ["1", "2", "3"])
        for row, (dx, dy, degrees, zoom) in zip(rows, MOTIONS):
            self.assertAlmostEqual(float(row["dx"]), dx, delta=0.05)
            self.assertAlmostEqual(float(row["dy"]), dy, delta=0.05)
            self.assertAlmostEqual(float(row["degrees"]), degrees, delta=0.02)
            self.assertAlmostEqual(float(row["zoom"]), zoom, delta=0.0005)

    def test_missing_file(self) -> None:
        result = run_example(str(ROOT / "no such file"))
        self.assertEqual(result.returncode, 1)
        self.assertNotIn("Traceback", result.stderr)


if __name__ == "__main__":
    if not importlib.util.find_spec("gi"):
        print("Skipped: the example needs PyGObject. On Debian, install python3-gi.")
        sys.exit(MESON_SKIP)
    unittest.main()
