"""Runs gst-cl as a user would. FFmpeg makes the inputs and reads the results.

Each test program takes the path of gst-cl, and then the names of the tests to run.
"""
import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
COMMAND = Path(sys.argv[1]).resolve()
TIMEOUT = 240

WIDTH, HEIGHT = 160, 120
PATTERN = f"-f lavfi -i testsrc2=s={WIDTH}x{HEIGHT}:r=25:d=0.4"
TONE = "-f lavfi -i sine=r=48000:d=0.4"
H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p"


def calibration(width, height, k1=0):
    return json.dumps({
        "image_width": width,
        "image_height": height,
        "camera_matrix": {"rows": 3, "cols": 3,
                          "data": [width, 0, width / 2, 0, width, height / 2, 0, 0, 1]},
        "distortion_coefficients": {"rows": 1, "cols": 5, "data": [k1, 0, 0, 0, 0]},
    })


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        Path("camera.json").write_text(calibration(WIDTH, HEIGHT))

    def gst_cl(self, *arguments, status=0, says=None, **options):
        """Returns its output. It must be silent, or else say one line that matches `says`."""
        result = subprocess.run([COMMAND, *arguments], stdin=subprocess.DEVNULL, timeout=TIMEOUT,
                                **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
                                text=True, errors="replace")
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertRegex(result.stderr, rf"\Agst-cl: .*({says}).*\n\Z" if says else r"\A\Z")
        self.assertEqual(list(Path().rglob(".gst-cl*")), [])
        return result.stdout

    def copy(self, *arguments, **options):
        """A lens without distortion leaves the picture as it is."""
        return self.gst_cl("undistort", "--calibration", "camera.json", *arguments, **options)

    def read_lines(self, *arguments, **options):
        return [json.loads(line) for line in self.gst_cl(*arguments, "-", **options).splitlines()]

    def ffmpeg(self, arguments, data=b""):
        result = subprocess.run(["ffmpeg", "-v", "error", "-y", *shlex.split(arguments)],
                                input=data, capture_output=True, timeout=TIMEOUT)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return result.stdout

    def save(self, name, frames, options=""):
        """Takes frames of 8-bit gray or RGB."""
        frames = np.asarray(frames, np.uint8)
        self.ffmpeg(f"-f rawvideo -pix_fmt {'gray' if frames.ndim == 3 else 'rgb24'} -r 25 "
                    f"-s {frames.shape[2]}x{frames.shape[1]} -i - {options} {name}",
                    frames.tobytes())

    def probe(self, name, *options):
        return json.loads(subprocess.check_output(
            ["ffprobe", "-v", "error", "-of", "json", "-show_format", "-show_streams", *options,
             name]))

    def decode(self, name, shape, pixel_format="rgb24", dtype=np.uint8):
        """The frames as a player shows them. `shape` is that of one frame."""
        data = self.ffmpeg(f"-i '{name}' -map 0:v:0 -fps_mode passthrough -enc_time_base -1 "
                           f"-f rawvideo -pix_fmt {pixel_format} -")
        return np.frombuffer(data, dtype).reshape(-1, *shape).astype(int)

    def assert_looks_like(self, result, original, levels=3):
        self.assertEqual(result.shape, original.shape)
        self.assertLess(max(np.abs(a - b).mean() for a, b in zip(result, original)), levels)


def main():
    unittest.main(argv=sys.argv[:1] + sys.argv[2:], verbosity=2)
