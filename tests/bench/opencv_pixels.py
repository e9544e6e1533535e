"""OpenCV's jobs that make a picture from a picture."""

from functools import partial
from typing import Callable

import cv2  # type: ignore
import numpy as np  # type: ignore

from opencv_scene import ODD_CUT, Image, Job, Scene, Step, check_pictures

# These agree with the C program.
PYRAMID_LEVELS = 5
TENSOR_SIDE = 640
N_CROPS, CROP_SIDE = 32, 224
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
TABLES = [((np.arange(256) / 255 - m) / s).astype(np.float32) for m, s in zip(MEAN, STD)]

Filter = Callable[[Image, Image], Image]


def pyramid(scene: Scene, cut: int = 0) -> Job:
    expected = [np.ascontiguousarray(scene.grays("stepping", cut)[0])]
    while len(expected) < PYRAMID_LEVELS:
        expected.append(cv2.pyrDown(expected[-1]))
    count = scene.count_slots(sum(level.nbytes for level in expected))
    rings = [scene.ring(count, expected[0])] + [scene.outputs(count, e) for e in expected[1:]]
    pairs = list(zip(rings, rings[1:]))
    return Job(count, [lambda i: [cv2.pyrDown(above[i], below[i]) for above, below in pairs]],
               partial(check_pictures, expected[1:]))


def split(scene: Scene) -> Job:
    rgba = scene.read("rgba", scene.height, scene.width, 4)
    expected = list(cv2.split(rgba))
    count = scene.count_slots(2 * rgba.nbytes)
    frames = scene.ring(count, rgba)
    planes = [scene.outputs(4, expected[0]) for _ in range(count)]
    return Job(count, [lambda i: cv2.split(frames[i], planes[i])],
               partial(check_pictures, expected))


def merge(scene: Scene) -> Job:
    rgba = scene.read("rgba", scene.height, scene.width, 4)
    count = scene.count_slots(2 * rgba.nbytes)
    planes = [scene.ring(4, *cv2.split(rgba)) for _ in range(count)]
    frames = scene.outputs(count, rgba)
    return Job(count, [lambda i: [cv2.merge(planes[i], frames[i])]],
               partial(check_pictures, [rgba]))


def from_nv12(scene: Scene, code: int) -> Job:
    nv12 = scene.read("nv12", -1, scene.width)
    expected = cv2.cvtColor(nv12, code)
    count = scene.count_slots(nv12.nbytes + expected.nbytes)
    frames, results = scene.ring(count, nv12), scene.outputs(count, expected)
    return Job(count, [lambda i: [cv2.cvtColor(frames[i], code, results[i])]],
               partial(check_pictures, [expected]))


def to_float(scene: Scene) -> Job:
    """The Python binding lacks Mat::convertTo. On the CPU, numpy's cast is one stand-in."""
    gray = scene.grays("stepping")[0]
    expected = gray.astype(np.float32)
    count = scene.count_slots(gray.nbytes + expected.nbytes)
    grays, results = scene.ring(count, gray), scene.outputs(count, expected)
    table = scene.place(np.arange(256, dtype=np.float32))

    def cast(i: int) -> list[Image]:
        np.copyto(results[i], grays[i])
        return [results[i]]

    forms: list[Step] = [
        lambda i: [cv2.LUT(grays[i], table, results[i])],
        lambda i: [cv2.addWeighted(grays[i], 1, grays[i], 0, 0, results[i], cv2.CV_32F)],
    ]
    return Job(count, forms if scene.on_device else forms + [cast],
               partial(check_pictures, [expected]))


def to_tensor(scene: Scene) -> Job:
    nv12 = scene.read("nv12", -1, scene.width)
    sides = (TENSOR_SIDE, TENSOR_SIDE)
    rgb = cv2.cvtColor(nv12, cv2.COLOR_YUV2RGB_NV12)
    small = cv2.resize(rgb, sides)
    expected = [table[plane] for table, plane in zip(TABLES, cv2.split(small))]

    count = scene.count_slots(nv12.nbytes + 3 * expected[0].nbytes)
    frames = scene.ring(count, nv12)
    tensors = [scene.outputs(3, expected[0]) for _ in range(count)]
    # An application would reuse these, and a cache may hold them.
    planes, tables = scene.outputs(3, small[:, :, 0]), scene.ring(3, *TABLES)
    rgb, small = scene.place(rgb), scene.place(small)

    def step(i: int) -> list[Image]:
        cv2.resize(cv2.cvtColor(frames[i], cv2.COLOR_YUV2RGB_NV12, rgb), sides, small)
        return [cv2.LUT(*args) for args in zip(cv2.split(small, planes), tables, tensors[i])]

    return Job(count, [step], partial(check_pictures, expected))


