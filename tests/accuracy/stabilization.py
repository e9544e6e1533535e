"""The shake that is left in hand-held clips, beside vid.stab's two passes at the same zoom. Shake
is the median acceleration of a frame's corners, in pixels a frame squared, averaged over the
clip."""
import cv2
import numpy as np

from harness import Figure, find_all, find_corners, track_with_opencv
from views import describe_framing, find_views, get_probes, measure_framing

MAX_FRAMES = 240


def read_clip(path):
    video, frames = cv2.VideoCapture(str(path)), []
    while len(frames) < MAX_FRAMES and video.grab():
        frames.append(cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2GRAY))
    return np.array(frames)


def measure_shake(frames):
    medians = []
    for i in range(1, len(frames) - 1):
        points = find_corners(frames[i], 100, 20)
        earlier, had = track_with_opencv(frames[i], frames[i - 1], points)
        later, has = track_with_opencv(frames[i], frames[i + 1], points)
        accelerations = np.hypot(*(earlier - 2 * points + later)[had & has].T)
        medians += [np.median(accelerations)] if len(accelerations) else []
    return np.mean(medians)


def compare(datasets):
    for path in find_all(datasets / "shaky", "*"):
        frames = read_clip(path)
        probes = get_probes(frames.shape[2], frames.shape[1])
        theirs, their_sources = find_views(frames, "")
        element = f"clstabilize zoom={measure_framing(their_sources, probes)[0]:.3f}"
        ours, sources = find_views(frames, element)
        live, _ = find_views(frames, f"{element} lookahead=0")
        yield Figure(f"Shake left in clip {path.stem}, of {measure_shake(frames):.2f}",
                     f"{measure_shake(ours):.2f} ({describe_framing(sources, probes)}); "
                     f"{measure_shake(live):.2f} with no delay",
                     f"vid.stab: {measure_shake(theirs):.2f} "
                     f"({describe_framing(their_sources, probes)})")
