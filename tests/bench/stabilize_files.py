"""Times `gst-cl stabilize` from file to file beside FFmpeg with vid.stab's two passes, and prints a
line of JSON a row.

usage: stabilize_files.py GST_CL PHOTO FOLDER [PEER...]

Both tools read the same H.264 file and encode with the same settings. Their start counts too.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

WIDTH, HEIGHT, FRAMES = 1920, 1080, 120
ROUNDS = 2
FFMPEG = ["ffmpeg", "-v", "error", "-y"]
# These are the settings of gst/tools/output/movie.c.
ENCODER = ["-c:v", "libx264", "-preset", "faster", "-crf", "18"]
# A hand-held camera that pans slowly over the photo.
FILM = (f"scale={WIDTH + 240}:{HEIGHT + 120},format=yuv420p,loop=-1:1,"
        f"crop={WIDTH}:{HEIGHT}:60+n+14*sin(n*0.7)+8*sin(n*1.3):60+14*sin(n*0.9)+8*cos(n*1.4)")


def read_small_frames(path: Path) -> list[bytes]:
    raw = subprocess.check_output([*FFMPEG, "-i", str(path), "-s", "160x90", "-pix_fmt", "gray",
                                   "-f", "rawvideo", "-"])
    return [raw[at:at + 160 * 90] for at in range(0, len(raw), 160 * 90)]


def measure_change(frames: list[bytes]) -> int:
    return sum(abs(a - b) for old, new in zip(frames, frames[1:]) for a, b in zip(old, new))


def check_output(folder: Path) -> dict[str, str]:
    before, after = (read_small_frames(folder / name) for name in ("shaky.mp4", "steady.mp4"))
    if len(after) != len(before):
        return {"error": f"{len(after)} of {len(before)} frames were written."}
    left = measure_change(after) / measure_change(before)
    return {"error": f"The frames differ {left:.2f} times as much as the input's."} \
        if left > 0.5 else {}


def measure(folder: Path, implementation: str, *commands: list[str]) -> None:
    samples = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for command in commands:
            subprocess.run(command, cwd=folder, check=True)
        samples.append((time.perf_counter() - start) / FRAMES * 1e6)
    print(json.dumps({"name": "command-stabilize", "size": f"{WIDTH}x{HEIGHT}",
                      "implementation": implementation, "samples_us": samples,
                      **check_output(folder)}), flush=True)


def main() -> None:
    program, photo, folder = (Path(name).resolve() for name in sys.argv[1:4])
    subprocess.run([*FFMPEG, "-framerate", "30", "-i", str(photo), "-vf", FILM,
                    "-frames:v", str(FRAMES), *ENCODER, "shaky.mp4"], cwd=folder, check=True)

    ours = [str(program), "stabilize", "--force", "shaky.mp4", "steady.mp4"]
    # The first run builds the kernels.
    subprocess.run(ours, cwd=folder, check=True)
    measure(folder, "gst-cl", ours)
    if "vid.stab" in sys.argv[4:]:
        read = [*FFMPEG, "-i", "shaky.mp4", "-vf"]
        measure(folder, "vid.stab", [*read, "vidstabdetect", "-f", "null", "-"],
                [*read, "vidstabtransform", *ENCODER, "steady.mp4"])


if __name__ == "__main__":
    main()
