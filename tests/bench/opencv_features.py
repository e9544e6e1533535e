"""OpenCV's jobs that find, follow and match points."""

import ctypes
import os
from functools import partial
from typing import Callable

import cv2  # type: ignore
import numpy as np  # type: ignore

from opencv_scene import ODD_CUT, Image, Job, Scene, check_pictures, fetch

# These agree with the C program.
POINTS = 1000
FEATURES = 2000

# OpenCV refuses a quality of 0.
LEAST_QUALITY = 1e-12

# Follows points from one frame into another and back. Gives those that came back, at both ends.
Tracker = Callable[[Image, Image, Image], tuple[Image, Image]]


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


def follow_all(old: Image, new: Image, start: Image) -> tuple[Image, Image]:
    """Gives every point's end, and whether it came back.

    Each direction builds its own pyramids. OpenCV's OpenCL path takes no ready ones.
    """
    flow = partial(cv2.calcOpticalFlowPyrLK, winSize=(21, 21), maxLevel=3,
                   criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 0.01))
    end, went, _ = flow(old, new, start, None)
    back, came_back, _ = flow(new, old, end, None)
    starts, ends, returns = (fetch(points).reshape(-1, 2) for points in (start, end, back))
    kept = (fetch(went) & fetch(came_back)).ravel() > 0
    kept &= np.linalg.norm(returns - starts, axis=1) <= 1
    return ends, kept


def follow(old: Image, new: Image, start: Image) -> tuple[Image, Image]:
    ends, kept = follow_all(old, new, start)
    return fetch(start).reshape(-1, 2)[kept], ends[kept]


def get_trackers(scene: Scene) -> list[Tracker]:
    """On the CPU, opencv_tracker.cpp builds one pyramid a frame, if run.py could compile it."""
    if scene.on_device or "BENCH_OPENCV_TRACKER" not in os.environ:
        return [follow]
    library = ctypes.CDLL(os.environ["BENCH_OPENCV_TRACKER"])

    def follow_with_one_pyramid(old: Image, new: Image, start: Image) -> tuple[Image, Image]:
        starts = start.reshape(-1, 2)
        ends, kept = np.empty_like(starts), np.zeros(len(starts), bool)
        library.follow(new.ctypes, scene.width, scene.height, len(starts), starts.ctypes,
                       ends.ctypes, kept.ctypes)
        return starts[kept], ends[kept]

    return [follow, follow_with_one_pyramid]


def track(scene: Scene, source: str, detect: Callable[[Image], Image],
          finish: Callable[[Image, Image], int]) -> Job:
    pictures = scene.grays(source)
    count = scene.count_slots(pictures[0].nbytes, len(pictures))
    grays = scene.ring(count, *pictures)

    def step(tracker: Tracker, i: int) -> int:
        return finish(*tracker(grays[i], grays[(i + 1) % count], detect(grays[i])))

    forms = [partial(step, tracker) for tracker in get_trackers(scene)]
    for form in forms:
        form(count - 1)
    return Job(count, list(forms), lambda survivors: {"tracks": survivors})


def plain_tracks(scene: Scene) -> Job:
    return track(scene, "gliding", lambda gray: find_corners(gray, POINTS, 3, 0.01),
                 lambda starts, ends: len(ends))


def lasting_tracks(scene: Scene) -> Job:
    """Hardly a track ends here, so cltrack does not search for corners, and neither does this."""
    found = cv2.goodFeaturesToTrack(scene.grays("gliding")[0], POINTS, 0.01, 10)
    return track(scene, "gliding", lambda gray: found, lambda starts, ends: len(ends))


def renewed_tracks(scene: Scene) -> Job:
    return track(scene, "crossed", lambda gray: cv2.goodFeaturesToTrack(gray, POINTS, 0.01, 10),
                 lambda starts, ends: len(ends))


def odometry(scene: Scene) -> Job:
    camera = np.array([[scene.width, 0, scene.width / 2], [0, scene.width, scene.height / 2],
                       [0, 0, 1]])

    def find_pose(starts: Image, ends: Image) -> int:
        if len(starts) == 0:
            return 0
        essential, inliers = cv2.findEssentialMat(starts, ends, camera, cv2.RANSAC, 0.999, 1)
        cv2.recoverPose(essential[:3], starts, ends, camera, mask=inliers.copy())
        return int(np.count_nonzero(inliers))

    return track(scene, "parallax", lambda gray: cv2.goodFeaturesToTrack(gray, POINTS, 0.01, 10),
                 find_pose)


