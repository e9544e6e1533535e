"""What was recorded from a release still holds. Today's build may only add to it.

usage: compat.py RECORDING BUILD C-EXAMPLE...
"""
import csv
import json
import math
import re
import subprocess
import sys
import unittest
from pathlib import Path

import observe
from observe import Gst

ROOT = Path(__file__).resolve().parents[2]
RECORDING, BUILD, *PROGRAMS = (Path(argument).resolve() for argument in sys.argv[1:])
EXAMPLES = {path.name.removesuffix(f"-{RECORDING.name}"): path
            for path in [*PROGRAMS, *(RECORDING / "examples").glob("*.py")]}

# These take square roots and quotients, which a device may round in its own way.
INEXACT = {"subpixel.csv"}

# A range that ends where its type does says nothing about the values that worked.
UNLIMITED = {-math.inf, math.inf, -2**31, 2**31 - 1, 2**32 - 1, float(2**64 - 1)}


def read_output(name):
    return (RECORDING / "outputs" / name).read_text()


def recorded(cases):
    """Those of the cases that the release could run."""
    return [(name, case) for name, case in cases.items() if (RECORDING / "outputs" / name).exists()]


def read_records(name, text):
    if name.endswith(".csv"):
        return list(csv.DictReader(text.splitlines()))
    return [json.loads(line, parse_float=str) for line in text.splitlines()]


def read_rows(text):
    return [{key: float(value or "nan") for key, value in row.items()}
            for row in csv.DictReader(text.splitlines())]


class Interface(unittest.TestCase):
    def each(self, part):
        """Yields the name, the released form and today's form of each pad or property."""
        today = observe.describe_elements()
        for element, released in json.loads((RECORDING / "elements.json").read_text()).items():
            self.assertIn(element, today)
            if not part:
                yield element, released, today[element]
                continue
            for name in released[part]:
                self.assertIn(name, today[element][part], element)
                yield f"{element} {name}", released[part][name], today[element][part][name]

    def test_elements(self):
        for name, released, today in self.each(None):
            with self.subTest(name):
                self.assertEqual(today["base"], released["base"])
                self.assertEqual(today["rank"], released["rank"])
                self.assertLessEqual(set(released["klass"]), set(today["klass"]))
                added = today["pads"].keys() - released["pads"].keys()
                self.assertNotIn("always", [today["pads"][pad]["presence"] for pad in added])

    def test_pads(self):
        for name, released, today in self.each("pads"):
            with self.subTest(name):
                self.assertEqual(today["direction"], released["direction"])
                self.assertEqual(today["presence"], released["presence"])
                caps = Gst.Caps.from_string("; ".join(today["caps"]))
                for part in released["caps"]:
                    self.assertTrue(Gst.Caps.from_string(part).is_subset(caps), part)

    def test_properties(self):
        for name, released, today in self.each("properties"):
            with self.subTest(name):
                self.assertEqual(today["type"], released["type"])
                self.assertEqual(today.get("default"), released.get("default"))
                self.assertLessEqual(set(released["flags"]), set(today["flags"]))
                if "values" in released:
                    self.assertLessEqual(released["values"].items(), today["values"].items())
                if "range" in released:
                    lowest, highest = map(float, today["range"].split())
                    limits = set(map(float, released["range"].split()))
                    for limit in limits - UNLIMITED:
                        self.assertTrue(lowest <= limit <= highest, today["range"])

    def test_symbols(self):
        self.assertLessEqual(set((RECORDING / "symbols.txt").read_text().split()),
                             set(observe.list_symbols(BUILD / "gst" / observe.SONAME)))

    def test_python_names(self):
        if not (RECORDING / "python.txt").exists():
            self.skipTest("the release's Python names were not recorded")
        self.assertLessEqual(set((RECORDING / "python.txt").read_text().split()),
                             set(observe.list_python_names()))

    def test_declarations(self):
        """A compiler refuses to see a function or a macro again in another form."""
        flags = observe.run("pkg-config", "--cflags", "gstreamer-video-1.0", "OpenCL").split()
        for header in (RECORDING / "include" / "gst" / "cl").iterdir():
            declarations = re.findall(r"(?m)^(?:GST_CL_API\n(?!G_DECLARE)[^;]*;|#define .*[^\\]$)",
                                      header.read_text())
            declarations = [line for line in declarations
                            if not re.match("#define GST_CL_VERSION_(MINOR|MICRO)", line)]
            with self.subTest(header.name):
                self.assertTrue(declarations)
                subprocess.run(["cc", "-xc", "-fsyntax-only", "-Werror", f"-I{ROOT}", f"-I{BUILD}",
                                *flags, "-"], check=True, text=True,
                               input="\n".join([f"#include <gst/cl/{header.name}>", *declarations]))


