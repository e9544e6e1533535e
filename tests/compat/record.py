"""Records a release for the compatibility tests.

usage: meson devenv -C RELEASE/build python3 record.py RELEASE FOLDER

RELEASE is a checkout of the release, built with its tests. metas.c and results.c say how to record
the serialised metas, which takes a newer GStreamer.
"""
import json
import re
import shutil
import sys
from pathlib import Path

import observe

release, folder = (Path(argument).resolve() for argument in sys.argv[1:])
headers, outputs = folder / "include" / "gst" / "cl", folder / "outputs"
headers.mkdir(parents=True, exist_ok=True)
outputs.mkdir(exist_ok=True)

main_header = (release / "gst" / "cl" / "cl.h").read_text()
for name in "cl.h", "cl-prelude.h", *re.findall(r"#include <gst/cl/(.*)>", main_header):
    shutil.copy(release / "gst" / "cl" / name, headers)
shutil.copytree(release / "docs" / "examples", folder / "examples", dirs_exist_ok=True)

symbols = observe.list_symbols(release / "build" / "gst" / observe.SONAME)
(folder / "symbols.txt").write_text("".join(f"{symbol}\n" for symbol in symbols))
(folder / "python.txt").write_text("".join(f"{name}\n" for name in observe.list_python_names()))
(folder / "elements.json").write_text(
    json.dumps(observe.describe_elements(), indent=1, sort_keys=True) + "\n")

hashes = {name: observe.hash_frames(pipeline) for name, pipeline in observe.FRAMES.items()}
(outputs / "frames.json").write_text(json.dumps(hashes, indent=1) + "\n")
for name, pipeline in (observe.CORNERS | observe.TRACKS | observe.ESTIMATES).items():
    (outputs / name).write_bytes(observe.run_pipeline(pipeline))
for name in observe.EXAMPLES:
    place = release / ("docs/examples" if name.endswith(".py") else "build/tests/docs")
    (outputs / f"{Path(name).stem}.txt").write_text(observe.run_example(place / name))