def stereo_odometry(scene: Scene) -> Job:
    """Corners are followed into the right view and into the next frame, for solvePnPRansac()."""
    pictures = scene.grays("parallax")
    count = scene.count_slots(pictures[0].nbytes, len(pictures))
    lefts, rights = scene.ring(count, *pictures), scene.ring(count, *scene.grays("parallax-right"))
    middle = np.float32([scene.width / 2, scene.height / 2])
    camera = np.array([[scene.width, 0, middle[0]], [0, scene.width, middle[1]], [0, 0, 1]])

    def step(i: int) -> int:
        found = cv2.goodFeaturesToTrack(lefts[i], POINTS, 0.01, 10)
        matched, seen = follow_all(lefts[i], rights[i], found)
        moved, followed = follow_all(lefts[i], lefts[(i + 1) % count], found)
        starts = fetch(found).reshape(-1, 2)
        shifts = starts - matched
        good = seen & followed & (shifts[:, 0] > 1) & (abs(shifts[:, 1]) < 1)
        places = np.c_[starts - middle, np.full(len(starts), scene.width)][good] / shifts[good, :1]
        return len(cv2.solvePnPRansac(places, np.float64(moved[good]), camera, None,
                                      iterationsCount=200, reprojectionError=1.5)[3])

    return Job(count, [step], lambda inliers: {"tracks": inliers})


def orb(scene: Scene) -> Job:
    pictures = scene.grays("stepping")
    count = scene.count_slots(pictures[0].nbytes, len(pictures))
    grays, detector = scene.ring(count, *pictures), cv2.ORB_create(FEATURES)
    return Job(count, [lambda i: fetch(detector.detectAndCompute(grays[i], None)[1])],
               lambda descriptors: {"features": len(descriptors)})


def match(scene: Scene) -> Job:
    """batchDistance() is the matcher's own work, without a Python object for each match."""
    bits = np.random.default_rng(1).integers(0, 256, (2, FEATURES, 32), np.uint8)
    queries, reference = scene.ring(2, *bits)
    matcher = cv2.BFMatcher(cv2.NORM_HAMMING)
    return Job(1, [lambda i: matcher.knnMatch(queries, reference, 2),
                   lambda i: fetch(cv2.batchDistance(queries, reference, cv2.CV_32S,
                                                     normType=cv2.NORM_HAMMING, K=2)[1])],
               lambda nearest: {"matches": len(nearest)})


def stereo(scene: Scene) -> Job:
    """OpenCV has no sparse stereo matcher, so odometry systems use its tracker."""
    left, right = scene.grays("stepping")[0], scene.grays("right")[0]
    count = scene.count_slots(2 * left.nbytes)
    lefts, rights = scene.ring(count, left), scene.ring(count, right)
    points = scene.place(find_corners(left, POINTS, 3, 0.01))
    return Job(count, [lambda i: follow(lefts[i], rights[i], points)[1]],
               lambda found: {"matches": len(found)})


def homography(scene: Scene) -> Job:
    """The points are drawn as matching.c draws them."""
    random = np.random.default_rng(1)
    truth = np.array([[1.1, 0.03, -115], [-0.03, 1.1, -21], [1e-6, 2e-6, 1]])
    starts = random.uniform(0, 1000, (POINTS, 2))
    ends = cv2.perspectiveTransform(starts[None], truth)[0]
    ends += random.uniform(-0.52, 0.52, ends.shape)
    outliers = np.arange(POINTS) % 10 < 3
    ends[outliers] = random.uniform(0, 1000, ends[outliers].shape)
    starts, ends = starts.astype(np.float32), ends.astype(np.float32)
    return Job(1, [lambda i: cv2.findHomography(starts, ends, cv2.USAC_MAGSAC, 1)[1]],
               lambda inliers: {"matches": int(np.count_nonzero(inliers))})


JOBS: dict[str, Callable[[Scene], Job]] = {
    "corners": corners,
    "corner-score": corner_score,
    "corners-5x5": partial(corners, size=5),
    "corners-7x7": partial(corners, size=7),
    "corners-odd": partial(corners, cut=ODD_CUT),
    "corners-noise": partial(corners, source="noise", quality=LEAST_QUALITY),
    "track": plain_tracks,
    "pipeline-track": plain_tracks,
    "pipeline-track-alone": lasting_tracks,
    "pipeline-track-anchored": lasting_tracks,
    "pipeline-track-alone-renewed": renewed_tracks,
    "pipeline-track-anchored-renewed": renewed_tracks,
    "pipeline-odometry": odometry,
    "pipeline-stereo-odometry": stereo_odometry,
    "orb": orb,
    "match": match,
    "stereo": stereo,
    "homography": homography,
}
