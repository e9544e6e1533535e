#!/usr/bin/env python3
"""Prints how the picture shifts, turns and zooms from each frame of a video to the next.

usage: camera_motion.py FILE|URI

The output is CSV. The shift is that of the picture's middle, in pixels, and the turn is clockwise.
A frame with too few tracks, such as the first or the one after a cut, has no row.
It needs PyGObject and NumPy, and no binding of gst-cl's own.
"""
import sys
from typing import Any, Iterator, NamedTuple, Optional

import gi  # type: ignore
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # type: ignore # noqa: E402

PIPELINE = """uridecodebin name=source ! clpyramid ! clharris method=min-eigen ! cltrack
    ! appsink name=sink sync=false max-buffers=4"""

KEYPOINT_FIELDS = {
    "names": ["x", "y", "dx", "dy", "age"],
    "formats": ["<f4", "<f4", "<f4", "<f4", "<u4"],
    "offsets": [0, 4, 24, 28, 32],
}

MIN_TRACKS = 10
TRIALS = 100
TOLERANCE = 1.0  # pixels

Points = NDArray[np.complex128]


class Motion(NamedTuple):
    """With points as complex numbers, z goes to factor * z + shift."""

    factor: complex
    shift: complex
    n_tracks: int


def read_tracks(buffer: Any) -> tuple[Points, Points]:
    """Where the followed tracks were and where they are, from the middle of the picture."""
    meta = buffer.get_custom_meta("GstClKeypointMeta").get_structure()
    # A later release may append fields, so the size of a record comes from the meta.
    record = np.dtype({**KEYPOINT_FIELDS, "itemsize": meta.get_value("stride")})  # type: ignore
    tracks = np.frombuffer(meta.get_value("points").get_data(), record, meta.get_value("count"))
    tracks = tracks[tracks["age"] > 0]

    middle = complex(meta.get_value("width") - 1, meta.get_value("height") - 1) / 2
    after = (tracks["x"] + 1j * tracks["y"]).astype(np.complex128) - middle
    return after - (tracks["dx"] + 1j * tracks["dy"]), after


def fit(before: Points, after: Points) -> Motion:
    """The motion with the least squared error."""
    terms = np.column_stack([before, np.ones_like(before)])
    factor, shift = np.linalg.lstsq(terms, after, rcond=None)[0]
    return Motion(factor, shift, len(before))


def estimate(before: Points, after: Points) -> Optional[Motion]:
    """The motion that most tracks agree on (RANSAC), so that things which move do not count."""
    if len(before) < MIN_TRACKS:
        return None

    random = np.random.default_rng(0)
    best = np.zeros(len(before), bool)
    for _ in range(TRIALS):
        pair = random.choice(len(before), 2, replace=False)
        guess = fit(before[pair], after[pair])
        agree = np.abs(guess.factor * before + guess.shift - after) < TOLERANCE
        if agree.sum() > best.sum():
            best = agree
    return fit(before[best], after[best]) if best.sum() >= MIN_TRACKS else None


def read_frames(uri: str) -> Iterator[Any]:
    pipeline = Gst.parse_launch(PIPELINE)
    pipeline.get_by_name("source").set_property("uri", uri)
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            sample = sink.emit("try-pull-sample", Gst.SECOND // 10)
            failure = pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
            if failure:
                sys.exit(failure.parse_error()[0].message)
            if sample:
                yield sample.get_buffer()
            elif sink.get_property("eos"):
                return
    finally:
        pipeline.set_state(Gst.State.NULL)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Gst.init(None)
    uri = sys.argv[1] if Gst.uri_is_valid(sys.argv[1]) else Gst.filename_to_uri(sys.argv[1])

    print("frame,dx,dy,degrees,zoom,tracks")
    for frame, buffer in enumerate(read_frames(uri)):
        motion = estimate(*read_tracks(buffer))
        if motion:
            degrees = np.angle(motion.factor, deg=True)
            print(f"{frame},{motion.shift.real:.3f},{motion.shift.imag:.3f},"
                  f"{degrees:.4f},{abs(motion.factor):.5f},{motion.n_tracks}")


if __name__ == "__main__":
    main()
