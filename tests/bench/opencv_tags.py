"""OpenCV's counterpart of cltag."""

from typing import Any

import cv2  # type: ignore

from opencv_scene import Job, Scene, fetch

N_TAGS = 12


def tags(scene: Scene) -> Job:
    """Its defaults leave the corners at whole pixels, which is its quickest."""
    picture = scene.place(scene.grays("tags")[0])
    codes = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11)
    # OpenCV 4.7 replaced the function with a class.
    detect = (cv2.aruco.ArucoDetector(codes).detectMarkers if hasattr(cv2.aruco, "ArucoDetector")
              else lambda frame: cv2.aruco.detectMarkers(frame, codes))

    def check(found: Any) -> dict[str, int]:
        ids = fetch(found[1])
        if ids is None:
            raise ValueError("It found no tag.")
        return {"tags": len(set(ids.ravel()) & set(range(N_TAGS)))}

    return Job(1, [lambda i: detect(picture)], check)


JOBS = {"tags": tags}
