"""clwarp against warpPerspective, and clundistort against initUndistortRectifyMap and remap."""
import tempfile
import unittest

from support import cv2, read_photo, run

import numpy as np

METHODS = {"bilinear": cv2.INTER_LINEAR, "nearest": cv2.INTER_NEAREST, "bicubic": cv2.INTER_CUBIC}
BORDERS = {"constant": cv2.BORDER_CONSTANT, "replicate": cv2.BORDER_REPLICATE,
           "reflect-101": cv2.BORDER_REFLECT_101}
MATRIX = np.array([[0.83, 0.21, -13.4], [-0.17, 1.09, 70.3], [3.1e-4, -2.3e-4, 1]])
CAMERA = np.array([[330.0, 0, 250.5], [0, 333, 261.25], [0, 0, 1]])
# A fit by calibrateCamera() whose numerator and denominator nearly share a root.
NARROW_POLE = [16.14001168264745, -55.43913422273915, 0.00013563657135578114,
               -0.0005616508115613505, 20.276689762817384, 16.12513015667051,
               -56.193694998511326, 22.289294773341517]


class Warp(unittest.TestCase):
    def assert_alike(self, data, theirs, what):
        difference = cv2.absdiff(np.frombuffer(data, np.uint8).reshape(theirs.shape), theirs)
        print(f"{what}: {difference.mean():.3f} levels on average")
        self.assertLessEqual(difference.mean(), 0.5)
        # OpenCV rounds positions to 1/32 of a pixel, which shows only at sharp edges.
        self.assertLess((difference > 4).mean(), 0.001)

    def test_warps_alike(self):
        photo = read_photo("camera.png")
        numbers = ",".join(map(str, MATRIX.flat))
        for method, interpolation in METHODS.items():
            for border, mode in BORDERS.items():
                with self.subTest(method=method, border=border):
                    data = run([photo], f"clwarp matrix=<{numbers}> method={method} border={border}"
                                        " border-value=60 ! video/x-raw,width=600,height=560")
                    theirs = cv2.warpPerspective(photo, MATRIX, (600, 560), flags=interpolation,
                                                 borderMode=mode, borderValue=60)
                    self.assert_alike(data, theirs, f"{method}, {border}")

    def test_undistorts_alike_from_files_that_opencv_wrote(self):
        photo = read_photo("camera.png")
        cases = [("yml", cv2, [0.12, -0.03, 0.002, -0.004, 0.01]),
                 ("json", cv2, [0.4, 0.1, 0.001, 0.002, 0.01, 0.7, 0.2, 0.05]),
                 ("xml", cv2, [0.4, 0.1, 0, 0, 0, 0.7, 0.2, 0.05, 0.01, -0.02, 0.02, 0.01]),
                 ("xml", cv2, [0.1, 0, 0, 0, 0, 0, 0, 0, 0.01, -0.02, 0.02, 0.01, 0.06, -0.04]),
                 ("yml", cv2, NARROW_POLE),
                 ("yml", cv2.fisheye, [0.03, -0.02, 0.01, -0.002])]
        for suffix, model, coefficients in cases:
            with self.subTest(coefficients), tempfile.TemporaryDirectory() as folder:
                path = f"{folder}/camera.{suffix}"
                storage = cv2.FileStorage(path, cv2.FILE_STORAGE_WRITE)
                storage.write("fisheye_model", int(model is cv2.fisheye))
                storage.writeComment("A comment")
                storage.write("note", "Ann's <camera>")
                storage.write("camera_matrix", CAMERA)
                storage.write("distortion_coefficients", np.array([coefficients]))
                storage.release()

                maps = model.initUndistortRectifyMap(CAMERA, np.array(coefficients), np.eye(3),
                                                     CAMERA, photo.shape[::-1], cv2.CV_32FC1)
                self.assert_alike(run([photo], f"clundistort calibration={path}"),
                                  cv2.remap(photo, *maps, cv2.INTER_LINEAR),
                                  f"{len(coefficients)} coefficients")

    def test_rectifies_a_pair_from_the_files_of_the_stereo_sample(self):
        rotation = cv2.Rodrigues(np.array([0.02, -0.03, 0.01]))[0]
        shift = np.array([-0.1, 0.004, 0.01])
        lens = np.array([-0.1, 0.02, 0, 0, 0])
        # Each camera sees one bright spot of the scene in its own place.
        spot, found = np.array([[0.4, -0.5, 2]]), []
        with tempfile.TemporaryDirectory() as folder:
            files = {"intrinsics": {"M1": CAMERA, "D1": lens, "M2": CAMERA, "D2": lens},
                     "extrinsics": {"R": rotation, "T": shift}}
            for name, entries in files.items():
                storage = cv2.FileStorage(f"{folder}/{name}.xml", cv2.FILE_STORAGE_WRITE)
                for key, value in entries.items():
                    storage.write(key, value)
                storage.release()
            ys, xs = np.mgrid[:512, :512]
            for index, pose in enumerate([(np.eye(3), np.zeros(3)), (rotation, shift)]):
                x, y = cv2.projectPoints(spot, *pose, CAMERA, lens)[0].ravel()
                picture = np.uint8(255 * np.exp(-((xs - x) ** 2 + (ys - y) ** 2) / 18))
                data = run([picture], f"clundistort calibration={folder}/intrinsics.xml rectify=1"
                                      f" partner={folder}/extrinsics.xml camera={index}")
                weights = np.frombuffer(data, np.uint8).reshape(512, 512)
                found.append([np.average(axis, weights=weights) for axis in (xs, ys)])

        (x, y), (right_x, right_y) = found
        depth = CAMERA[0, 0] * np.linalg.norm(shift) / (x - right_x)
        distance = depth * np.linalg.norm(np.linalg.solve(CAMERA, [x, y, 1]))
        self.assertAlmostEqual(y, right_y, delta=0.05)
        self.assertAlmostEqual(distance, np.linalg.norm(spot), delta=0.01)


if __name__ == "__main__":
    unittest.main()