class Results(unittest.TestCase):
    def assert_extends(self, today, released):
        """Values are the same, and new keys come only after the released ones."""
        if isinstance(released, dict):
            self.assertEqual(list(today)[:len(released)], list(released))
            today, released = list(today.values())[:len(released)], list(released.values())
        if isinstance(released, list):
            self.assertEqual(len(today), len(released))
            for pair in zip(today, released):
                self.assert_extends(*pair)
        else:
            self.assertEqual(today, released)

    def assert_near(self, today, released, tolerances):
        self.assertEqual(len(today), len(released))
        for new, old in zip(today, released):
            for key, tolerance in tolerances.items():
                self.assertAlmostEqual(new[key], old[key], delta=tolerance, msg=f"{key} of {old}")

    def test_frames(self):
        for name, digest in json.loads(read_output("frames.json")).items():
            with self.subTest(name):
                self.assertEqual(observe.hash_frames(observe.FRAMES[name]), digest)

    def test_corners(self):
        for name, pipeline in recorded(observe.CORNERS):
            with self.subTest(name):
                texts = observe.run_pipeline(pipeline).decode("ascii"), read_output(name)
                if name in INEXACT:
                    self.assert_near(*map(read_rows, texts),
                                     {"x": 0.001, "y": 0.001, "strength": 1e-6})
                else:
                    self.assert_extends(*(read_records(name, text) for text in texts))

    def assert_resembles(self, today, released):
        """As above, but numbers may differ a little, and counts and lists of points freely."""
        if isinstance(released, dict):
            self.assertEqual(list(today)[:len(released)], list(released))
            for key in released.keys() - {"inliers", "match_distance"}:
                pair = today[key], released[key]
                self.assert_resembles(*(item[:1] if key == "keypoints" else item for item in pair))
        elif isinstance(released, list):
            self.assertEqual(len(today), len(released))
            for pair in zip(today, released):
                self.assert_resembles(*pair)
        elif re.fullmatch(r"-?\d[-+.e\d]*", str(released)):
            self.assertAlmostEqual(float(today), float(released), delta=0.25)
        else:
            self.assertEqual(today, released)

    def test_estimates(self):
        for name, pipeline in recorded(observe.ESTIMATES):
            with self.subTest(name):
                texts = observe.run_pipeline(pipeline).decode("ascii"), read_output(name)
                self.assert_resembles(*(read_records(name, text) for text in texts))

    def test_tracks(self):
        """The tracker may improve, so a track need only be where it was, with the same age."""
        for name, pipeline in observe.TRACKS.items():
            today = read_rows(observe.run_pipeline(pipeline).decode("ascii"))
            released = read_rows(read_output(name))
            self.assertEqual(list(today[0])[:len(released[0])], list(released[0]))
            for these, those in (released, today), (today, released):
                found = [any(all(a[key] == b[key] for key in ("frame", "pts", "age", "strength"))
                             and math.dist(*([p["x"], p["y"], p["dx"], p["dy"]] for p in (a, b)))
                             < 0.25 for b in those) for a in these]
                self.assertGreaterEqual(sum(found), 0.9 * len(found))

    def test_examples(self):
        for name in EXAMPLES.keys() & observe.EXAMPLES.keys() - {"camera_motion.py"}:
            with self.subTest(name):
                self.assertEqual(observe.run_example(EXAMPLES[name]),
                                 read_output(f"{Path(name).stem}.txt"))

    def test_serialised_results(self):
        if "results" not in EXAMPLES:
            self.skipTest("the release had only keypoints, which metas.c checks")
        self.assertEqual(observe.run(EXAMPLES["results"], RECORDING / "outputs" / "results.b64"),
                         read_output("results.txt"))

    def test_example_that_tracks(self):
        self.assert_near(read_rows(observe.run_example(EXAMPLES["camera_motion.py"])),
                         read_rows(read_output("camera_motion.txt")),
                         {"frame": 0, "dx": 0.05, "dy": 0.05, "degrees": 0.02, "zoom": 0.0005})


unittest.main(argv=sys.argv[:1], verbosity=2)
