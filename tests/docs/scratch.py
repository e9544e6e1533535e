"""What the tests of the manual share: a scratch folder to run commands in."""
import json
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
PROGRAMS = {Path(path).name: Path(path).resolve() for path in sys.argv[1:]}
TIMEOUT = 120

# Takes the width, the height, the focal length and the centre.
CALIBRATION = """image_width: {0}
image_height: {1}
camera_matrix: {{rows: 3, cols: 3, data: [{2}, 0, {3}, 0, {2}, {4}, 0, 0, 1]}}
distortion_coefficients: {{rows: 1, cols: 5, data: [0, 0, 0, 0, 0]}}
"""


class ScratchTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_program(self, *command, status=0, env=None):
        """Returns what it printed, on either stream."""
        with subprocess.Popen(command, cwd=self.folder, env={**os.environ, **(env or {})},
                              text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, start_new_session=True) as process:
            try:
                output = process.communicate(timeout=TIMEOUT)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                self.fail(f"{command} did not end:\n{process.communicate()[0]}")
        self.assertEqual(process.returncode, status, output)
        self.assertNotRegex(output, "WARNING|CRITICAL")
        return output

    def launch(self, pipeline):
        self.run_program("gst-launch-1.0", "-q", *pipeline.split())

    def read_frames(self, name):
        return [json.loads(line) for line in (self.folder / name).read_text().splitlines()]


def main():
    unittest.main(argv=sys.argv[:1], verbosity=2)