def list_boxes(scene: Scene) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """The rows and the columns of each."""
    boxes = []
    for i in range(N_CROPS):
        width, height = (scene.height * (1 + i % n) // 32 * 2 for n in (4, 5))
        x = (scene.width - width) * (i % 8) // 14 * 2
        y = (scene.height - height) * (i // 8) // 6 * 2
        boxes.append(((y, y + height), (x, x + width)))
    return boxes


def crops(scene: Scene) -> Job:
    """The boxes cover half of the frame, so it is converted once as a whole."""
    nv12, boxes, sides = scene.read("nv12", -1, scene.width), list_boxes(scene), (CROP_SIDE,) * 2
    rgb = cv2.cvtColor(nv12, cv2.COLOR_YUV2RGB_NV12)
    smalls = [cv2.resize(rgb[slice(*rows), slice(*columns)], sides) for rows, columns in boxes]
    expected = [table[plane] for small in smalls for table, plane in zip(TABLES, cv2.split(small))]

    count = scene.count_slots(nv12.nbytes + len(expected) * expected[0].nbytes)
    frames = scene.ring(count, nv12)
    batches = [[scene.outputs(3, expected[0]) for _ in boxes] for _ in range(count)]
    planes, tables = scene.outputs(3, smalls[0][:, :, 0]), scene.ring(3, *TABLES)
    rgb, small = scene.place(rgb), scene.place(smalls[0])
    views = [cv2.UMat(rgb, rows, columns) if scene.on_device else rgb[slice(*rows), slice(*columns)]
             for rows, columns in boxes]

    def step(i: int) -> list[Image]:
        cv2.cvtColor(frames[i], cv2.COLOR_YUV2RGB_NV12, rgb)
        return [cv2.LUT(*args) for view, slot in zip(views, batches[i])
                for args in zip(cv2.split(cv2.resize(view, sides, small), planes), tables, slot)]

    return Job(count, [step], partial(check_pictures, expected))


def debayer(scene: Scene, code: int) -> Job:
    rgba = scene.read("rgba", scene.height, scene.width, 4)
    rows, columns = np.indices(rgba.shape[:2])
    mosaic = rgba[rows, columns, rows % 2 + columns % 2]
    expected = cv2.cvtColor(mosaic, code)
    count = scene.count_slots(mosaic.nbytes + expected.nbytes)
    frames, results = scene.ring(count, mosaic), scene.outputs(count, expected)
    return Job(count, [lambda i: [cv2.cvtColor(frames[i], code, results[i])]],
               partial(check_pictures, [expected]))


def filter_picture(scene: Scene, is_color: bool, reference: Filter, *forms: Filter) -> Job:
    picture = (scene.read("rgba", scene.height, scene.width, 4) if is_color
               else scene.grays("stepping")[0])
    count = scene.count_slots(2 * picture.nbytes)
    frames, results = scene.ring(count, picture), scene.outputs(count, picture)

    def step(form: Filter, i: int) -> list[Image]:
        return [form(frames[i], results[i])]

    return Job(count, [partial(step, form) for form in forms or [reference]],
               partial(check_pictures, [reference(picture, None)]))


def remap_with(xs: Image, ys: Image) -> Filter:
    return lambda frame, out: cv2.remap(frame, xs, ys, cv2.INTER_LINEAR, out)


def warp(scene: Scene, is_color: bool) -> Job:
    """The matrix may change with every frame, so no map can be made beforehand."""
    width, height = scene.width, scene.height
    matrix = np.array([[1.1, 0.03, -0.06 * width], [-0.03, 1.1, -0.02 * height],
                       [0.002 / width, 0.002 / height, 1]])
    return filter_picture(scene, is_color, lambda frame, out: cv2.warpPerspective(
        frame, matrix, (width, height), out))


def undistort(scene: Scene, is_color: bool, is_fisheye: bool = False) -> Job:
    width, height = scene.width, scene.height
    camera = np.array([[0.6 * width, 0, width / 2], [0, 0.6 * width, height / 2], [0, 0, 1]])
    model = cv2.fisheye if is_fisheye else cv2
    lens = np.array([0.02, 0.13, -0.17, 0.085] if is_fisheye else [-0.28, 0.07, 2e-4, 1e-4])
    maps = [model.initUndistortRectifyMap(camera, lens, np.eye(3), camera, (width, height), kind)
            for kind in (cv2.CV_16SC2, cv2.CV_32FC1)]
    return filter_picture(scene, is_color, remap_with(*maps[0]),
                          *(remap_with(*map(scene.place, pair)) for pair in maps))


JOBS: dict[str, Callable[[Scene], Job]] = {
    "pyramid": pyramid,
    "pyramid-odd": partial(pyramid, cut=ODD_CUT),
    "split-rgba": split,
    "merge-rgba": merge,
    "nv12-to-rgb": partial(from_nv12, code=cv2.COLOR_YUV2RGB_NV12),
    "nv12-to-rgba": partial(from_nv12, code=cv2.COLOR_YUV2RGBA_NV12),
    "uint8-to-float32": to_float,
    "nv12-to-tensor": to_tensor,
    "crops": crops,
    "debayer-bilinear": partial(debayer, code=cv2.COLOR_BayerBG2RGBA),
    "warp-gray": partial(warp, is_color=False),
    "warp-rgba": partial(warp, is_color=True),
    "undistort-gray": partial(undistort, is_color=False),
    "undistort-rgba": partial(undistort, is_color=True),
    "fisheye-gray": partial(undistort, is_color=False, is_fisheye=True),
    "equalize-clahe": lambda scene: filter_picture(scene, False, cv2.createCLAHE(3).apply),
    "equalize-global": lambda scene: filter_picture(scene, False, cv2.equalizeHist),
}
