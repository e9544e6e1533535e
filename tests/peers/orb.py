"""clorb against OpenCV's ORB."""
import unittest
from typing import Any

from support import PHOTOS, Array, cv2, find_keypoints, make_motion, np, read_photo, warp


def find_ours(picture: Array, elements: str) -> tuple[list[Any], Array]:
    points: list[dict[str, Any]] = find_keypoints([picture], elements)[0]
    keypoints = [cv2.KeyPoint(p["x"], p["y"], p["size"], p["angle"], p["strength"], p["level"], i)
                 for i, p in enumerate(points)]
    return keypoints, np.array([list(bytes.fromhex(p["descriptor"])) for p in points], np.uint8)


def get_places(keypoints: list[Any]) -> dict[tuple[int, int, int], Any]:
    """The keypoints by their level and their pixel on it."""
    return {(k.octave, round(k.pt[0] / 1.2**k.octave), round(k.pt[1] / 1.2**k.octave)): k
            for k in keypoints}


class Orb(unittest.TestCase):
    def assert_same_descriptors(self, picture: Array, elements: str, factor: float) -> None:
        keypoints, ours = find_ours(picture, elements)
        described, theirs = cv2.ORB_create(scaleFactor=factor).compute(picture, keypoints)
        bits = np.unpackbits(ours[[k.class_id for k in described]] ^ theirs, axis=1).sum(axis=1)

        print(f"{elements}: {len(bits)} descriptors differ by {bits.mean():.2f} bits on average")
        self.assertGreater(len(bits), 50)
        self.assertLess(bits.mean(), 1)

    def test_opencv_describes_our_keypoints_alike(self) -> None:
        for name in PHOTOS:
            # Level 1 of this height is 332.5 rows, which both must round the same way.
            self.assert_same_descriptors(read_photo(name)[:399], "clorb max-features=1000", 1.2)
        self.assert_same_descriptors(read_photo(PHOTOS[0]), "clorb scale-factor=1.5", 1.5)
        self.assert_same_descriptors(read_photo(PHOTOS[0]), "clharris ! clorb detect=false", 1.2)

    def test_finds_the_same_corners_and_angles(self) -> None:
        photo = read_photo(PHOTOS[1])
        ours = get_places(find_ours(photo, "clorb max-features=0")[0])
        theirs = get_places(cv2.ORB_create(1000000).detect(photo))
        turns = np.array([ours[place].angle - theirs[place].angle
                          for place in ours.keys() & theirs.keys()])

        self.assertGreater(len(theirs), 1000)
        self.assertEqual(theirs.keys() - ours.keys(), set())
        self.assertLess(np.abs((turns + 180) % 360 - 180).max(), 0.05)

        # Of two equal neighbours OpenCV keeps neither and we keep one, so each of our further
        # corners must be a FAST corner to OpenCV and touch none that it kept.
        fast = cv2.FastFeatureDetector_create(20, nonmaxSuppression=False)
        corners = {(0, int(k.pt[0]), int(k.pt[1])) for k in fast.detect(photo)}
        further = ours.keys() - theirs.keys()
        print(f"{len(theirs)} of OpenCV's corners, and {len(further)} more")
        self.assertLess(len(further), 0.05 * len(theirs))
        self.assertLessEqual({place for place in further if place[0] == 0}, corners)
        self.assertFalse([(n, x, y) for n, x, y in further for i in range(9)
                          if (n, x + i % 3 - 1, y + i // 3 - 1) in theirs])

    def test_ours_match_opencvs_own(self) -> None:
        for name in PHOTOS:
            photo = read_photo(name)
            motion = make_motion(photo, 7, -4, degrees=35, zoom=0.8)
            moved = warp(photo, motion)
            orb = cv2.ORB_create(1000)
            there, reference = orb.detectAndCompute(photo, None)
            expected = cv2.transform(cv2.KeyPoint_convert(there)[None], motion)[0]

            ours, theirs = (
                sum(np.linalg.norm(expected[best.trainIdx] - here[best.queryIdx].pt) < 3
                    for best, rival in cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(found, reference, 2)
                    if best.distance < 0.8 * rival.distance)
                for here, found in (find_ours(moved, "clorb max-features=1000"),
                                    orb.detectAndCompute(moved, None)))
            print(f"{name}: {ours} of ours match OpenCV's rightly, and {theirs} of its own")
            self.assertGreater(theirs, 100)
            self.assertGreater(ours, 0.9 * theirs)


if __name__ == "__main__":
    unittest.main()
