"""The rows of a run, as the programs print them and as the JSON file keeps them."""

from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]

OURS = "gst-cl"
CEILING = "ceiling"
PEERS = {
    "opencv-cpu": "OpenCV CPU",
    "opencv-opencl": "OpenCV OpenCL",
    "npp": "NPP",
    "videoconvert": "videoconvert",
    "bayer2rgb": "bayer2rgb",
    "vid.stab": "vid.stab",
    "apriltag": "AprilTag",
}
SIZES = {"720p": "1280x720", "1080p": "1920x1080", "4K": "3840x2160"}


def name_size(size: str) -> str:
    return next((name for name, sides in SIZES.items() if sides == size), size)


def count_pixels(size: str) -> int:
    width, height = size.split("x")
    return int(width) * int(height)


@dataclass
class Results:
    about: dict[str, str] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    # Why a peer has no rows, or not all.
    notes: list[str] = field(default_factory=list)

    def find(self, name: str, size: str, implementation: str = OURS) -> Row | None:
        """A row with wrong output has no time that counts."""
        key = (name, SIZES.get(size, size), implementation)
        return next((row for row in self.rows if "error" not in row
                     and (row["name"], row["size"], row["implementation"]) == key), None)

    def of(self, *implementations: str) -> list[Row]:
        return [row for row in self.rows
                if row["implementation"] in implementations and "error" not in row]

    def speed_ups(self, row: Row) -> dict[str, float]:
        """How many times faster @row is than each peer that has it."""
        peers = {peer: self.find(row["name"], row["size"], peer) for peer in PEERS}
        return {peer: theirs["median_us"] / row["median_us"]
                for peer, theirs in peers.items() if theirs}
