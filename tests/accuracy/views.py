"""Finds where each part of a steadied frame came from, for any stabiliser. A stabiliser looks only
at the luma, so the chroma planes are given each pixel's coordinates, and are moved along."""
import subprocess
import tempfile
from pathlib import Path

import numpy as np

PROBE_ROWS, PROBE_COLUMNS = 7, 5
# A probe is the mean of a square of this side, which makes up for the samples' 8 bits.
PROBE_SIDE = 20
LEVELS = 250


def get_corners(side, count):
    return [side * (i + 1) // (count + 1) - PROBE_SIDE // 2 for i in range(count)]


def read_probes(planes):
    """The means of planes of ... x height x width, as ... x rows x columns."""
    height, width = planes.shape[-2:]
    return np.stack([np.stack([planes[..., y:y + PROBE_SIDE, x:x + PROBE_SIDE].mean((-1, -2))
                               for x in get_corners(width, PROBE_COLUMNS)], -1)
                     for y in get_corners(height, PROBE_ROWS)], -2)


def get_probes(width, height):
    """The probes' places, as rows x columns x 2."""
    return np.moveaxis(read_probes(np.mgrid[:height, :width][::-1]), 0, -1)


def run(tool, width, height, rate, folder):
    if tool.startswith("clstabilize"):
        subprocess.run(f"gst-launch-1.0 -q filesrc location=in ! rawvideoparse format=y444 "
                       f"width={width} height={height} framerate={rate}/1 ! {tool} "
                       "! filesink location=out".split(), cwd=folder, check=True)
        return
    raw = "-f rawvideo -pix_fmt yuv444p"
    for stage in "vidstabdetect", "vidstabtransform":
        subprocess.run(f"ffmpeg -v error -y {raw} -s {width}x{height} -r {rate} -i in "
                       f"-vf {stage}{'=' if tool else ''}{tool} {raw} out".split(),
                       cwd=folder, check=True)


def find_views(frames, tool, rate=30):
    """Runs clstabilize, or else vid.stab with these options. Gives the steadied frames, and for
    each of their probes the place in the input, as frames x rows x columns x 2."""
    count, height, width = frames.shape
    scale = LEVELS / np.array([width, height])
    dither = np.random.default_rng(0).random((2, height, width))
    coordinates = np.uint8(np.mgrid[:height, :width][::-1] * scale[:, None, None] + dither)
    with tempfile.TemporaryDirectory() as folder:
        with open(Path(folder, "in"), "wb") as file:
            for frame in frames:
                file.write(frame.tobytes() + coordinates.tobytes())
        run(tool, width, height, rate, folder)
        planes = np.fromfile(Path(folder, "out"), np.uint8).reshape(count, 3, height, width)
    return planes[:, 0].copy(), np.moveaxis(read_probes(planes[:, 1:]), 1, -1) / scale


def measure_framing(sources, probes):
    """The median zoom, and the most by which a frame is stretched more one way than the other."""
    basis = np.c_[probes.reshape(-1, 2), np.ones(probes.size // 2)]
    affine = np.linalg.pinv(basis) @ sources.reshape(len(sources), -1, 2)
    most, least = np.linalg.svd(affine[:, :2], compute_uv=False).T
    return 1 / np.median(np.sqrt(most * least)), np.max(most / least) - 1


def describe_framing(sources, probes):
    zoom, distortion = measure_framing(sources, probes)
    return f"crops {abs(1 - 1 / zoom):.0%}, distorts {distortion:.1%}"
