"""Finding the first picture of each Oxford affine set in the other five. A match is right within 3
pixels of the true homography. A pair is registered if the fitted homography is within 5 pixels of
it, on average over the pictures' overlap."""
import cv2
import numpy as np

from harness import Figure, find_all, format_tally, read_gray, run_to_json, tally, to_array

FEATURES = 2000


def register_with_ours(reference, picture):
    orb = f"clorb max-features={FEATURES}"
    [line] = run_to_json(f"{{reference}} ! {orb} ! m.reference {{picture}} ! {orb} ! m.sink "
                         "clmatch name=m ! clmotion model=homography threshold=3",
                         reference=[reference], picture=[picture])
    starts, ends = np.hsplit(to_array(line["keypoints"], "match_x", "match_y", "x", "y"), 2)
    return starts, ends, line["motion"] and np.reshape(line["motion"]["matrix"], (3, 3))


def register_with_opencv(reference, picture):
    orb = cv2.ORB_create(FEATURES)
    old_points, old_descriptors = orb.detectAndCompute(reference, None)
    new_points, new_descriptors = orb.detectAndCompute(picture, None)
    neighbours = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(new_descriptors, old_descriptors, 2)
    matches = [first for first, second in neighbours if first.distance < 0.8 * second.distance]
    starts = np.float32([old_points[match.trainIdx].pt for match in matches]).reshape(-1, 2)
    ends = np.float32([new_points[match.queryIdx].pt for match in matches]).reshape(-1, 2)
    fit = cv2.findHomography(starts, ends, cv2.USAC_MAGSAC, 3)[0] if len(matches) >= 4 else None
    return starts, ends, fit


def project(homography, points):
    lifted = np.column_stack([points, np.ones(len(points))]) @ homography.T
    return lifted[:, :2] / lifted[:, 2:]


def is_registered(fit, truth, reference, picture):
    grid = np.argwhere(np.ones_like(reference[::20, ::20]))[:, ::-1] * 20
    targets = project(truth, grid)
    overlap = np.all((targets >= 0) & (targets < picture.shape[::-1]), axis=1)
    return fit is not None and np.hypot(*(project(fit, grid) - targets)[overlap].T).mean() < 5


def compare(datasets):
    matches, registered = np.zeros((2, 2), int), [0, 0]
    truths = find_all(datasets / "oxford", "*/H1to?p")
    for path in truths:
        reference, picture = (read_gray(find_all(path.parent, f"img{number}.*")[0])
                              for number in (1, path.name[4]))
        truth = np.loadtxt(path)
        for side, register in enumerate((register_with_ours, register_with_opencv)):
            starts, ends, fit = register(reference, picture)
            matches[side] += tally(np.hypot(*(project(truth, starts) - ends).T), 3)
            registered[side] += is_registered(fit, truth, reference, picture)

    yield Figure("Feature matches", format_tally(matches[0]), f"OpenCV: {format_tally(matches[1])}")
    yield Figure(f"Pairs registered, of {len(truths)}", f"{registered[0]}",
                 f"OpenCV: {registered[1]}")
