"""The shake that is left in hand-held clips, beside vid.stab's two passes at the same zoom. Shake
is the median acceleration of a frame's corners, in pixels a frame squared, averaged over the
clip."""
import subprocess
import tempfile

import cv2
import numpy as np

from harness import Figure, find_all, find_corners, run_to_frames, track_with_opencv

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


def measure_zoom(frames, steadied):
    orb, matcher, zooms = cv2.ORB_create(1000), cv2.BFMatcher(cv2.NORM_HAMMING, True), []
    for old, new in zip(frames[::12], steadied[::12]):
        old_points, old_descriptors = orb.detectAndCompute(old, None)
        new_points, new_descriptors = orb.detectAndCompute(new, None)
        pairs = np.float32([(old_points[match.queryIdx].pt, new_points[match.trainIdx].pt)
                            for match in matcher.match(old_descriptors, new_descriptors)])
        similarity, _ = cv2.estimateAffinePartial2D(pairs[:, 0].copy(), pairs[:, 1].copy())
        zooms.append(np.linalg.norm(similarity[0, :2]))
    return np.median(zooms)


def run_vidstab(frames):
    raw = ["-f", "rawvideo", "-pix_fmt", "gray"]
    ffmpeg = ["ffmpeg", "-v", "error", *raw, "-s", "{2}x{1}".format(*frames.shape), "-i", "-"]
    with tempfile.TemporaryDirectory() as folder:
        for stage in "vidstabdetect", "vidstabtransform":
            result = subprocess.run([*ffmpeg, "-vf", f"format=yuv420p,{stage}", *raw, "-"],
                                    input=frames.tobytes(), stdout=subprocess.PIPE, cwd=folder,
                                    check=True).stdout
    return np.frombuffer(result, np.uint8).reshape(frames.shape)


def compare(datasets):
    for path in find_all(datasets / "shaky", "*"):
        frames = read_clip(path)
        theirs = run_vidstab(frames)
        element = f"clstabilize zoom={measure_zoom(frames, theirs):.3f}"
        ahead, live = (measure_shake(run_to_frames(f"{element} lookahead={count}", frames))
                       for count in (15, 0))
        yield Figure(f"Shake left in clip {path.stem}, of {measure_shake(frames):.2f}",
                     f"{ahead:.2f}; {live:.2f} with no delay",
                     f"vid.stab: {measure_shake(theirs):.2f}")
