"""OpenCV's counterparts of cldisparity and clcolormap."""

import cv2  # type: ignore
import numpy as np  # type: ignore

from opencv_scene import Image, Job, Scene, check_pictures, fetch


def disparity(scene: Scene) -> Job:
    """The fastest of its semi-global matchers, with the filters that cldisparity has too."""
    left, right = (scene.place(scene.grays(name)[0]) for name in ("stepping", "right"))
    [out] = scene.outputs(1, np.empty((scene.height, scene.width), np.int16))
    matcher = cv2.StereoSGBM_create(
        minDisparity=0, numDisparities=128, blockSize=5, P1=200, P2=800, disp12MaxDiff=1,
        preFilterCap=15, uniquenessRatio=10, speckleWindowSize=100, speckleRange=1,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY)

    def check(found: Image) -> dict[str, int]:
        sixteenths = fetch(found)[fetch(found) >= 0]
        if sixteenths.size == 0:
            raise ValueError("No pixel has a disparity.")
        return {"right_pixels": int(np.sum(abs(sixteenths - np.median(sixteenths)) <= 16))}

    return Job(1, [lambda i: matcher.compute(left, right, out)], check)


def depth(scene: Scene) -> Job:
    """The matcher gives sixteenths of a pixel. The baseline is that of tests/bench/scene.h."""
    matching = disparity(scene)
    [match] = matching.forms
    product = 16.0 * 12 * scene.width
    return Job(1, [lambda i: fetch(cv2.divide(product, match(i), dtype=cv2.CV_32F))],
               lambda depths: matching.check(product / depths))


def colormap(scene: Scene) -> Job:
    """It takes bytes, so the map is converted first. Unknown pixels would need a third step."""
    gray = scene.grays("stepping")[0]
    expected = cv2.applyColorMap(gray, cv2.COLORMAP_JET)
    count = scene.count_slots(7 * gray.size)
    maps, outs = scene.ring(count, gray.astype(np.float32)), scene.outputs(count, expected)
    [levels] = scene.outputs(1, gray)
    return Job(count, [lambda i: cv2.applyColorMap(cv2.convertScaleAbs(maps[i], levels),
                                                   cv2.COLORMAP_JET, outs[i])],
               lambda picture: check_pictures([expected], [picture]))


JOBS = {"disparity": disparity, "pipeline-depth": depth, "colormap": colormap}
