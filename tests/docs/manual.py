"""The manual is true: its pipelines run, its links lead somewhere and it has every property.

Each `sh` block that has gst-launch-1.0 in it is run, in a folder that has in.mp4 and photo.png.
A camera is written `v4l2src` and a display `autovideosink`; stand-ins take their place.
"""
import re
import shutil
import socket

from scratch import DATA, ROOT, ScratchTest, main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STAND_INS = {"v4l2src": "videotestsrc is-live=true num-buffers=5", "autovideosink": "fakesink"}
INPUTS = {"in.mp4", "photo.png"}


def find_free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Manual(ScratchTest):
    def run_block(self, block):
        for element, stand_in in STAND_INS.items():
            block = block.replace(element, stand_in)
        block = re.sub(r"port=\d+", f"port={find_free_port()}", block)
        # So that there is a device 1.
        self.run_program("bash", "-eu", "-o", "pipefail", "-c", block,
                         env={"POCL_DEVICES": "pthread pthread"})

        written = [path for path in self.folder.iterdir() if path.name not in INPUTS]
        sizes = {path.name: path.stat().st_size for path in written}
        for path in written:
            path.unlink()
        self.assertGreaterEqual(len(sizes), block.count("filesink"))
        self.assertNotIn(0, sizes.values(), sizes)

    def test_pipelines(self):
        shutil.copy(DATA / "coffee.png", self.folder / "photo.png")
        self.launch("videotestsrc num-buffers=10 ! video/x-raw,format=I420,width=320,height=240 "
                    "! x264enc ! mp4mux ! filesink location=in.mp4")
        blocks = [(page.name, block) for page in PAGES
                  for block in re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text())
                  if "gst-launch-1.0" in block]
        self.assertGreater(len(blocks), 0)
        for page, block in blocks:
            with self.subTest(page, block=block):
                self.run_block(block)

    def test_elements(self):
        page = (ROOT / "docs" / "elements.md").read_text()
        common, *sections = re.split(r"(?m)^## (?=cl)", page)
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
            for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


main()
