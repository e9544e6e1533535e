"""Measures gst-cl's accuracy beside OpenCV and vid.stab, and prints a table in Markdown."""
import argparse
import sys
from pathlib import Path

import camerawork
import odometry
import registration
import stabilization
import stereo
import tracking

JOBS = {job.__name__: job
        for job in (tracking, odometry, registration, stereo, stabilization, camerawork)}


def main():
    parser = argparse.ArgumentParser(prog="scripts/accuracy", description=__doc__)
    parser.add_argument("datasets", type=Path, help="a folder as docs/accuracy.md describes it")
    parser.add_argument("--only", choices=JOBS, action="append", help="may be repeated")
    options = parser.parse_args()

    print("| Measure | gst-cl | Peer |\n|---|---|---|")
    missing = []
    for name in options.only or JOBS:
        try:
            for figure in JOBS[name].compare(options.datasets):
                print("|", " | ".join(figure), "|", flush=True)
        except FileNotFoundError as error:
            missing.append(f"{name} was not measured, because this is missing: {error}")
    sys.exit("\n".join(missing) or 0)


if __name__ == "__main__":
    main()
