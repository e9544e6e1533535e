"""Times vid.stab's two passes, through ffmpeg, and prints a line of JSON a row.

usage: vidstab_peer.py FOLDER SECONDS ROTATED_MIB NAME/WxH...

The frames are the stabilising pipeline's, in a raw file that the system has cached. The time that
ffmpeg takes to start and to read them is measured too, and taken off.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

LOOPS = 4
ROUNDS = 2


def emit(name: str, size: str, **facts: object) -> None:
    print(json.dumps({"name": name, "size": size, "implementation": "vid.stab", **facts}),
          flush=True)


def run_filter(folder: Path, size: str, name: str) -> float:
    start = time.perf_counter()
    subprocess.run(["ffmpeg", "-v", "error", "-f", "rawvideo", "-pix_fmt", "yuv420p", "-s", size,
                    "-i", "clip.yuv", "-vf", name, "-f", "null", "-"], cwd=folder, check=True)
    return time.perf_counter() - start


def measure(folder: Path, size: str) -> list[float]:
    width, height = map(int, size.split("x"))
    lumas, area = (folder / f"{size}.gliding").read_bytes(), width * height
    frames = [lumas[at:at + area] + b"\x80" * (area // 2) for at in range(0, len(lumas), area)]
    (folder / "clip.yuv").write_bytes(b"".join(frames) * LOOPS)

    def time_passes() -> float:
        passes = [run_filter(folder, size, name) for name in ("vidstabdetect", "vidstabtransform")]
        return sum(passes) - len(passes) * run_filter(folder, size, "null")

    return [time_passes() / (len(frames) * LOOPS) * 1e6 for _ in range(ROUNDS)]


def main() -> None:
    folder, _, _, *rows = sys.argv[1:]
    version = subprocess.run(["ffmpeg", "-version"], capture_output=True, text=True).stdout
    if "libvidstab" not in version:
        sys.exit("ffmpeg has no vid.stab.")

    emit("about", "", version="in " + " ".join(version.split()[:3]))
    for name, size in (row.split("/") for row in rows):
        if name == "pipeline-stabilize":
            emit(name, size, samples_us=measure(Path(folder), size))


if __name__ == "__main__":
    main()
