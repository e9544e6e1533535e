"""The pictures that gst-cl-bench exported, placed where OpenCV's jobs want them."""

from dataclasses import dataclass, field
from typing import Any, Callable

import cv2  # type: ignore
import numpy as np  # type: ignore

# This agrees with the C program.
ODD_CUT = 5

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
