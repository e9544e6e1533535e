"""How a stabiliser treats a simulated camera whose every move is known, beside vid.stab. Both have
their default settings."""
from typing import Callable, NamedTuple

import cv2
import numpy as np

from harness import OPENCV_SAMPLES, Figure, read_gray
from views import PROBE_ROWS, describe_framing, find_views, get_probes

WIDTH, HEIGHT = 480, 272
ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
# The place of a camera at rest in the scene.
ORIGIN = np.array([100, 200])


def read_photo(name):
    return cv2.resize(read_gray(OPENCV_SAMPLES / name), (1200, 700), interpolation=cv2.INTER_AREA)


def tremble(t):
    turn = 2 * np.pi * t
    return np.stack([3 * np.sin(2.7 * turn) + 2 * np.sin(5.9 * turn + 1),
                     3 * np.sin(3.4 * turn + 2) + 2 * np.sin(6.6 * turn)], -1)


def pan(t):
    across = 150 - 150 * np.cos(np.pi * np.clip(t - 1, 0, 1.2) / 1.2)
    return np.stack([across, 0 * t], -1)


def walk(t):
    return np.stack([7 * np.sin(2 * np.pi * t), 3 * np.cos(4 * np.pi * t)], -1)


def vibrate(t):
    turn = 2 * np.pi * 43 * t
    return 0.4 * tremble(t) + np.stack([2.5 * np.sin(turn), 1.5 * np.sin(turn + 1)], -1)


def rest(t):
    return 0 * tremble(t)


def add_bonnet(picture, other, _):
    return np.where(ROWS > 0.62 * HEIGHT, other[:HEIGHT, :WIDTH], 110 + 0.15 * picture)


def add_caption(picture, *_):
    picture = 70 + 0.1 * picture
    for row in 22, HEIGHT - 12:
        cv2.putText(picture, "GATE 4   17:05:33   25 fps   ZONE B", (8, row), 0, 0.7, 255, 2)
    return picture


def add_speaker(picture, other, t):
    lean = 10 * np.sin(3.5 * t) * min(t, 1)
    speaker = cv2.getRectSubPix(other, (WIDTH, HEIGHT), (600 + lean, 350 + lean / 2))
    is_speaker = (ROWS > 0.2 * HEIGHT) & (abs(COLUMNS - WIDTH / 2) < 0.21 * WIDTH)
    return np.where(is_speaker, speaker, cv2.GaussianBlur(picture, (0, 0), 2))


def add_flash_and_lorry(picture, other, t):
    behind_front = 600 * (t - 2) - COLUMNS
    lorry = cv2.remap(other, behind_front, ROWS, cv2.INTER_LINEAR)
    is_lorry = (behind_front > 0) & (behind_front < 700)
    return np.where(is_lorry, lorry, picture + (255 if 1 <= t < 1.1 else 0))


def measure_wobble(views):
    views = views[len(views) // 8:-len(views) // 8]
    return np.sqrt(np.mean(np.sum((views - views.mean(0)) ** 2, -1)))


def share_left(views, unsteadied):
    """Only the upper half counts, where nothing covers the scene."""
    upper = np.s_[:, :PROBE_ROWS // 2]
    return measure_wobble(views[upper]) / measure_wobble(unsteadied[upper])


def swing_back(views, _):
    across = views[..., 0].mean((1, 2))
    return np.max(np.maximum.accumulate(across) - across)


def added_shake(views, _):
    return measure_wobble(views)


def drift(views, _):
    return np.linalg.norm(views[-1] - views[0], axis=-1).max()


class Case(NamedTuple):
    what: str
    aim: Callable
    measure: Callable
    paint: Callable = lambda picture, *_: picture
    rate: int = 30
    seconds: int = 4
    readout: float = 0
    locks: bool = False


CASES = [
    Case("A pan that stops: pixels that the view swings back", pan, swing_back),
    Case("A walker's sway at 30 frames/s: share left", walk, share_left),
    Case("The same at 120 frames/s", walk, share_left, rate=120),
    Case("Vibration through a rolling shutter: share left", vibrate, share_left, readout=0.025),
    Case("A bonnet below a hazy scene: share of shake left", tremble, share_left, add_bonnet),
    Case("A caption over fog: share of shake left", tremble, share_left, add_caption),
    Case("A tripod and a speaker: pixels of shake added", rest, added_shake, add_speaker),
    Case("A locked view after a flash and a lorry: pixels of drift", tremble, drift,
         add_flash_and_lorry, seconds=5, locks=True),
]


def look(case, index, pixels):
    """The places in the scene that these pixels of a frame show."""
    return pixels + ORIGIN + case.aim(index / case.rate + case.readout * pixels[..., 1] / HEIGHT)


def film(case, scene, other):
    random, frames = np.random.default_rng(0), []
    for index in range(case.seconds * case.rate):
        edge = look(case, index, np.dstack([COLUMNS[:, :1], ROWS[:, :1]]))
        places = np.float32(edge + np.dstack([COLUMNS, 0 * ROWS]))
        picture = np.float32(cv2.remap(scene, places, None, cv2.INTER_CUBIC))
        picture = case.paint(picture, other, index / case.rate)
        frames.append(picture + 0.7 * random.standard_normal(ROWS.shape, np.float32))
    return np.uint8(np.rint(frames).clip(0, 255))


def compare(_):
    scene, other = read_photo("building.jpg"), read_photo("fruits.jpg")
    for case in CASES:
        frames, results = film(case, scene, other), []
        probes = get_probes(WIDTH, HEIGHT)
        unsteadied = np.array([look(case, i, probes) for i in range(len(frames))])
        for tool in ("clstabilize mode=lock", "tripod=1") if case.locks else ("clstabilize", ""):
            _, sources = find_views(frames, tool, case.rate)
            views = np.array([look(case, i, source) for i, source in enumerate(sources)])
            results.append(f"{case.measure(views, unsteadied):.2f} "
                           f"({describe_framing(sources, probes)})")
        yield Figure(case.what, results[0], f"vid.stab: {results[1]}")
