"""Times OpenCV on the pictures that gst-cl-bench exported, and prints a line of JSON a row.

usage: opencv_peer.py cpu|opencl FOLDER SECONDS ROTATED_MIB NAME/WxH...

Outputs are allocated beforehand. Where OpenCV has several ways to do a job, the fastest counts.
"""

import json
import os
import statistics
import sys
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Callable

import cv2  # type: ignore
import numpy as np  # type: ignore

# These agree with the C program.
ODD_CUT = 5
PYRAMID_LEVELS = 5
TENSOR_SIDE = 640
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
MAX_TRACKS = 1000
MAX_SAMPLES = 9

MIN_SAMPLES = 3
# OpenCV refuses a quality of 0.
LEAST_QUALITY = 1e-12

Image = Any  # An array, or a cv2.UMat.
Step = Callable[[int], Any]


@dataclass
class Job:
    n_slots: int
    forms: list[Step]
    # Judges what a step returned for slot 0, and gives facts about it.
    check: Callable[[Any], dict[str, int]]


@dataclass
class Scene:
    folder: str
    size: str
    on_device: bool
    rotated_bytes: int
    width: int = field(init=False)
    height: int = field(init=False)

    def __post_init__(self) -> None:
        self.width, self.height = map(int, self.size.split("x"))

    def read(self, name: str, *shape: int) -> Image:
        return np.fromfile(f"{self.folder}/{self.size}.{name}", np.uint8).reshape(shape)

    def grays(self, name: str, cut: int = 0) -> list[Image]:
        return list(self.read(name, -1, self.height, self.width)[:, :, :self.width - cut])

    def count_slots(self, frame_bytes: int, unit: int = 1) -> int:
        return (self.rotated_bytes // (frame_bytes * unit) + 1) * unit

    def place(self, picture: Image) -> Image:
        return cv2.UMat(np.ascontiguousarray(picture)) if self.on_device else picture.copy()

    def ring(self, count: int, *pictures: Image) -> list[Image]:
        return [self.place(pictures[i % len(pictures)]) for i in range(count)]

    def outputs(self, count: int, like: Image) -> list[Image]:
        return self.ring(count, np.ones_like(like))


def fetch(image: Image) -> Image:
    return image.get() if isinstance(image, cv2.UMat) else image


def check_pictures(expected: list[Image], actual: list[Image]) -> dict[str, int]:
    for want, got in zip(expected, actual, strict=True):
        tolerance = 1 if want.dtype == np.uint8 else 0.05
        if cv2.norm(want, fetch(got), cv2.NORM_L1) > tolerance * want.size:
            raise ValueError("The output is wrong.")
    return {}


def find_corners(gray: Image, limit: int, size: int, quality: float) -> Image:
    return cv2.goodFeaturesToTrack(gray, limit, quality, 10, mask=None, blockSize=size,
                                   gradientSize=size, useHarrisDetector=True, k=0.04)


def corners(scene: Scene, source: str = "stepping", size: int = 3, quality: float = 0.01,
            cut: int = 0) -> Job:
    pictures = scene.grays(source, cut)
    count = scene.count_slots(pictures[0].nbytes, len(pictures))
    grays = scene.ring(count, *pictures)
    return Job(count, [lambda i: fetch(find_corners(grays[i], 0, size, quality))],
               lambda found: {"corners": len(found)})


def corner_score(scene: Scene) -> Job:
    gray = scene.grays("stepping")[0]
    expected = cv2.cornerHarris(gray, 3, 3, 0.04)
    count = scene.count_slots(gray.nbytes + expected.nbytes)
    grays, scores = scene.ring(count, gray), scene.outputs(count, expected)
    return Job(count, [lambda i: [cv2.cornerHarris(grays[i], 3, 3, 0.04, scores[i])]],
               partial(check_pictures, [expected]))


def track(scene: Scene) -> Job:
    """The Python binding takes no ready pyramids, so each direction builds its own."""
    pictures = scene.grays("gliding")
    count = scene.count_slots(pictures[0].nbytes, len(pictures))
    grays = scene.ring(count, *pictures)
    flow = partial(cv2.calcOpticalFlowPyrLK, winSize=(21, 21), maxLevel=3,
                   criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 0.01))

    def step(i: int) -> int:
        old, new = grays[i], grays[(i + 1) % count]
        start = find_corners(old, MAX_TRACKS, 3, 0.01)
        end, found, _ = flow(old, new, start, None)
        back, found_back, _ = flow(new, old, end, None)
        fetch(end)
        kept = (fetch(found) & fetch(found_back)).ravel() > 0
        misses = fetch(back).reshape(-1, 2)[kept] - fetch(start).reshape(-1, 2)[kept]
        return int(np.sum(np.linalg.norm(misses, axis=1) <= 1))

    return Job(count, [step], lambda survivors: {"tracks": survivors})


