"""clconvert against resize."""
import unittest

from support import cv2, read_photo, run

import numpy as np

METHODS = {"bilinear": cv2.INTER_LINEAR, "area": cv2.INTER_AREA}
SIZES = [(300, 200), (224, 224), (52, 37), (596, 399), (1000, 701)]


class Convert(unittest.TestCase):
    def test_resizes_alike(self) -> None:
        photo = read_photo("coffee.png", cv2.IMREAD_COLOR)
        for method, interpolation in METHODS.items():
            for width, height in SIZES:
                with self.subTest(method=method, width=width, height=height):
                    caps = f"video/x-raw,format=RGB,width={width},height={height}"
                    data = run([photo], f"clconvert method={method} ! {caps}")
                    ours = np.frombuffer(data, np.uint8).reshape(height, width, 3)
                    theirs = cv2.resize(photo, (width, height), interpolation=interpolation)
                    self.assertLessEqual(cv2.absdiff(ours, theirs).max(), 1)


if __name__ == "__main__":
    unittest.main()
