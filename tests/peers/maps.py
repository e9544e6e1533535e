"""cldisparity against StereoSGBM and the truth, and clcolormap against applyColorMap."""
import unittest

from support import PHOTOS, Array, cv2, np, read_photo, run

WIDTH, HEIGHT = 384, 240


def render_scene(photo: Array) -> tuple[Array, Array, Array]:
    """Two views of a slanted floor with two boards in front, and the left view's disparity."""
    rows, columns = np.indices((HEIGHT, WIDTH), np.float32)
    board = (abs(rows - 120) < 60) & ((abs(columns - 150) < 30) | (abs(columns - 290) < 12))
    floor = 8 + rows / 12
    truth = np.where(board, 45, floor)

    left = np.where(board, photo[::-1][:HEIGHT, :WIDTH], photo[100:, 60:][:HEIGHT, :WIDTH])
    right = np.where(np.roll(board, -45, 1), photo[::-1][:HEIGHT, 45:WIDTH + 45],
                     cv2.remap(photo, columns + 60 + floor, rows + 100, cv2.INTER_CUBIC))
    noise = np.random.default_rng(1).normal(0, 1, (2, HEIGHT, WIDTH))
    views = np.rint([left, 0.8 * right + 10] + noise).clip(0, 255).astype(np.uint8)
    return views[0], views[1], np.where(columns >= truth, truth, np.nan)


def find_ours(left: Array, right: Array) -> Array:
    """The views travel side by side in one frame."""
    data = run([np.hstack([left, right])],
               f"tee name=t t. ! queue ! clconvert roi=<0,0,{WIDTH},{HEIGHT}> ! d.sink "
               f"t. ! queue ! clconvert roi=<{WIDTH},0,{WIDTH},{HEIGHT}> ! d.right "
               "cldisparity name=d")
    return np.frombuffer(data, np.float32).reshape(HEIGHT, WIDTH)


def find_theirs(left: Array, right: Array) -> Array:
    """The padding lets it match the columns at the left."""
    matcher = cv2.StereoSGBM_create(0, 128, 5, 200, 800, 1, 15, 10, 100, 1,
                                    cv2.STEREO_SGBM_MODE_SGBM_3WAY)
    found = matcher.compute(*(np.pad(view, ((0, 0), (128, 0)), "edge") for view in (left, right)))
    return np.where(found < 0, np.nan, found / 16)[:, 128:]


class Maps(unittest.TestCase):
    def test_disparities_are_about_as_good(self) -> None:
        for name in PHOTOS:
            with self.subTest(name):
                left, right, truth = render_scene(read_photo(name))
                errors = [abs(find(left, right) - truth) for find in (find_ours, find_theirs)]
                ours, theirs = ((np.mean(error <= 1), np.mean(error > 1), error[error <= 1].mean())
                                for error in errors)

                print(f"{name}: right, wrong, error {np.round(ours, 3)}; "
                      f"OpenCV has {np.round(theirs, 3)}")
                self.assertGreater(ours[0], theirs[0] - 0.05)
                self.assertLess(ours[1], theirs[1] + 0.01)
                self.assertLess(ours[2], theirs[2])

    def test_the_scale_is_jet(self) -> None:
        ramp = np.arange(256, dtype=np.uint8)[np.newaxis]
        data = run([ramp], "clconvert ! other/tensors,types=float32,channels=1 "
                           "! clcolormap range=<255> ! video/x-raw,format=BGR")
        np.testing.assert_allclose(np.frombuffer(data, np.uint8).reshape(1, 256, 3).astype(int),
                                   cv2.applyColorMap(ramp, cv2.COLORMAP_JET), atol=2)


if __name__ == "__main__":
    unittest.main()
