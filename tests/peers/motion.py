"""clmotion against OpenCV's estimators, on the same tracks, with a subject that moves by itself."""
import json
import unittest

from support import PHOTOS, Array, cv2, make_motion, read_photo, run

import numpy as np

FRAMES = 13


def make_camera(photo: Array, model: str, rng: np.random.Generator) -> Array:
    camera = np.eye(3)
    camera[:2] = make_motion(photo, *rng.uniform(-3, 3, 2), rng.uniform(-0.4, 0.4),
                             rng.uniform(0.995, 1.005))
    if model != "similarity":
        camera[:2, :2] += rng.uniform(-0.003, 0.003, (2, 2))
    if model == "homography":
        camera[2, :2] = rng.uniform(-5e-6, 5e-6, 2)
    return camera


def film(photo: Array, subject: Array, camera: Array, index: int) -> Array:
    """The subject covers a fifth of the picture, and crosses the scene by 4 pixels a frame."""
    height, width = photo.shape
    scene = photo.copy()
    x, y = width // 5 + 4 * index, height // 4
    scene[y:y + height // 2, x:x + width * 2 // 5] = subject[:height // 2, :width * 2 // 5]
    frame: Array = cv2.warpPerspective(scene, camera, (width, height), flags=cv2.INTER_CUBIC,
                                       borderMode=cv2.BORDER_REFLECT_101)
    return frame


def fit_with_opencv(model: str, before: Array, after: Array) -> list[Array]:
    if model == "homography":
        return [cv2.findHomography(before, after, method, 1)[0]
                for method in (cv2.RANSAC, cv2.USAC_MAGSAC)]
    estimate = cv2.estimateAffine2D if model == "affine" else cv2.estimateAffinePartial2D
    return [np.vstack([estimate(before, after, ransacReprojThreshold=1)[0], (0, 0, 1)])]


def measure(found: Array, truth: Array, photo: Array) -> float:
    """How far the frame's worst corner is from where it should be."""
    height, width = photo.shape
    corners = np.array([[(0, 0), (width, 0), (0, height), (width, height)]], float)
    miss = cv2.perspectiveTransform(corners, found) - cv2.perspectiveTransform(corners, truth)
    return float(np.linalg.norm(miss, axis=2).max())


class Motion(unittest.TestCase):
    def compare(self, model: str, photo: Array, subject: Array) -> list[list[float]]:
        """For each frame, our error and then OpenCV's."""
        rng = np.random.default_rng(1)
        cameras = [make_camera(photo, model, rng) for _ in range(FRAMES)]
        frames = [film(photo, subject, camera, i) for i, camera in enumerate(cameras)]
        lines = run(frames, "clharris method=min-eigen ! cltrack "
                            f"! clmotion model={model} ! clkeypointenc").splitlines()
        self.assertEqual(len(lines), FRAMES)

        errors = []
        for row, earlier, camera in zip(map(json.loads, lines[1:]), cameras, cameras[1:]):
            steps = np.array([[point[key] for key in ("x", "y", "dx", "dy")]
                              for point in row["keypoints"] if point["age"] > 0], np.float32)
            after = steps[:, :2].copy()
            fits = [np.reshape(row["motion"]["matrix"], (3, 3)),
                    *fit_with_opencv(model, after - steps[:, 2:], after)]
            errors.append([measure(fit, camera @ np.linalg.inv(earlier), photo) for fit in fits])
        return errors

    def test_moving_subject(self) -> None:
        first, second = (read_photo(name) for name in PHOTOS)
        for model in ("similarity", "affine", "homography"):
            with self.subTest(model=model):
                errors = np.array(self.compare(model, first, second)
                                  + self.compare(model, second, first))
                ours, *theirs = errors.mean(axis=0)
                print(f"{model}: {ours:.3f} px on average and {errors[:, 0].max():.3f} at worst; "
                      f"OpenCV {min(theirs):.3f} on average")
                self.assertLess(errors[:, 0].max(), 0.3)
                self.assertLessEqual(ours, min(theirs))


if __name__ == "__main__":
    unittest.main()
