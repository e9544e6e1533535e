"""cltag against the AprilTag library, OpenCV's ArUco and rendered tags whose corners are known."""
import ctypes
import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Callable, Sequence

from apriltag import apriltag  # type: ignore
from support import Array, cv2, np, read_photo, run

Tag = dict[str, Any]

WIDTH, HEIGHT = 640, 480
FOCAL = 500
CAMERA = np.array([[FOCAL, 0, 319.5], [0, FOCAL, 239.5], [0, 0, 1]])
CALIBRATED = f"clundistort remap=false intrinsics=<{FOCAL}.0,{FOCAL}.0,319.5,239.5>"
SIZE = 0.1
SQUARE = SIZE / 2 * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
FAMILIES = {
    "tag36h11": cv2.aruco.DICT_APRILTAG_36h11,
    "tag25h9": cv2.aruco.DICT_APRILTAG_25h9,
    "tag16h5": cv2.aruco.DICT_APRILTAG_16h5,
    "aruco-4x4": cv2.aruco.DICT_4X4_1000,
    "aruco-5x5": cv2.aruco.DICT_5X5_1000,
    "aruco-6x6": cv2.aruco.DICT_6X6_1000,
    "aruco-7x7": cv2.aruco.DICT_7X7_1000,
}
EVERY_FAMILY = " ! ".join(f"cltag family={family}" for family in FAMILIES)
SAMPLES = Path("/usr/share/doc/opencv-doc/examples/data")
MANUAL = Path("/usr/share/doc/opencv-doc/opencv4/html")


def find_tags(frames: Sequence[Array], elements: str) -> list[list[Tag]]:
    return [json.loads(line)["tags"]
            for line in run(frames, f"{elements} ! clkeypointenc").splitlines()]


def ask_library(frame: Array, family: str = "tag36h11") -> list[Tag]:
    """Its corners run the other way round, and count from the corner of the first pixel."""
    detector = apriltag(family, decimate=1.0, maxhamming=2 if family == "tag36h11" else 0)
    return [{"id": tag["id"], "corners": tag["lb-rb-rt-lt"][::-1] - 0.5}
            for tag in detector.detect(frame)]


def ask_opencv(frame: Array, family: str) -> list[Tag]:
    settings = cv2.aruco.DetectorParameters_create()
    settings.minMarkerPerimeterRate = settings.minMarkerDistanceRate = 0.01
    codes = cv2.aruco.getPredefinedDictionary(FAMILIES[family])
    corners, ids, _ = cv2.aruco.detectMarkers(frame, codes, parameters=settings)
    return [{"id": number[0], "corners": points[0]} for points, number in zip(corners, ids)]


def get_library_pose(corners: Array) -> tuple[Array, Array]:
    """From estimate_tag_pose(), which the Python module lacks."""
    library = ctypes.CDLL("libapriltag.so.3")
    pointer, number = ctypes.c_void_p, ctypes.c_double

    def make(*members: Any) -> Any:
        fields = [(f"m{i}", member) for i, member in enumerate(members)]
        return type("Struct", (ctypes.Structure,), {"_fields_": fields})

    def matrix(count: int) -> Any:
        return make(ctypes.c_uint, ctypes.c_uint, number * count)

    homography = cv2.getPerspectiveTransform(np.float32(SQUARE[:, :2] * 2 / SIZE),
                                             np.float32(corners))
    held = matrix(9)(3, 3, tuple(homography.ravel()))
    detection = make(pointer, ctypes.c_int * 3, pointer, number * 2, number * 8)(
        None, (0, 0, 0), ctypes.addressof(held), (0, 0), tuple(corners[::-1].ravel()))
    question = make(pointer, number * 5)(ctypes.addressof(detection),
                                         (SIZE, FOCAL, FOCAL, *CAMERA[:2, 2]))
    pose = make(ctypes.POINTER(matrix(9)), ctypes.POINTER(matrix(3)))()
    library.estimate_tag_pose(ctypes.byref(question), ctypes.byref(pose))
    return np.reshape(pose.m0.contents.m2, (3, 3)), np.array(pose.m1.contents.m2)


def draw_marker(family: str, number: int, cell: int) -> Array:
    """As its makers print it, with a margin of one cell."""
    codes = cv2.aruco.getPredefinedDictionary(FAMILIES[family])
    marker = codes.drawMarker(number, (codes.markerSize + 2) * cell)
    paper: Array = np.pad(np.rot90(marker, 2 if family.startswith("tag") else 0), cell,
                          constant_values=255)
    return paper


