"""The project's goals for speed and memory, and whether a run meets them."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Callable

from results import CEILING, OURS, PEERS, SIZES, Results, count_pixels

OPENCV = ("opencv-cpu", "opencv-opencl")
WARPS = ("warp-gray", "warp-rgba", "undistort-gray", "undistort-rgba")


class NotMeasured(Exception):
    pass


@dataclass
class Target:
    work: str
    unit: str
    measure: Callable[[Results], float]
    least: float | None = None
    most: float | None = None


def get(results: Results, name: str, size: str, key: str = "median_us", who: str = OURS) -> float:
    row = results.find(name, size, who)
    if not row:
        raise NotMeasured
    return float(row[key])


def faster(name: str, size: str, peer: str, least: float) -> Target:
    return Target(f"{name} {size}", f"x {PEERS[peer]}",
                  lambda r: get(r, name, size, who=peer) / get(r, name, size), least=least)


def faster_than_opencv(name: str, size: str, least: float) -> Target:
    """Against the better of OpenCV's two paths."""
    return Target(f"{name} {size}", "x OpenCV's better path",
                  lambda r: min(get(r, name, size, who=peer) for peer in OPENCV)
                  / get(r, name, size), least=least)


def within(name: str, size: str, microseconds: float) -> Target:
    return Target(f"{name} {size}", "us", lambda r: get(r, name, size), most=microseconds)


def rate(name: str, least: float, size: str = "1080p") -> Target:
    return Target(f"{name} {size}", "frames/s", lambda r: 1e6 / get(r, name, size), least=least)


def at_most(name: str, key: str, unit: str, most: float) -> Target:
    return Target(f"{name} 1080p", unit, lambda r: get(r, name, "1080p", key), most=most)


def near_copy(name: str, most: float = 1.25) -> Target:
    return Target(f"{name} 4K", "x the copy's time",
                  lambda r: get(r, name, "4K") / get(r, "copy-rgba", "4K", who=CEILING), most=most)


def linear(name: str, key: str, unit: str) -> Target:
    return Target(f"{name} 4K", f"x the {unit} at 1080p",
                  lambda r: get(r, name, "4K", key) / get(r, name, "1080p", key), most=4.5)


def per_pixel(name: str, key: str, results: Results) -> float:
    return get(results, name, "1080p", key) / count_pixels(SIZES["1080p"])


def share_of_upload(results: Results) -> float:
    """Both rows move one luma plane a frame."""
    return 100 * (get(results, "upload-pinned", "1080p", who=CEILING)
                  / get(results, "pipeline-corners-x16", "1080p"))


ON_ANY_DEVICE = [
    near_copy("split-rgba"),
    near_copy("merge-rgba"),
    at_most("nv12-to-tensor", "launches", "launches", 1),
    at_most("crops", "launches", "launches", 1),
    linear("corners", "median_us", "time"),
    linear("corners-noise", "median_us", "time"),
    linear("corners", "scratch_bytes", "memory"),
    *(linear(name, "median_us", "time")
      for name in (*WARPS, "equalize-clahe", "orb", "pipeline-stabilize", "pipeline-odometry")),
    linear("disparity", "median_us", "time"),
    at_most("disparity", "bytes_per_disparity", "bytes a pixel and disparity", 5),
    linear("flow-accurate", "median_us", "time"),
    linear("orb", "scratch_bytes", "memory"),
    Target("corners 1080p", "bytes a pixel", partial(per_pixel, "corners", "scratch_bytes"),
           most=6),
    # The tracks' positions go up too.
    Target("pipeline-track 1080p", "luma planes uploaded",
           partial(per_pixel, "pipeline-track", "uploaded_bytes"), most=1.01),
]

