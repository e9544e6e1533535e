"""What an installed copy must do, wherever it is. Nothing here reads the checkout's code."""
import json
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PYTHON = "/usr/bin/python3"
PEOPLE = "/usr/share/doc/opencv-doc/examples/data/vtest.avi"

# Each example's arguments, and a pattern for what it prints.
EXAMPLES = {
    "keypoints.c": (["camera.png"], r"^[1-9]\d+ corners"),
    "own_kernel.c": ([], r"^([1-9]\d* bright pixels\n){5}0 bytes"),
    "to_numpy.py": (["camera.png"], r"; [1-9]\d+ corners"),
    "camera_motion.py": (["coffee.webm"], r"\n119,"),
    "own_points.py": (["coffee.webm"], r"\n119,\d+,"),
    "nearest_obstacle.py": (["camera.png", "camera.png", "rig.txt"], "no obstacle"),
    "two_stage.py": ([PEOPLE, "2"], r"frame 1, box \d: feet at"),
    "tags.py": (["tag.pgm", "camera.json", "0.1"], "0.50 m in front of tag 0"),
    "letterbox.py": (["camera.png"], r"left .*, top "),
    "gyroscope.py": (["coffee.webm", "camera.json", "gyroscope.csv"], r"119: [1-9]\d* followed"),
    "depth_camera.py": (["coffee.webm", "/dev/zero", "camera.json"], "frame 119: lost"),
}
MODULES = {"frames.py"}

CALIBRATION = {
    "image_width": 480,
    "image_height": 320,
    "camera_matrix": {"rows": 3, "cols": 3, "data": [400, 0, 240, 0, 400, 160, 0, 0, 1]},
    "distortion_coefficients": {"rows": 1, "cols": 4, "data": [0, 0, 0, 0]},
}


def draw_tag():
    """The tag 0 of tag36h11, 80 pixels wide, in the middle of the calibrated picture."""
    code = "110101", "011101", "011000", "101000", "010110", "000100"
    cells = ["0" * 8, *(f"0{row}0" for row in code), "0" * 8]
    rows = [row.center(48, "1") for row in ["1"] * 12 + cells + ["1"] * 12]
    return b"P5 480 320 255\n" + b"".join(
        bytes(200 * int(cell) for cell in row for _ in range(10)) * 10 for row in rows)


class InstalledTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        # PoCL runs the linker, and finds it only through PATH.
        self.env = {"PATH": "/usr/bin:/bin"}
        shutil.copytree(ROOT / "tests" / "data", self.folder, dirs_exist_ok=True)

    def call(self, *command, text=""):
        result = subprocess.run(command, cwd=self.folder, env=self.env, input=text, text=True,
                                capture_output=True, timeout=600)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def flags(self, *arguments):
        return self.call("pkg-config", *arguments, "gstreamer-cl-1.0").split()

    def compile(self, source):
        # GCC finds its own parts through PATH.
        self.call("env", "PATH=/usr/bin:/bin", "cc", "-Wall", "-Werror", source, "-o", source.stem,
                  *self.flags("--cflags", "--libs", "gstreamer-app-1.0"))
        return self.folder / source.stem

    def check_main_job(self):
        self.call("gst-launch-1.0", *"filesrc location=camera.png ! decodebin ! clharris "
                  "! clkeypointenc ! filesink location=corners.jsonl".split())
        corners = json.loads((self.folder / "corners.jsonl").read_text())["keypoints"]
        self.assertGreater(len(corners), 10)

    def check_typelib(self):
        self.assertRegex(self.call(PYTHON, "-c", "import gi; gi.require_version('GstCl', '1.0'); "
                                   "from gi.repository import Gst, GstCl; Gst.init(None); "
                                   "print(GstCl.list_devices()[0])"), r"\w")

    def check_examples(self, folder):
        """Runs every example, so a new C or Python one needs an entry in EXAMPLES."""
        (self.folder / "camera.json").write_text(json.dumps(CALIBRATION))
        (self.folder / "rig.txt").write_text("".join(
            f"P{i}: 400 0 256 {-40 * i} 0 400 256 0 0 0 1 0\n" for i in range(2)))
        (self.folder / "tag.pgm").write_bytes(draw_tag())
        (self.folder / "gyroscope.csv").write_text("".join(f"{i / 50},0,0,0\n" for i in range(200)))
        for source in sorted(path for path in folder.rglob("*.*") if path.name not in MODULES):
            with self.subTest(source.name):
                if source.suffix == ".cl":
                    self.check_kernel(source)
                    continue
                arguments, pattern = EXAMPLES[source.name]
                is_python = source.suffix == ".py"
                program = [PYTHON, "-B", source] if is_python else [self.compile(source)]
                self.assertRegex(self.call(*program, *arguments), pattern)

    def check_kernel(self, source):
        """Runs it with the parameters that its first comment shows. It must change the picture."""
        parameters = re.findall(r'parameters="([^"]*)"', source.read_text())[:1]
        kernel = ["clkernel", f"location={source}", *(f'parameters="{p}"' for p in parameters)]
        pictures = []
        for element in ["identity"], kernel:
            self.call("gst-launch-1.0", "videotestsrc", "num-buffers=1", "!",
                      "video/x-raw,format=RGBA", "!", *element, "!", "filesink", "location=picture")
            pictures.append((self.folder / "picture").read_bytes())
        self.assertEqual(len(pictures[0]), len(pictures[1]))
        self.assertTrue(pictures[0] != pictures[1] and len(set(pictures[1])) > 1)