def render(sides: tuple[float, float], tilts: tuple[float, float] = (0, 45),
           family: str = "tag36h11", columns: int = 4) -> tuple[Array, list[Tag]]:
    """Tags in a grid on a photo, so many pixels wide and tilted by so many degrees."""
    random = np.random.default_rng(1)
    canvas = cv2.resize(read_photo("coffee.png"), (3 * WIDTH, 3 * HEIGHT)).astype("f4")
    rows, truth = (3 * columns + 2) // 4, []

    for number, (row, column) in enumerate(np.ndindex(rows, columns)):
        ray = np.linalg.inv(CAMERA) @ ((column + 0.5) * WIDTH / columns,
                                       (row + 0.5) * HEIGHT / rows, 1)
        place, axis = ray * FOCAL * SIZE / random.uniform(*sides), random.uniform(0, 7)
        turns = [np.array([-np.arctan(ray[1]), np.arctan(ray[0]), 0]),
                 np.radians(random.uniform(*tilts)) * np.array([np.cos(axis), np.sin(axis), 0]),
                 np.array([0, 0, random.uniform(0, 7)])]
        rotation = np.linalg.multi_dot([cv2.Rodrigues(turn)[0] for turn in turns])
        corners = cv2.projectPoints(SQUARE, rotation, place, CAMERA, None)[0][:, 0]
        paper = draw_marker(family, number, 24) * np.float32(0.75) + 30
        on_paper = SQUARE[:, :2] / SIZE * (len(paper) - 48) + (len(paper) - 1) / 2
        onto = cv2.getPerspectiveTransform(np.float32(on_paper), np.float32(corners * 3 + 1))
        cv2.warpPerspective(paper, onto, canvas.shape[::-1], canvas,
                            borderMode=cv2.BORDER_TRANSPARENT)
        truth.append({"id": number, "corners": corners, "rotation": rotation, "translation": place})
    return blur(cv2.resize(canvas, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA), 0.7), truth


def blur(picture: Array, sigma: float) -> Array:
    blurred: Array = cv2.GaussianBlur(picture, (0, 0), sigma)
    return blurred


def expose(picture: Array, noise: float = 2) -> Array:
    noisy = picture + np.random.default_rng(2).normal(0, noise, picture.shape)
    frame: Array = noisy.clip(0, 255).round().astype("u1")
    return frame


def measure(found: list[Tag], truth: list[Tag]) -> list[float]:
    """For each true tag that was found, how far its corners are off, in their order."""
    errors = [np.linalg.norm(np.subtract(tag["corners"], true["corners"]), axis=1).mean()
              for true in truth for tag in found if tag["id"] == true["id"]]
    return [float(error) for error in errors if error < 3]


def get_angle(first: Any, second: Any) -> float:
    turn = np.reshape(first, (3, 3)) @ np.reshape(second, (3, 3)).T
    return float(np.degrees(np.linalg.norm(cv2.Rodrigues(turn)[0])))


