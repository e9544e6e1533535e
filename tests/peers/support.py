"""What the comparisons with OpenCV share. Importing this skips the test where OpenCV is missing."""
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Sequence

MESON_SKIP = 77

try:
    import cv2 as cv2  # type: ignore
    import numpy as np
    from numpy.typing import NDArray
except ImportError as missing:
    print(f"Skipped: {missing}. On Debian, install python3-opencv.")
    sys.exit(MESON_SKIP)

Array = NDArray[Any]

ROOT = Path(__file__).resolve().parents[2]
PHOTOS = ["camera.png", "coffee.png"]


def read_photo(name: str, flags: int = cv2.IMREAD_GRAYSCALE) -> Array:
    photo: Array = cv2.imread(str(ROOT / "tests" / "data" / name), flags)
    return photo


def make_motion(picture: Array, dx: float, dy: float, degrees: float = 0, zoom: float = 1) -> Array:
    """The 2x3 matrix that turns clockwise and zooms about the middle, and then shifts."""
    height, width = picture.shape[:2]
    matrix: Array = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -degrees, zoom)
    matrix[:, 2] += (dx, dy)
    return matrix


def warp(picture: Array, matrix: Array) -> Array:
    moved: Array = cv2.warpAffine(picture, matrix, picture.shape[1::-1],
                                  borderMode=cv2.BORDER_REFLECT_101)
    return moved


def run(frames: Sequence[Array], elements: str) -> bytes:
    """What comes out of the elements for these gray or RGB frames."""
    height, width = frames[0].shape[:2]
    video_format = "gray8" if frames[0].ndim == 2 else "rgb"
    assert frames[0][0].nbytes % 4 == 0, "GStreamer would expect padded rows"

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(b"".join(frame.tobytes() for frame in frames))
        pipeline = (f"filesrc location=in ! rawvideoparse format={video_format} width={width} "
                    f"height={height} ! {elements} ! filesink location=out")
        subprocess.run(["gst-launch-1.0", "-q", *pipeline.split()], cwd=folder, check=True)
        return Path(folder, "out").read_bytes()


def find_keypoints(frames: Sequence[Array], elements: str) -> list[list[dict[str, float]]]:
    lines = run(frames, f"{elements} ! clkeypointenc").splitlines()
    assert len(lines) == len(frames)
    return [json.loads(line)["keypoints"] for line in lines]


def get_positions(keypoints: Sequence[dict[str, float]]) -> Array:
    return np.array([(point["x"], point["y"]) for point in keypoints], np.float32)
