"""OpenCV's counterparts of clflow."""

from functools import partial

import cv2  # type: ignore
import numpy as np  # type: ignore

from opencv_scene import Image, Job, Scene, fetch


def check(found: Image) -> dict[str, int]:
    """The whole picture makes one step."""
    flow = fetch(found).reshape(-1, 2)
    step = np.median(flow, axis=0)
    if not step.any():
        raise ValueError("Nothing moved.")
    return {"right_pixels": int(np.sum(np.linalg.norm(flow - step, axis=1) <= 1))}


def flow(preset: int, scene: Scene) -> Job:
    """DIS would take an output that is given to it for a first guess, so it makes its own."""
    frames = [scene.place(frame) for frame in scene.grays("gliding")]
    dis = cv2.DISOpticalFlow_create(preset)
    count = len(frames)
    return Job(count, [lambda i: dis.calc(frames[i], frames[(i + 1) % count], None)], check)


JOBS = {"flow-accurate": partial(flow, cv2.DISOPTICAL_FLOW_PRESET_MEDIUM),
        "flow-fast": partial(flow, cv2.DISOPTICAL_FLOW_PRESET_FAST)}
