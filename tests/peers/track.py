"""cltrack against calcOpticalFlowPyrLK, on the same points."""
import unittest

from support import PHOTOS, Array, cv2, find_keypoints, get_positions, make_motion, read_photo, warp

import numpy as np

# dx, dy, degrees
SHIFTS = [(0.5, 0.5, 0), (3.25, -1.75, 0), (-12.625, 15.375, 0), (19.875, 0.125, 0)]
TURNS = [(2.3, 1.1, 0.5), (-9.4, 7.7, -1), (14, -14, 1), (-20, 0.4, 0.3), (5.5, 3.5, 2)]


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