def pyramid(scene: Scene, cut: int = 0) -> Job:
    expected = [np.ascontiguousarray(scene.grays("stepping", cut)[0])]
    while len(expected) < PYRAMID_LEVELS:
        expected.append(cv2.pyrDown(expected[-1]))
    count = scene.count_slots(sum(level.nbytes for level in expected))
    rings = [scene.ring(count, expected[0])] + [scene.outputs(count, e) for e in expected[1:]]
    pairs = list(zip(rings, rings[1:]))
    return Job(count, [lambda i: [cv2.pyrDown(above[i], below[i]) for above, below in pairs]],
               partial(check_pictures, expected[1:]))


def split(scene: Scene) -> Job:
    rgba = scene.read("rgba", scene.height, scene.width, 4)
    expected = list(cv2.split(rgba))
    count = scene.count_slots(2 * rgba.nbytes)
    frames = scene.ring(count, rgba)
    planes = [scene.outputs(4, expected[0]) for _ in range(count)]
    return Job(count, [lambda i: cv2.split(frames[i], planes[i])],
               partial(check_pictures, expected))


def merge(scene: Scene) -> Job:
    rgba = scene.read("rgba", scene.height, scene.width, 4)
    count = scene.count_slots(2 * rgba.nbytes)
    planes = [scene.ring(4, *cv2.split(rgba)) for _ in range(count)]
    frames = scene.outputs(count, rgba)
    return Job(count, [lambda i: [cv2.merge(planes[i], frames[i])]],
               partial(check_pictures, [rgba]))


def from_nv12(scene: Scene, code: int) -> Job:
    nv12 = scene.read("nv12", -1, scene.width)
    expected = cv2.cvtColor(nv12, code)
    count = scene.count_slots(nv12.nbytes + expected.nbytes)
    frames, results = scene.ring(count, nv12), scene.outputs(count, expected)
    return Job(count, [lambda i: [cv2.cvtColor(frames[i], code, results[i])]],
               partial(check_pictures, [expected]))


def to_float(scene: Scene) -> Job:
    """The Python binding lacks Mat::convertTo. On the CPU, numpy's cast is one stand-in."""
    gray = scene.grays("stepping")[0]
    expected = gray.astype(np.float32)
    count = scene.count_slots(gray.nbytes + expected.nbytes)
    grays, results = scene.ring(count, gray), scene.outputs(count, expected)
    table = scene.place(np.arange(256, dtype=np.float32))

    def cast(i: int) -> list[Image]:
        np.copyto(results[i], grays[i])
        return [results[i]]

    forms: list[Step] = [
        lambda i: [cv2.LUT(grays[i], table, results[i])],
        lambda i: [cv2.addWeighted(grays[i], 1, grays[i], 0, 0, results[i], cv2.CV_32F)],
    ]
    return Job(count, forms if scene.on_device else forms + [cast],
               partial(check_pictures, [expected]))


