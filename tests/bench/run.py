#!/usr/bin/env python3
"""Times gst-cl beside the device's ceilings and the peers that are installed.

GST_CL_DEVICE chooses the device. The exit status tells whether gst-cl ran and its output was right;
a missed target or a missing peer does not change it.
"""

import argparse
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from re import search
from typing import Callable, Iterator

import report
import targets
from results import OURS, PEERS, SIZES, Results, Row

HERE = Path(__file__).resolve().parent
PHOTOS = [Path("/usr/share/doc/opencv-doc/examples/data/building.jpg"),
          HERE.parent / "data/coffee.png"]
NPP_LIBRARIES = ["nppc", "nppicc", "nppidei", "nppif", "nppig"]
FIRST_FRAME_ROUNDS = 2
# Without these, OpenCV spends more time on page faults in its temporary images than on its work.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2 ** 32)}
ENCODE = ("decodebin ! videoscale ! video/x-raw,width=1920,height=1080,pixel-aspect-ratio=1/1 "
          "! x264enc speed-preset=veryfast bitrate=8000 ! mp4mux")


class Failure(Exception):
    pass


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX",
                        help="run the rows whose names match")
    parser.add_argument("--sizes", default=",".join(SIZES),
                        help="names or WxH, with commas between (default: %(default)s)")
    parser.add_argument("--no-peers", action="store_true", help="time gst-cl and the ceilings only")
    parser.add_argument("--peers", default="npp,opencv-opencl,opencv-cpu,vid.stab,apriltag",
                        type=lambda names: names.split(","), help="default: %(default)s")
    parser.add_argument("--build-dir", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--photo", type=Path, default=next(filter(Path.exists, PHOTOS)),
                        help="the JPEG or PNG to tile (default: %(default)s)")
    parser.add_argument("--video", type=Path,
                        help="the H.264 file to decode (default: the demo's clip, at 1080p)")
    parser.add_argument("--json", type=Path, help="default: bench.json in the build directory")
    parser.add_argument("--seconds", type=float, default=0.15,
                        help="timed work for each row (default: %(default)s)")
    parser.add_argument("--rotate-mib", type=int, default=128,
                        help="the memory that each row goes through; keep it well above the "
                             "device's caches (default: %(default)s)")
    options = parser.parse_args()
    named = {name.lower(): size for name, size in SIZES.items()}
    options.sizes = [named.get(size, size) for size in options.sizes.lower().split(",")]
    options.json = options.json or options.build_dir / "bench.json"
    return options


def describe_cpu() -> str:
    name = platform.machine()
    if Path("/proc/cpuinfo").exists():
        found = search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        name = found[1] if found else name
    return f"{name}, {len(os.sched_getaffinity(0))} cores"


def find_python(module: str) -> str:
    """Debian's modules are for the system's Python, which need not be the one that runs this."""
    for python in (sys.executable, "/usr/bin/python3"):
        if shutil.which(python) and not subprocess.run(
                [python, "-c", f"import {module}"], capture_output=True).returncode:
            return python
    raise Failure(f"Python has no module {module}")


def read_rows(command: list[str], **env: str) -> Iterator[Row]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, **env}) as process:
        for line in process.stdout or []:
            try:
                yield json.loads(line)
            except json.JSONDecodeError:
                print(line, end="", file=sys.stderr)
    if process.returncode:
        raise Failure(f"it ended with status {process.returncode}")


