"""Times the AprilTag library, and prints a line of JSON a row.

usage: apriltag_peer.py FOLDER SECONDS ROTATED_MIB NAME/WxH...

It searches at full resolution, as cltag does, with a thread for each core.
"""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
from apriltag import apriltag  # type: ignore

N_TAGS = 12
ROUNDS = 5


def emit(name: str, size: str, **facts: object) -> None:
    print(json.dumps({"name": name, "size": size, "implementation": "apriltag", **facts}),
          flush=True)


def measure(folder: Path, name: str, size: str, threads: int) -> None:
    width, height = map(int, size.split("x"))
    picture = np.fromfile(folder / f"{size}.{name}", np.uint8).reshape(height, width)
    detector = apriltag("tag36h11", threads=threads, decimate=1.0, maxhamming=2)
    if sorted(tag["id"] for tag in detector.detect(picture)) != list(range(N_TAGS)):
        emit(name, size, error="it did not find the twelve tags")
        return

    samples = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        detector.detect(picture)
        samples.append((time.perf_counter() - start) * 1e6)
    emit(name, size, samples_us=sorted(samples))


def main() -> None:
    folder, _, _, *rows = sys.argv[1:]
    threads = len(os.sched_getaffinity(0))

    emit("about", "", version=f"with {threads} threads")
    for name, size in (row.split("/") for row in rows):
        if name in ("tags", "tags-noise"):
            measure(Path(folder), name, size, threads)


if __name__ == "__main__":
    main()