BY_DEVICE_TYPE = {
    "gpu": [
        faster("corners", "1080p", "opencv-opencl", 20),
        faster("corners", "4K", "opencv-opencl", 20),
        faster("corner-score", "4K", "npp", 2),
        faster("pyramid", "4K", "npp", 2),
        faster("nv12-to-rgb", "4K", "npp", 1),
        faster("uint8-to-float32", "4K", "npp", 1),
        within("nv12-to-tensor", "1080p", 15),
        rate("pipeline-corners", 4000),
        rate("pipeline-corners-foreign", 4000),
        Target("pipeline-corners-x16 1080p", "% of the upload rate", share_of_upload, least=80),
        rate("track", 2000),
        rate("pipeline-track", 5000),
        rate("pipeline-track-alone", 7000),
        rate("pipeline-track-anchored", 5000),
        rate("pipeline-stereo-odometry", 1500, "1242x376"),
        faster("track", "1080p", "opencv-opencl", 10),
        within("corners", "4K", 150),
        within("corners-noise", "4K", 2000),
        *(faster(name, "4K", "npp", 1.5) for name in WARPS),
        faster("debayer-bilinear", "4K", "npp", 1.3),
        within("debayer-directional", "4K", 50),
        within("crops", "1080p", 30),
        within("disparity", "1242x376", 900),
        within("disparity", "1080p", 2400),
        within("flow-accurate", "1080p", 1500),
        within("flow-fast", "1080p", 400),
        within("orb", "1080p", 400),
        faster_than_opencv("orb", "1080p", 50),
        within("match", "1080p", 100),
        within("tags", "1080p", 600),
        faster("homography", "1080p", "opencv-cpu", 5),
        rate("pipeline-stabilize", 4000),
        rate("pipeline-odometry", 2000),
        near_copy("kernel-gradient", 1.5),
    ],
    "cpu": [
        faster("corners", "1080p", "opencv-cpu", 6),
        faster("corners", "4K", "opencv-cpu", 6),
        faster("pyramid", "4K", "opencv-cpu", 1),
        faster("nv12-to-rgb", "4K", "opencv-cpu", 1.2),
        faster("uint8-to-float32", "4K", "opencv-cpu", 1.2),
        faster("pipeline-convert", "4K", "videoconvert", 4),
        faster("nv12-to-tensor", "1080p", "opencv-cpu", 3),
        faster("disparity", "1080p", "opencv-cpu", 1),
        faster("flow-fast", "1080p", "opencv-cpu", 1.5),
        faster("track", "1080p", "opencv-cpu", 2),
        faster("pipeline-track", "1080p", "opencv-cpu", 5),
        faster("pipeline-track-alone", "1080p", "opencv-cpu", 8),
        faster("pipeline-stereo-odometry", "1242x376", "opencv-cpu", 3),
        *(faster(name, "4K", "opencv-cpu", 1) for name in (*WARPS, "fisheye-gray")),
        faster("equalize-clahe", "1080p", "opencv-cpu", 1),
        faster("equalize-global", "1080p", "opencv-cpu", 1),
        faster("nv12-to-rgba", "1080p", "opencv-cpu", 1),
        near_copy("kernel-gradient", 3),
        faster("pipeline-debayer", "4K", "bayer2rgb", 1),
        faster("crops", "1080p", "opencv-cpu", 2),
        faster("orb", "1080p", "opencv-cpu", 3),
        faster("match", "1080p", "opencv-cpu", 3),
        faster("tags", "1080p", "apriltag", 2),
        faster("homography", "1080p", "opencv-cpu", 3),
        faster("pipeline-stabilize", "1080p", "vid.stab", 10),
        faster("command-stabilize", "1080p", "vid.stab", 2),
        faster("pipeline-odometry", "1080p", "opencv-cpu", 4),
    ],
}


def judge(results: Results) -> list[dict[str, Any]]:
    """`value` and `met` are None where the run lacks a row that the target needs."""
    verdicts = []
    for target in BY_DEVICE_TYPE[results.about["type"]] + ON_ANY_DEVICE:
        try:
            value = target.measure(results)
        except NotMeasured:
            value = None
        met = None if value is None else ((target.least is None or value >= target.least)
                                          and (target.most is None or value <= target.most))
        goal = f"<= {target.most:g}" if target.least is None else f">= {target.least:g}"
        verdicts.append({"work": target.work, "goal": goal, "unit": target.unit, "value": value,
                         "met": met})
    return verdicts