def to_tensor(scene: Scene) -> Job:
    nv12 = scene.read("nv12", -1, scene.width)
    sides = (TENSOR_SIDE, TENSOR_SIDE)
    rgb = cv2.cvtColor(nv12, cv2.COLOR_YUV2RGB_NV12)
    small = cv2.resize(rgb, sides)
    tables = [((np.arange(256) / 255 - m) / s).astype(np.float32) for m, s in zip(MEAN, STD)]
    expected = [table[plane] for table, plane in zip(tables, cv2.split(small))]

    count = scene.count_slots(nv12.nbytes + 3 * expected[0].nbytes)
    frames = scene.ring(count, nv12)
    tensors = [scene.outputs(3, expected[0]) for _ in range(count)]
    # An application would reuse these, and a cache may hold them.
    planes, tables = scene.outputs(3, small[:, :, 0]), scene.ring(3, *tables)
    rgb, small = scene.place(rgb), scene.place(small)

    def step(i: int) -> list[Image]:
        cv2.resize(cv2.cvtColor(frames[i], cv2.COLOR_YUV2RGB_NV12, rgb), sides, small)
        return [cv2.LUT(*args) for args in zip(cv2.split(small, planes), tables, tensors[i])]

    return Job(count, [step], partial(check_pictures, expected))


JOBS: dict[str, Callable[[Scene], Job]] = {
    "corners": corners,
    "corner-score": corner_score,
    "corners-5x5": partial(corners, size=5),
    "corners-7x7": partial(corners, size=7),
    "corners-odd": partial(corners, cut=ODD_CUT),
    "corners-noise": partial(corners, source="noise", quality=LEAST_QUALITY),
    "track": track,
    "pyramid": pyramid,
    "pyramid-odd": partial(pyramid, cut=ODD_CUT),
    "split-rgba": split,
    "merge-rgba": merge,
    "nv12-to-rgb": partial(from_nv12, code=cv2.COLOR_YUV2RGB_NV12),
    "nv12-to-rgba": partial(from_nv12, code=cv2.COLOR_YUV2RGBA_NV12),
    "uint8-to-float32": to_float,
    "nv12-to-tensor": to_tensor,
}


def time_step(step: Step, n_slots: int, seconds: float) -> list[float]:
    """Gives the means of batches, in microseconds a frame."""
    done = 1

    def run(count: int) -> float:
        nonlocal done
        start = time.perf_counter()
        for frame in range(done, done + count):
            step(frame % n_slots)
        cv2.ocl.finish()
        done += count
        return time.perf_counter() - start

    batch_time, batch = seconds / MAX_SAMPLES, 1
    while (spent := run(batch)) < batch_time / 4:
        batch *= 2
    batch = int(batch * batch_time / spent) + 1

    times: list[float] = []
    while len(times) < (MAX_SAMPLES if sum(times) < seconds else MIN_SAMPLES):
        times.append(run(batch))
    return sorted(spent / batch * 1e6 for spent in times)


def measure(job: Job, seconds: float) -> dict[str, Any]:
    results = []
    for step in job.forms:
        facts = job.check(step(0))
        results.append({"samples_us": time_step(step, job.n_slots, seconds), **facts})
    return min(results, key=lambda result: statistics.median(result["samples_us"]))


def describe(on_device: bool) -> str:
    if not on_device:
        return f"{cv2.__version__}, {cv2.getNumThreads()} threads"
    if not cv2.ocl.useOpenCL():
        sys.exit("OpenCV has no OpenCL device.")
    name, wanted = cv2.ocl.Device.getDefault().name(), os.environ["BENCH_DEVICE_NAME"]
    if name.strip() != wanted.strip():
        sys.exit(f"OpenCV chose {name}, not {wanted}.")
    return f"{cv2.__version__} on {name}"


def main() -> None:
    mode, folder, seconds, rotated_mib, *rows = sys.argv[1:]
    on_device = mode == "opencl"

    def emit(name: str, size: str, **facts: Any) -> None:
        row = {"name": name, "size": size, "implementation": f"opencv-{mode}", **facts}
        print(json.dumps(row), flush=True)

    cv2.ocl.setUseOpenCL(on_device)
    emit("about", "", version=describe(on_device))
    for name, size in (row.split("/") for row in rows):
        if name in JOBS:
            scene = Scene(folder, size, on_device, int(rotated_mib) << 20)
            try:
                emit(name, size, **measure(JOBS[name](scene), float(seconds)))
            except (cv2.error, TypeError, ValueError) as error:
                emit(name, size, error=" ".join(str(error).split()))


if __name__ == "__main__":
    main()
