"""clflow against the truth and OpenCV's dense inverse search."""
import unittest

from support import PHOTOS, Array, cv2, make_motion, np, read_photo, run, warp

WIDTH, HEIGHT = 448, 320
PRESETS = {"accurate": (cv2.DISOPTICAL_FLOW_PRESET_MEDIUM, 0.85),
           "fast": (cv2.DISOPTICAL_FLOW_PRESET_FAST, 1.0)}


def render_scene(photo: Array, motion: Array, gain: float = 1) -> tuple[Array, Array, Array]:
    """Two frames of a photo that moves behind an oval, which moves too; and the true flow."""
    rows, columns = np.indices(photo.shape)
    positions = np.dstack([columns, rows])
    oval = np.hypot((columns - 200) / 50, (rows - 170) / 80) < 1
    front, step = photo[::-1, ::-1], (-7, 4)
    truth = np.where(oval[..., None], step, positions @ motion[:, :2].T + motion[:, 2] - positions)

    before = np.where(oval, front, photo)
    after = np.where(np.roll(oval, step, (1, 0)), np.roll(front, step, (1, 0)), warp(photo, motion))
    noise = np.random.default_rng(1).normal(0, 1, (2, *photo.shape))
    frames = np.rint([before, gain * after] + noise).clip(0, 255).astype(np.uint8)
    view = np.s_[30:30 + HEIGHT, 30:30 + WIDTH]
    return frames[0][view].copy(), frames[1][view].copy(), truth[view]


class Flow(unittest.TestCase):
    def compare(self, dx: float, dy: float, degrees: float, zoom: float, gain: float = 1) -> None:
        for name in PHOTOS:
            photo = read_photo(name)
            *frames, truth = render_scene(photo, make_motion(photo, dx, dy, degrees, zoom), gain)
            for preset, (peer, most) in PRESETS.items():
                with self.subTest(f"{name} {preset}"):
                    maps = np.frombuffer(run(frames, f"clflow preset={preset}"), np.float32)
                    flows = (maps.reshape(2, HEIGHT, WIDTH, 2)[1],
                             cv2.DISOpticalFlow_create(peer).calc(*frames, None))
                    ours, theirs = (np.linalg.norm(flow - truth, axis=2).mean() for flow in flows)

                    print(f"{name} {preset}: {ours:.3f} pixels off; OpenCV is {theirs:.3f} off")
                    self.assertLess(ours, most * theirs)
                    self.assertLess(ours, 2)

    def test_a_turn_and_a_zoom(self) -> None:
        self.compare(2.3, -1.6, 1.5, 1.02)

    def test_a_quick_pan(self) -> None:
        self.compare(-24.5, 9.2, 0, 1)

    def test_half_the_exposure(self) -> None:
        self.compare(2.3, -1.6, 0, 1, gain=0.5)


if __name__ == "__main__":
    unittest.main()
