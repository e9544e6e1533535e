"""The manual is true: its pipelines run, its links lead somewhere and it has every property.

Each `sh` block that has gst-launch-1.0 or gst-cl in it is run, in a folder that has the files of
INPUTS. Stand-ins take the place of a camera, a display and a GL source.
"""
import os
import re
import shutil
import socket

from scratch import CALIBRATION, DATA, PROGRAMS, ROOT, ScratchTest, main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
STAND_INS = {
    "v4l2src": "videotestsrc is-live=true num-buffers=5",
    "autovideosink": "fakesink",
    "gltestsrc": "videotestsrc",
    "gldownload": "identity",
}
INPUTS = {"in.mp4", "left.mp4", "right.mp4", "photo.png", "photo.jpg", "camera.yaml",
          "camchain.yaml", "docs", "both.mp4", "left", "right", "times.txt"}
CAMERA = """
  camera_model: pinhole
  intrinsics: [300, 300, 160, 120]
  distortion_model: radtan
  distortion_coeffs: [-0.1, 0, 0, 0]
  resolution: [320, 240]
"""
CAMCHAIN = (f"cam0:{CAMERA}cam1:{CAMERA}"
            "  T_cn_cnm1: [[1, 0, 0, -0.1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]\n")


def find_free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def list_anchors(page):
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", page.read_text())]


class Manual(ScratchTest):
    def run_block(self, block):
        for element, stand_in in STAND_INS.items():
            block = block.replace(element, stand_in)
        block = re.sub(r"port=\d+", f"port={find_free_port()}", block)
        # So that there is a device 1.
        self.run_program("bash", "-eu", "-o", "pipefail", "-c", block,
                         env={"POCL_DEVICES": "pthread pthread",
                              "PATH": f"{PROGRAMS['gst-cl'].parent}:{os.environ['PATH']}"})

        written = [path for path in self.folder.iterdir() if path.name not in INPUTS]
        sizes = {path.name: path.stat().st_size for path in written}
        for path in written:
            path.unlink()
        writers = re.findall(r"filesink|(?m:^gst-cl (?!devices))", block)
        self.assertGreaterEqual(len(sizes), len(writers))
        self.assertNotIn(0, sizes.values(), sizes)

    def film(self, name, crop):
        """A camera that moves sideways past the photo."""
        self.run_program("ffmpeg", "-v", "error", "-loop", "1", "-i", "photo.png",
                         "-frames:v", "10", "-filter_complex", crop, "-start_number", "0", name)

    def make_inputs(self):
        shutil.copy(DATA / "coffee.png", self.folder / "photo.png")
        self.launch("videotestsrc num-buffers=1 ! video/x-raw,format=I420 ! jpegenc "
                    "! filesink location=photo.jpg")
        views = {side: f"crop=320:240:{x}+2*n:80,format=yuv420p"
                 for side, x in (("left", 100), ("right", 110))}
        for side, view in views.items():
            (self.folder / side).mkdir()
            self.film(f"{side}/%06d.png", view)
            self.film(f"{side}.mp4", view)
        self.film("both.mp4", f"[0]{views['left']}[l];[0]{views['right']}[r];[l][r]hstack")
        shutil.copy(self.folder / "left.mp4", self.folder / "in.mp4")
        (self.folder / "times.txt").write_text("".join(f"{i / 10}\n" for i in range(10)))
        (self.folder / "camera.yaml").write_text(CALIBRATION.format(320, 240, 300, 160, 120))
        (self.folder / "camchain.yaml").write_text(CAMCHAIN)
        (self.folder / "docs").symlink_to(ROOT / "docs")

    def test_pipelines(self):
        self.make_inputs()
        blocks = [(page.name, block) for page in PAGES
                  for block in re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text())
                  if re.search(r"gst-launch-1.0|(?m:^gst-cl )", block)]
        self.assertGreater(len(blocks), 0)
        for page, block in blocks:
            with self.subTest(page, block=block):
                self.run_block(block)

    def test_elements(self):
        folder = ROOT / "docs" / "elements"
        common = (folder / "README.md").read_text()
        sections = [section for page in folder.glob("*.md")
                    for section in re.split(r"(?m)^## (?=cl)", page.read_text())[1:]]
        elements = re.findall(r"(?m)^  (cl\w+): ", self.run_program("gst-inspect-1.0", "opencl"))
        section_of = {name: section for section in sections
                      for name in re.findall(r"cl\w+", section.splitlines()[0])}
        self.assertEqual(set(section_of), set(elements))

        inherited = {"name", "parent", "qos", "latency", "min-upstream-latency", "emit-signals",
                     "start-time", "start-time-selection"}
        for element in elements:
            listing = self.run_program("gst-inspect-1.0", element).split("Element Properties:")[1]
            for name in set(re.findall(r"(?m)^  ([a-z-]+) *: ", listing)) - inherited:
                self.assertTrue(f"`{name}`" in common + section_of[element], f"{element} {name}")

    def test_links(self):
        for page in PAGES:
            for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
                path = page.parent / target if target else page
                self.assertTrue(path.exists(), f"{page.name}: {target}")
                if anchor:
                    self.assertIn(anchor, list_anchors(path), f"{page.name}: {target}")


main()
