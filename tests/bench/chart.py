#!/usr/bin/env python3
"""Draws gst-cl's speed-up over each peer as an SVG, with a panel for each of run.py's files."""

import argparse
import json
import math
from html import escape
from pathlib import Path

from report import format_number
from results import OURS, PEERS, SIZES, Results, name_size

WIDTH, LABEL_WIDTH, MARGIN, VALUE_ROOM = 860, 170, 16, 60
BAR_PITCH, GROUP_GAP = 14, 8
COLORS = {"opencv-cpu": "#0072b2", "opencv-opencl": "#56b4e9", "npp": "#009e73",
          "videoconvert": "#e69f00", "bayer2rgb": "#d55e00", "vid.stab": "#cc79a7",
          "apriltag": "#999999"}
# The chart brings its own background, since a page's theme need not be the browser's.
STYLE = """
text { font: 12px sans-serif; fill: #1f2328 } .page { fill: #fff } line { stroke: #d0d7de }
.even { stroke: #1f2328 } .title { font-size: 14px; font-weight: bold }
.loss { fill: #cf222e; font-weight: bold }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .page { fill: #0d1117 } line { stroke: #30363d }
  .even { stroke: #e6edf3 } .loss { fill: #ff7b72 }
}
"""

Groups = dict[str, dict[str, float]]


def get_groups(results: Results, size: str) -> Groups:
    groups = {row["name"]: results.speed_ups(row) for row in results.of(OURS)
              if row["size"] == size}
    return {name: speed_ups for name, speed_ups in groups.items() if speed_ups}


class Chart:
    """Bars start at 1 on a scale of logarithms, so a loss is as long as the same win."""

    def __init__(self, ratios: list[float]) -> None:
        self.lowest = min(-1, math.floor(math.log2(min(ratios))))
        self.highest = max(1, math.ceil(math.log2(max(ratios))))
        self.parts: list[str] = []
        self.y = MARGIN

    def place(self, ratio: float) -> float:
        share = (math.log2(ratio) - self.lowest) / (self.highest - self.lowest)
        return LABEL_WIDTH + VALUE_ROOM + share * (WIDTH - LABEL_WIDTH - 2 * VALUE_ROOM)

    def write(self, x: float, words: str, anchor: str = "start", style: str = "") -> None:
        self.parts.append(f'<text x="{x:.1f}" y="{self.y + 10}" text-anchor="{anchor}" '
                          f'class="{style}">{escape(words)}</text>')

    def fill(self, left: float, right: float, peer: str) -> None:
        self.parts.append(f'<rect x="{left:.1f}" y="{self.y}" width="{right - left:.1f}" '
                          f'height="{BAR_PITCH - 2}" fill="{COLORS[peer]}"/>')

    def draw_heading(self, title: str, groups: Groups) -> None:
        self.write(MARGIN, title, style="title")
        self.y += 24
        used = [peer for peer in PEERS if any(peer in group for group in groups.values())]
        for index, peer in enumerate(used):
            self.fill(MARGIN + 125 * index, MARGIN + 125 * index + 12, peer)
            self.write(MARGIN + 125 * index + 18, PEERS[peer])
        self.write(WIDTH - MARGIN, "Left of 1×, the peer is faster", "end")
        self.y += 24

    def draw_scale(self, height: int) -> None:
        for power in range(self.lowest, self.highest + 1):
            x = self.place(2.0 ** power)
            self.write(x, f"{2 ** power}×" if power >= 0 else f"1/{2 ** -power}", "middle")
            self.parts.append(f'<line x1="{x:.1f}" x2="{x:.1f}" y1="{self.y + 16}" '
                              f'y2="{self.y + 16 + height}" class="{"" if power else "even"}"/>')
        self.y += 20

    def draw_panel(self, title: str, groups: Groups) -> None:
        self.draw_heading(title, groups)
        self.draw_scale(sum(BAR_PITCH * len(group) + GROUP_GAP for group in groups.values()))
        for name, speed_ups in groups.items():
            self.write(MARGIN, name)
            for peer, ratio in speed_ups.items():
                left, right = sorted((self.place(1), self.place(ratio)))
                self.fill(left, right, peer)
                if ratio >= 1:
                    self.write(right + 4, f"{format_number(ratio)}×")
                else:
                    self.write(left - 4, f"{ratio:.2f}×", "end", "loss")
                self.y += BAR_PITCH
            self.y += GROUP_GAP
        self.y += MARGIN

    def to_svg(self) -> str:
        return "\n".join([
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{self.y}" '
            f'viewBox="0 0 {WIDTH} {self.y}" role="img">',
            "<title>The speed-up of gst-cl over each peer</title>",
            f"<style>{STYLE}</style>",
            f'<rect class="page" width="{WIDTH}" height="{self.y}" rx="6"/>',
            *self.parts, "</svg>", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, metavar="JSON")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="SVG")
    parser.add_argument("--size", default="4K", help="a name or WxH (default: %(default)s)")
    options = parser.parse_args()
    size = SIZES.get(options.size, options.size)

    panels = []
    for path in options.runs:
        run = json.loads(path.read_text())
        groups = get_groups(Results(run["about"], run["rows"]), size)
        if not groups:
            parser.error(f"{path} has no peer's rows at {options.size}")
        panels.append((f"Speed-up at {name_size(size)} on {run['about']['device']}", groups))

    chart = Chart([ratio for _, groups in panels for group in groups.values()
                   for ratio in group.values()])
    for title, groups in panels:
        chart.draw_panel(title, groups)
    options.output.write_text(chart.to_svg())


if __name__ == "__main__":
    main()