class Tags(unittest.TestCase):
    def test_every_id_and_its_corners_are_the_peers(self) -> None:
        for family, dictionary in FAMILIES.items():
            count = len(cv2.aruco.getPredefinedDictionary(dictionary).bytesList)
            papers = [np.rot90(draw_marker(family, i, 4), i % 4) for i in range(count)]
            papers += [np.full_like(papers[0], 255)] * (-count % 32)
            rows = [np.hstack(papers[i:i + 32]) for i in range(0, len(papers), 32)]
            sheet = np.pad(np.vstack(rows), 8, constant_values=255)
            ours = find_tags([sheet], f"cltag family={family}")[0]
            ask = ask_library if family.startswith("tag") else ask_opencv
            theirs = {tag["id"]: tag for tag in ask(sheet, family)}

            self.assertEqual([(tag["id"], tag["hamming"]) for tag in ours],
                             [(i, 0) for i in range(count)])
            self.assertEqual(len(theirs), count)
            for tag in ours:
                self.assertLess(np.abs(theirs[tag["id"]]["corners"] - tag["corners"]).max(), 1.1)

    def test_hard_pictures_give_no_less_than_the_library(self) -> None:
        y, x = np.indices((HEIGHT, WIDTH))
        shadows = 0.4 + 0.6 * blur(np.float32(np.sin((x + y) / 45) > 0), 3)
        usual = render((50, 80))
        picture, truth = render((18, 24), (0, 30), columns=8)
        in_shade, lights = (15 + picture * 0.6, truth), np.zeros((HEIGHT, WIDTH), np.uint8)
        for tag in truth:
            middle = tag["corners"].mean(axis=0)
            beside = middle + 1.6 * (tag["corners"][:2] - middle)
            cv2.polylines(lights, [np.int32(beside)], False, 1, 2)
        changes: dict[str, tuple[tuple[Array, list[Tag]], Callable[[Array], Array], int]] = {
            "small": (render((14, 22), columns=8), expose, 42),
            "tilted": (render((50, 70), (65, 78), columns=5), expose, 18),
            "blurred": (usual, lambda picture: expose(blur(picture, 2.5)), 12),
            "smeared": (usual, lambda picture: expose(cv2.blur(picture, (7, 1))), 12),
            "noisy": (usual, lambda picture: expose(picture, 22), 12),
            "dark": (usual, lambda picture: expose(picture * 0.08, 1), 12),
            "overexposed": (render((45, 55), (0, 25)),
                            lambda picture: expose(blur(picture, 1.5) * 3), 12),
            "in shade": (in_shade, lambda picture: expose(np.where(lights, 255, picture)), 36),
            "unevenly lit": (usual, lambda picture: expose(picture * (0.1 + x / 700)), 12),
            "under shadows": (usual, lambda picture: expose(picture * shadows), 11),
        }
        frames = [change(scene[0]) for scene, change, _ in changes.values()]

        for name, frame, found in zip(changes, frames, find_tags(frames, "cltag")):
            (_, truth), _, least = changes[name]
            ours, theirs = measure(found, truth), measure(ask_library(frame), truth)
            print(f"{name}: {len(ours)} of {len(truth)} within {np.median(ours):.2f} px; "
                  f"the library {len(theirs)} within {np.median(theirs or [0]):.2f}")
            with self.subTest(name):
                self.assertEqual(len(ours), len(found))
                self.assertGreaterEqual(len(ours), max(len(theirs), least))
                self.assertLess(np.median(ours), np.median(theirs or [0]) + 0.15)

    def test_short_codes_survive_blur_and_noise(self) -> None:
        for family in ("tag16h5", "aruco-4x4", "aruco-5x5"):
            picture, truth = render((20, 45), (0, 55), family, columns=6)
            frame = expose(blur(picture, 0.5), 3)
            found = find_tags([frame], f"cltag family={family}")[0]
            ours = measure(found, truth)

            self.assertEqual(len(ours), len(found))
            self.assertGreaterEqual(len(ours), 0.9 * len(truth))

    def test_poses_are_the_true_ones_and_the_peers(self) -> None:
        picture, truth = render((60, 85), (20, 50))
        frame = expose(picture)
        found = find_tags([frame], f"{CALIBRATED} ! cltag size={SIZE}")[0]
        seen = {tag["id"]: tag["corners"] for tag in ask_library(frame)}

        self.assertEqual(len(found), len(truth))
        for tag, true in zip(found, truth):
            _, turn, place = cv2.solvePnP(SQUARE, np.array(tag["corners"]), CAMERA, None,
                                          flags=cv2.SOLVEPNP_IPPE)
            turn, place = cv2.solvePnPRefineLM(SQUARE, np.array(tag["corners"]), CAMERA, None,
                                               turn, place)
            for (rotation, translation), degrees, metres in [
                    ((true["rotation"], true["translation"]), 0.5, 0.002),
                    (get_library_pose(seen[tag["id"]]), 1, 0.004),
                    ((cv2.Rodrigues(turn)[0], place.ravel()), 0.05, 0.0001)]:
                self.assertLess(get_angle(tag["rotation"], rotation), degrees)
                self.assertLess(np.linalg.norm(translation - tag["translation"]), metres)

    def test_large_tags_keep_their_pose_through_a_fisheye(self) -> None:
        picture, truth = render((110, 130), (15, 35), columns=2)
        lens = np.array([-0.3, 0.05, 0, 0])
        pixels = np.float32(np.indices((HEIGHT, WIDTH))[::-1].reshape(2, 1, -1).transpose(2, 1, 0))
        places = cv2.fisheye.undistortPoints(pixels, CAMERA, lens, P=CAMERA)
        frame = expose(cv2.remap(picture, places.reshape(HEIGHT, WIDTH, 2), None, cv2.INTER_CUBIC))
        found = find_tags([frame], f"{CALIBRATED} model=equidistant distortion=<-0.3,0.05,0.0,0.0>"
                                   f" ! cltag size={SIZE}")[0]

        self.assertEqual(len(found), len(truth))
        for tag, true in zip(found, truth):
            self.assertLess(get_angle(tag["rotation"], true["rotation"]), 0.3)
            self.assertLess(np.linalg.norm(true["translation"] - tag["translation"]), 0.0005)

    def test_photos_of_markers_give_those_alone(self) -> None:
        """The first also shows a parcel's printed signs, one of which is nearly an aruco-4x4."""
        for name, count in ("singlemarkersoriginal.jpg", 6), ("choriginal.jpg", 17):
            photo = cv2.imread(str(MANUAL / name), cv2.IMREAD_GRAYSCALE)
            found = find_tags([photo], EVERY_FAMILY)[0]

            self.assertEqual([tag["family"] for tag in found], ["aruco-6x6"] * count)
            self.assertGreaterEqual(len(measure(found, ask_opencv(photo, "aruco-6x6"))), count)

    def test_no_family_is_found_in_ordinary_photos(self) -> None:
        photos = sorted(SAMPLES.glob("*.[jp][pn]g"))
        self.assertGreater(len(photos), 50, "Install opencv-doc.")

        with tempfile.TemporaryDirectory() as folder:
            for i, photo in enumerate(photos):
                cv2.imwrite(f"{folder}/{i}.png", cv2.imread(str(photo), cv2.IMREAD_GRAYSCALE))
            pipeline = (f"multifilesrc location=%d.png ! pngdec ! {EVERY_FAMILY} "
                        "! clkeypointenc ! fdsink")
            lines = subprocess.run(["gst-launch-1.0", "-q", *pipeline.split()], cwd=folder,
                                   check=True, stdout=subprocess.PIPE).stdout.splitlines()
        self.assertEqual(len(lines), len(photos))
        self.assertEqual([(photo.name, tag) for photo, line in zip(photos, lines)
                          for tag in json.loads(line)["tags"]], [])


if __name__ == "__main__":
    unittest.main()
