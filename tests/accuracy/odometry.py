"""The camera's rotation and heading from frame to frame on a KITTI drive, against its true
poses."""
import cv2
import numpy as np

from harness import Figure, find_all, find_corners, read_gray, run_to_json, track_with_opencv

POINTS = 1000


def estimate_with_ours(frames, camera):
    intrinsics = ",".join(str(camera[at]) for at in [(0, 0), (1, 1), (0, 2), (1, 2)])
    lines = run_to_json(f"{{frames}} ! clundistort intrinsics=<{intrinsics}> remap=false "
                        f"! clharris method=min-eigen max-corners={POINTS} ! cltrack "
                        "! clmotion model=essential", frames=frames)
    return [(np.reshape(line["motion"]["rotation"], (3, 3)), line["motion"]["translation"])
            for line in lines[1:]]


def estimate_with_opencv(old, new, camera):
    starts = find_corners(old, POINTS, 10)
    ends, passed = track_with_opencv(old, new, starts)
    pairs = starts[passed], ends[passed]
    essential, inliers = cv2.findEssentialMat(*pairs, camera, cv2.RANSAC, 0.999, 1)
    _, rotation, translation, _ = cv2.recoverPose(essential, *pairs, camera, mask=inliers)
    return rotation, translation.ravel()


def get_mean_errors(estimates, poses):
    errors = []
    for (rotation, heading), old, new in zip(estimates, poses, poses[1:]):
        step = np.linalg.solve(new, old)
        cosine = step[:3, 3] @ heading / np.linalg.norm(step[:3, 3])
        errors.append((np.linalg.norm(cv2.Rodrigues(step[:3, :3].T @ rotation)[0]),
                       np.arccos(np.clip(cosine, -1, 1))))
    return np.degrees(np.mean(errors, axis=0))


def compare(datasets):
    folder = datasets / "kitti"
    frames = [read_gray(path) for path in find_all(folder, "image_l/*.png")]
    camera = np.loadtxt(folder / "calib.txt", ndmin=2)[0].reshape(3, 4)[:, :3].copy()
    poses = [np.append(row, (0, 0, 0, 1)).reshape(4, 4) for row in np.loadtxt(folder / "poses.txt")]

    ours = get_mean_errors(estimate_with_ours(frames, camera), poses)
    theirs = get_mean_errors([estimate_with_opencv(*pair, camera)
                              for pair in zip(frames, frames[1:])], poses)
    for name, our_error, their_error in zip(("rotation", "heading"), ours, theirs):
        yield Figure(f"Odometry: mean error of the {name}", f"{our_error:.3f}°",
                     f"OpenCV: {their_error:.3f}°")
