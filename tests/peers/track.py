"""cltrack against calcOpticalFlowPyrLK, on the same points."""
import unittest
from pathlib import Path
from typing import Callable

from support import PHOTOS, Array, cv2, find_keypoints, get_positions, make_motion, read_photo, warp

import numpy as np

# dx, dy, degrees
SHIFTS = [(0.5, 0.5, 0), (3.25, -1.75, 0), (-12.625, 15.375, 0), (19.875, 0.125, 0)]
TURNS = [(2.3, 1.1, 0.5), (-9.4, 7.7, -1), (14, -14, 1), (-20, 0.4, 0.3), (5.5, 3.5, 2)]

BUILDING = Path("/usr/share/doc/opencv-doc/examples/data/building.jpg")
Spoiler = Callable[[Array, Array], tuple[Array, Array]]


def count_right_and_wrong(steps: Array, truth: tuple[int, int]) -> Array:
    right = np.linalg.norm(steps.reshape(-1, 2) - truth, axis=1) < 1
    return np.array([right.sum(), (~right).sum()])


def track_shift(photo: Array, shift: tuple[int, int], spoil: Spoiler,
                properties: str = "") -> tuple[Array, Array]:
    """Our right and wrong tracks, and those of OpenCV with a backward check."""
    dx, dy = shift
    height, width = photo.shape[0] - dy, (photo.shape[1] - dx) // 4 * 4
    before, after = (np.clip(view, 0, 255).round().astype(np.uint8)
                     for view in spoil(photo[dy:, dx:dx + width], photo[:height, :width]))
    first, second = find_keypoints([before, after], f"clharris ! cltrack {properties}")
    steps = np.array([(point["dx"], point["dy"]) for point in second if point["age"]])

    starts = get_positions(first)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(before, after, starts, None)
    back, returned, _ = cv2.calcOpticalFlowPyrLK(after, before, ends, None)
    kept = (found & returned).ravel().astype(bool) & (np.linalg.norm(back - starts, axis=1) <= 1)
    return count_right_and_wrong(steps, shift), count_right_and_wrong((ends - starts)[kept], shift)


def track_photos(spoil: Spoiler) -> Array:
    counts: Array = np.sum([track_shift(read_photo(name), (3, 2), spoil) for name in PHOTOS], 0)
    print(f"Right and wrong: {counts[0]}, OpenCV {counts[1]}")
    return counts


class BadFrames(unittest.TestCase):
    def test_blur_and_noise(self) -> None:
        random = np.random.default_rng(0)

        def dim(view: Array) -> Array:
            return view * 0.1 + 5 + random.normal(0, 3, view.shape)

        spoilers: dict[str, Spoiler] = {
            "motion blur": lambda a, b: (a, cv2.blur(b, (9, 1))),
            "defocus": lambda a, b: (a, cv2.GaussianBlur(b, (0, 0), 2)),
            "dim and noisy": lambda a, b: (dim(a), dim(b)),
        }
        for name, spoil in spoilers.items():
            with self.subTest(name):
                ours, theirs = track_photos(spoil)
                self.assertGreaterEqual(ours[0], 0.95 * theirs[0])
                self.assertLessEqual(ours[1], max(0.02 * ours.sum(), 1.2 * theirs[1]))

    def test_exposure(self) -> None:
        clean = track_photos(lambda a, b: (a, b))[0]
        for gain, offset in [(0.4, 0), (0.8, 0), (1.1, 0), (1.4, 20), (1, 35)]:
            with self.subTest(gain=gain, offset=offset):
                ours = track_photos(lambda a, b: (a * 0.6, b * 0.6 * gain + offset))[0]
                self.assertGreaterEqual(ours[0], 0.9 * clean[0])
                self.assertLessEqual(ours[1], 0.02 * ours.sum())

    def test_scene_cut(self) -> None:
        self.assertEqual(track_photos(lambda a, b: (a, b[::-1, ::-1]))[0].sum(), 0)

    @unittest.skipUnless(BUILDING.exists(), "On Debian, install opencv-doc.")
    def test_reject_ends_tracks_on_the_wrong_window(self) -> None:
        photo = cv2.imread(str(BUILDING), cv2.IMREAD_GRAYSCALE)
        plain = track_shift(photo, (50, 25), lambda a, b: (a, b))[0]
        right, wrong = track_shift(photo, (50, 25), lambda a, b: (a, b), "reject=homography")[0]

        self.assertGreater(plain[1], 0.1 * plain.sum())
        self.assertGreaterEqual(right, 0.95 * plain[0])
        self.assertLessEqual(wrong, 0.02 * (right + wrong))


class Track(unittest.TestCase):
    def check(self, photo: Array, matrix: Array, limit: float) -> None:
        moved = warp(photo, matrix)
        first, second = find_keypoints([photo, moved],
                                       "clpyramid ! clharris method=min-eigen ! cltrack")
        starts = get_positions(first)
        truth = starts @ matrix[:, :2].T + matrix[:, 2]
        in_view = np.all((truth >= 0) & (truth <= np.array(photo.shape[::-1]) - 1), axis=1)

        followed = [point for point in second if point["age"] == 1]
        survived = np.isin([point["id"] for point in first], [point["id"] for point in followed])
        theirs = cv2.calcOpticalFlowPyrLK(photo, moved, starts[survived], None)[0]
        our_error = np.median(np.linalg.norm(get_positions(followed) - truth[survived], axis=1))
        their_error = np.median(np.linalg.norm(theirs - truth[survived], axis=1))

        print(f"{our_error:.4f} px, OpenCV {their_error:.4f} px; "
              f"{survived[in_view].sum()} of {in_view.sum()} survive")
        self.assertGreater(in_view.sum(), 200)
        self.assertGreater(survived[in_view].mean(), 0.9)
        self.assertLessEqual(our_error, 1.1 * their_error)
        self.assertLess(our_error, limit)

    def test_known_motion(self) -> None:
        for name in PHOTOS:
            photo = read_photo(name)
            for dx, dy, degrees in SHIFTS + TURNS:
                with self.subTest(name=name, dx=dx, dy=dy, degrees=degrees):
                    self.check(photo, make_motion(photo, dx, dy, degrees), 0.5 if degrees else 0.05)


if __name__ == "__main__":
    unittest.main()
