"""clmatch against OpenCV's BFMatcher, and clstereo against its tracker and its triangulation."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from support import PHOTOS, Array, cv2, find_keypoints, make_motion, np, read_photo, warp

Points = list[dict[str, Any]]
CORNERS = "clharris method=min-eigen max-corners=500"


def run_pair(first: Array, second: Array, pipeline: str) -> Points:
    """The keypoints that come out where {0} and {1} in the pipeline play the two pictures."""
    with tempfile.TemporaryDirectory() as folder:
        for index, picture in enumerate([first, second]):
            cv2.imwrite(str(Path(folder, f"{index}.png")), picture)
        sources = [f"filesrc location={index}.png ! decodebin" for index in range(2)]
        words = f"{pipeline.format(*sources)} ! clkeypointenc ! filesink location=out".split()
        subprocess.run(["gst-launch-1.0", "-q", *words], cwd=folder, check=True)
        points: Points = json.loads(Path(folder, "out").read_text())["keypoints"]
    return points


def get_columns(points: Points, *keys: str) -> Array:
    """A missing value is NaN."""
    return np.array([[point[key] for key in keys] for point in points], np.float64)


def get_descriptors(points: Points) -> Array:
    return np.array([list(bytes.fromhex(point["descriptor"])) for point in points], np.uint8)


class Match(unittest.TestCase):
    def test_gives_the_matches_of_opencv(self) -> None:
        photo = read_photo(PHOTOS[1])
        moved = warp(photo, make_motion(photo, 12, -7, 25, 0.85))
        reference = find_keypoints([photo], "clorb")[0]
        theirs = get_descriptors(reference)

        for ratio, cross_check in [(0.8, False), (1, False), (1, True), (0.7, True)]:
            ours = run_pair(moved, photo, "{0} ! clorb ! m.sink {1} ! clorb ! m.reference "
                            f"clmatch name=m ratio={ratio} cross-check={cross_check}")
            own = get_descriptors(ours)
            matcher = cv2.BFMatcher(cv2.NORM_HAMMING)
            back = matcher.match(theirs, own)
            expected = np.full((len(ours), 3), np.nan)
            for best, second in matcher.knnMatch(own, theirs, 2):
                if ((ratio == 1 or best.distance < ratio * second.distance)
                        and (not cross_check or back[best.trainIdx].trainIdx == best.queryIdx)):
                    there = reference[best.trainIdx]
                    expected[best.queryIdx] = there["x"], there["y"], best.distance

            self.assertGreater(np.isfinite(expected[:, 0]).sum(), 100)
            np.testing.assert_array_equal(
                get_columns(ours, "match_x", "match_y", "match_distance"), expected)


def view_slanted_wall(photo: Array) -> tuple[Array, Array]:
    """The right view of a wall, and the disparity as factors of the left view's x, y and 1."""
    disparity = np.array([0.02, 0.03, 6.3])
    # Bilinear sampling would make it blurrier than the left view, as a second camera is not.
    return cv2.warpAffine(photo, np.eye(3)[:2] - [disparity, [0, 0, 0]], photo.shape[::-1],
                          flags=cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT_101), disparity


class Stereo(unittest.TestCase):
    def test_finds_what_the_tracker_of_opencv_finds(self) -> None:
        for name in PHOTOS:
            left = read_photo(name)
            right, disparity = view_slanted_wall(left)
            darker = (0.6 * right + 10).round().astype(np.uint8)
            pipeline = f"{{0}} ! {CORNERS} ! s.sink {{1}} ! s.right clstereo name=s"
            found = get_columns(run_pair(left, darker, pipeline), "x", "y", "match_x")
            points = found[:, :2].astype(np.float32)
            truth = points[:, 0] - points @ disparity[:2] - disparity[2]
            ours = np.abs(found[:, 2] - truth)
            # The tracker gets the unchanged exposure, since it cannot cope with another.
            theirs = np.abs(cv2.calcOpticalFlowPyrLK(left, right, points, None)[0][:, 0] - truth)

            print(f"{name}: {np.sum(ours < 1)} right, {np.sum(ours >= 1)} wrong, median error "
                  f"{np.nanmedian(ours):.3f} px; OpenCV {np.sum(theirs < 1)} right, "
                  f"{np.median(theirs):.3f} px")
            self.assertGreater(np.sum(ours < 1), max(200, 0.95 * np.sum(theirs < 1)))
            self.assertLess(np.sum(ours >= 1), 0.02 * np.sum(ours < 1))
            self.assertLess(np.nanmedian(ours), 0.1)

    def assert_depth(self, left: Array, right: Array, camchain: Path, baseline: float) -> None:
        rectify = f"clundistort calibration={camchain} rectify=true"
        found = get_columns(
            run_pair(left, right, f"{{0}} ! {rectify} camera=0 ! {CORNERS} ! s.sink "
                     f"{{1}} ! {rectify} camera=1 ! s.right clstereo name=s"),
            "x", "y", "match_x", "match_y", "ux", "uy", "depth")
        self.assertLess(np.nanmedian(np.abs(found[:, 3] - found[:, 1])), 0.5)
        # A row error says nothing about the depth, but OpenCV's linear method would count it.
        found[:, 3] = found[:, 1]

        # The rays show the camera matrix that both rectified views have.
        (fx, cx), (fy, cy) = (np.polyfit(found[:, 4 + axis], found[:, axis], 1) for axis in (0, 1))
        camera = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
        found = found[found[:, 0] - found[:, 2] > 0]
        poses = [np.hstack([np.eye(3), [[x], [0], [0]]]) for x in (0, -baseline)]
        points = cv2.triangulatePoints(camera @ poses[0], camera @ poses[1],
                                       found[:, 0:2].T.copy(), found[:, 2:4].T.copy())
        error = np.abs(found[:, 6] / (points[2] / points[3]) - 1)

        print(f"{len(found)} depths with a median of {np.median(found[:, 6]):.2f} differ from "
              f"OpenCV's by at most {error.max():.1e}")
        self.assertGreater(len(found), 100)
        self.assertLess(error.max(), 0.01)

    def test_depth_of_a_wall(self) -> None:
        left = read_photo(PHOTOS[1])
        cameras = {f"cam{index}": {
            "camera_model": "pinhole", "intrinsics": [500, 500, 300 + 4 * index, 200],
            "distortion_model": "radtan", "distortion_coeffs": [0, 0, 0, 0],
            "resolution": left.shape[::-1]} for index in range(2)}
        pose = np.eye(4)
        pose[0, 3] = -0.12
        cameras["cam1"]["T_cn_cnm1"] = pose.tolist()

        with tempfile.TemporaryDirectory() as folder:
            camchain = Path(folder, "camchain.yaml")
            camchain.write_text(json.dumps(cameras))
            self.assert_depth(left, view_slanted_wall(left)[0], camchain, 0.12)

    @unittest.skipUnless("GST_CL_DATASETS" in os.environ, "GST_CL_DATASETS is not set")
    def test_depth_of_the_euroc_pair(self) -> None:
        folder = Path(os.environ["GST_CL_DATASETS"], "euroc").resolve()
        left, right = (cv2.imread(str(folder / f"cam{index}.png"), cv2.IMREAD_GRAYSCALE)
                       for index in range(2))
        places = [[-0.0216401455, -0.0646769868, 0.0098107306],
                  [-0.0198435580, 0.0453689425, 0.0078621245]]
        self.assert_depth(left, right, folder / "kalibr.yaml",
                          float(np.linalg.norm(np.subtract(*places))))


if __name__ == "__main__":
    unittest.main()