class Run:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.results = Results({"cpu": describe_cpu(), "photo": options.photo.name})
        self.program = [str(options.build_dir / "tests/bench/gst-cl-bench"),
                        f"--photo={options.photo}"]
        build = options.build_dir.resolve()
        self.plugin_env = {
            "GST_PLUGIN_PATH": str(build / "gst"),
            # Otherwise the empty cache of a cold start would hide GStreamer's registry too.
            "GST_REGISTRY": os.environ.get("GST_REGISTRY", str(build / "tests/registry.bin")),
        }

    def add(self, row: Row) -> None:
        if row["name"] == "about":
            who = row["implementation"]
            facts = ({PEERS[who]: row["version"]} if who in PEERS else
                     {key: row[key] for key in ("device", "type", "opencl", "driver", "gstreamer")})
            self.results.about.update(facts)
            print(*(f"{key}: {value}" for key, value in facts.items()), sep="\n", flush=True)
            return
        if "samples_us" in row:
            low, median, high = statistics.quantiles(row["samples_us"], method="inclusive")
            row.update(median_us=median, spread=(high - low) / 2 / (median or 1))
        self.results.rows.append(row)
        report.print_progress(row)

    def get_video(self) -> list[str]:
        if self.options.video:
            return [f"--video={self.options.video}"]
        if not any(search(self.options.only, f"pipeline-h264-{name}")
                   for name in ("decode", "corners")):
            return []
        video = self.scratch / "video.mp4"
        if subprocess.run(["gst-launch-1.0", "-q", "filesrc", "location=coffee.webm", "!",
                           *ENCODE.split(), "!", "filesink", f"location={video}"],
                          cwd=HERE.parent / "data").returncode:
            self.results.notes.append("No H.264 file could be made. Give one with --video.")
            return []
        return [f"--video={video}"]

    def time_ours(self) -> None:
        options = self.options
        command = [*self.program, f"--only={options.only}", f"--seconds={options.seconds}",
                   f"--rotate-mib={options.rotate_mib}", *(f"--size={s}" for s in options.sizes),
                   "--no-peers" if options.no_peers else f"--export={self.scratch}",
                   *self.get_video()]
        for row in read_rows(command, **self.plugin_env):
            self.add(row)

    def time_first_frame(self) -> None:
        """Each start is a new process. A cold one has no compiled kernels, and leaves them."""
        size = SIZES["1080p"] if SIZES["1080p"] in self.options.sizes else self.options.sizes[0]
        samples: dict[str, list[float]] = {"first-frame-cold": [], "first-frame-warm": []}
        if not any(search(self.options.only, name) for name in samples):
            return

        for _ in range(FIRST_FRAME_ROUNDS):
            cache = tempfile.mkdtemp(dir=self.scratch)
            for times in samples.values():
                for row in read_rows([*self.program, "--first-frame", f"--size={size}"],
                                     POCL_CACHE_DIR=cache, CUDA_CACHE_PATH=cache,
                                     XDG_CACHE_HOME=cache, **self.plugin_env):
                    times += row["samples_us"]
                    if "error" in row:
                        raise Failure(row["error"])
        for name, times in samples.items():
            self.add({"name": name, "size": size, "implementation": OURS, "samples_us": times})

    def time_command(self) -> None:
        options = self.options
        if not search(options.only, "command-stabilize") or SIZES["1080p"] not in options.sizes:
            return
        if not shutil.which("ffmpeg"):
            self.results.notes.append("Without ffmpeg, gst-cl stabilize has no clip to steady.")
            return
        for row in read_rows([sys.executable, str(HERE / "stabilize_files.py"),
                              str(options.build_dir / "gst/tools/gst-cl"), str(options.photo),
                              str(self.scratch), *([] if options.no_peers else options.peers)]):
            self.add(row)
            if "error" in row and row["implementation"] == OURS:
                raise Failure(row["error"])

    def time_peer(self, command: list[str], **env: str) -> None:
        rows = [f"{row['name']}/{row['size']}" for row in self.results.rows
                if row["implementation"] == OURS]
        settings = [str(self.scratch), str(self.options.seconds), str(self.options.rotate_mib)]
        for row in read_rows(command + settings + rows, **env):
            self.add(row)

    def build_opencv_tracker(self) -> dict[str, str]:
        library = str(self.scratch / "opencv_tracker.so")
        if not shutil.which("c++") or subprocess.run(
                ["c++", "-O2", "-shared", "-fPIC", "-I/usr/include/opencv4", "-o", library,
                 str(HERE / "opencv_tracker.cpp"), "-lopencv_video", "-lopencv_core"],
                capture_output=True).returncode:
            self.results.notes.append("Without OpenCV's C++ headers (libopencv-video-dev), its "
                                      "tracker on the CPU builds four pyramids a frame, not one.")
            return {}
        return {"BENCH_OPENCV_TRACKER": library}

    def time_opencv(self, mode: str) -> None:
        name, kind = self.results.about["device"], self.results.about["type"].upper()
        python = find_python("cv2")
        self.time_peer([python, str(HERE / "opencv_peer.py"), mode], BENCH_DEVICE_NAME=name,
                       OPENCV_OPENCL_DEVICE=f":{kind}:{name.split(':')[0]}", **KEEP_FREED_MEMORY,
                       **(self.build_opencv_tracker() if mode == "cpu" else {}))

    def time_npp(self) -> None:
        nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
        if "CUDA" not in self.results.about["opencl"]:
            raise Failure("the device is not NVIDIA's")
        if not nvcc:
            raise Failure("there is no nvcc")
        program = str(self.scratch / "npp_peer")
        libraries = Path(nvcc).resolve().parents[1] / "lib64"
        if subprocess.run([nvcc, "-O2", "-o", program, str(HERE / "npp_peer.cu"),
                           f"-Xlinker=-rpath={libraries}",
                           *(f"-l{name}" for name in NPP_LIBRARIES)]).returncode:
            raise Failure("nvcc could not build npp_peer.cu")
        self.time_peer([program])

    def time_peers(self) -> None:
        peers: dict[str, Callable[[], None]] = {
            "npp": self.time_npp,
            "opencv-opencl": lambda: self.time_opencv("opencl"),
            "opencv-cpu": lambda: self.time_opencv("cpu"),
            "vid.stab": lambda: self.time_peer([sys.executable, str(HERE / "vidstab_peer.py")]),
            "apriltag": lambda: self.time_peer(
                [find_python("apriltag"), str(HERE / "apriltag_peer.py")], **KEEP_FREED_MEMORY),
        }
        for peer in self.options.peers:
            try:
                peers[peer]()
            except (Failure, OSError) as failure:
                self.results.notes.append(f"{PEERS[peer]} is missing or incomplete: {failure}.")
                print(self.results.notes[-1], flush=True)


def main() -> int:
    options = parse_options()
    start = time.monotonic()
    failed = False

    with tempfile.TemporaryDirectory(prefix="gst-cl-bench-") as scratch:
        run = Run(options, Path(scratch))
        try:
            run.time_ours()
            run.time_first_frame()
            run.time_command()
        except (Failure, OSError) as failure:
            run.results.notes.append(f"gst-cl-bench FAILED: {failure}.")
            failed = True
        if "device" not in run.results.about:
            print(*run.results.notes, file=sys.stderr)
            return 1
        if not options.no_peers:
            run.time_peers()

    verdicts = targets.judge(run.results)
    options.json.write_text(json.dumps({**asdict(run.results), "targets": verdicts}, indent=1))
    report.print_report(run.results, verdicts)
    print(f"Wrote {options.json} after {time.monotonic() - start:.0f} s.")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
