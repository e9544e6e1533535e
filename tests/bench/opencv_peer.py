"""Times OpenCV on the pictures that gst-cl-bench exported, and prints a line of JSON a row.

usage: opencv_peer.py cpu|opencl FOLDER SECONDS ROTATED_MIB NAME/WxH...

Outputs are allocated beforehand. Where OpenCV has several ways to do a job, the fastest counts.
"""

import json
import os
import statistics
import sys
import time
from typing import Any

import cv2  # type: ignore

import opencv_features
import opencv_flow
import opencv_maps
import opencv_pixels
import opencv_tags
from opencv_scene import Job, Scene, Step

JOBS = {**opencv_features.JOBS, **opencv_flow.JOBS, **opencv_maps.JOBS, **opencv_pixels.JOBS,
        **opencv_tags.JOBS}
MIN_SAMPLES, MAX_SAMPLES = 3, 9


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
