"""Stock nbgrader, the floor and housefit on the same submissions, in one run."""

import argparse
import csv
import os
import shutil
import sys
import tempfile
from pathlib import Path

from classes import write_submitted
from measuring import Cost, fresh_course, measure


def stock(course: Path, name: str, patterns: list[str]) -> Cost:
    """nbgrader's own default steps: the same course without our config."""
    copy = shutil.copytree(course, course.with_name(f"{course.name}-stock{len(patterns)}"))
    (copy / "nbgrader_config.py").unlink()
    steps = ("autograde", "generate_feedback")
    return measure(
        copy,
        *(" && ".join(f"nbgrader {step} {name} --student '{each}'" for step in steps) for each in patterns),
    )


def compare(scratch: Path, name: str, size: int, seed: int, with_stock: bool) -> None:
    course = fresh_course(scratch / name, name)
    write_submitted(course, name, size, seed)
    costs = {}
    if with_stock:
        costs["stock nbgrader"] = stock(course, name, ["*"])
        if size > 1:
            costs["stock, two processes"] = stock(course, name, ["*[02468]", "*[13579]"])
    costs["floor"] = measure(
        course, f"{sys.executable} {Path(__file__).resolve().with_name('floor.py')} {name} > floor.txt"
    )
    ours = costs["housefit grade"] = measure(course, f"housefit grade {name}")
    with (course / "reports" / name / "grades.csv").open() as file:
        totals = [float(row["total"]) for row in csv.DictReader(file)]
    print(
        f"\n{name}: {len(totals)} submissions, mean mark {sum(totals) / size:.2f}, {len(os.sched_getaffinity(0))} cores"
    )
    print(f"{'':22}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}{'wall / housefit':>17}")
    for label, cost in costs.items():
        print(f"{label:22}{cost.wall:8.1f}{cost.cpu:8.1f}{cost.peak_mb:9.0f}{cost.wall / ours.wall:17.2f}")
    own = float((course / "floor.txt").read_text())
    print(
        f"The students' own code took {own:.1f} CPU s. housefit took {ours.cpu / own:.2f} times that.",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["prelab", "homework"])
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--no-stock", action="store_true", help="leave out stock nbgrader, which takes most of the time"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.names:
            compare(Path(scratch), name, arguments.size, arguments.seed, not arguments.no_stock)


if __name__ == "__main__":
    main()
