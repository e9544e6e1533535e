"""clharris against goodFeaturesToTrack."""
import unittest

from support import PHOTOS, cv2, find_keypoints, read_photo

# OpenCV skips the outermost pixels, so a corner of ours there may displace one of theirs.
MARGIN = 12


class Harris(unittest.TestCase):
    def test_finds_the_same_corners(self) -> None:
        for name in PHOTOS:
            photo = read_photo(name)
            height, width = photo.shape
            for method in ["min-eigen", "harris"]:
                with self.subTest(name=name, method=method):
                    ours = {(point["x"], point["y"])
                            for point in find_keypoints([photo], f"clharris method={method}")[0]}
                    theirs = cv2.goodFeaturesToTrack(photo, 0, 0.01, 10,
                                                     useHarrisDetector=method == "harris")
                    ours, theirs = (
                        {(x, y) for x, y in corners
                         if MARGIN <= x < width - MARGIN and MARGIN <= y < height - MARGIN}
                        for corners in (ours, theirs.reshape(-1, 2).tolist()))
                    missing, spurious = theirs - ours, ours - theirs

                    print(f"{name}, {method}: of {len(theirs)} corners, {len(missing)} are missing "
                          f"and {len(spurious)} spurious")
                    self.assertGreater(len(theirs), 30)
                    self.assertLessEqual(len(missing), 0.01 * len(theirs))
                    self.assertLessEqual(len(spurious), 0.01 * len(ours))


if __name__ == "__main__":
    unittest.main()
