"""Stock nbgrader, the floor and housefit on the same submissions, in one run."""

import argparse
import csv
import os
import shutil
import sys
import tempfile
from pathlib import Path

import endless_loops
import libraries
from classes import MIXABLE, answer_sheets, write_submitted
from measuring import Cost, fresh_course, measure


def stock(course: Path, name: str) -> Cost:
    """nbgrader's own default steps: the same course without our config."""
    copy = shutil.copytree(course, course.with_name(f"{course.name}-stock"))
    (copy / "nbgrader_config.py").unlink()
    return measure(copy, f"nbgrader autograde {name} && nbgrader generate_feedback {name}")


def compare(course: Path, name: str, with_stock: bool) -> None:
    costs = {"stock nbgrader": stock(course, name)} if with_stock else {}
    costs["floor"] = measure(
        course, f"{sys.executable} {Path(__file__).resolve().with_name('floor.py')} {name} > floor.txt"
    )
    ours = costs["housefit grade"] = measure(course, f"housefit grade {name}")
    with (course / "reports" / name / "grades.csv").open() as file:
        totals = [float(row["total"]) for row in csv.DictReader(file)]
    cores = len(os.sched_getaffinity(0))
    print(f"\n{name}: {len(totals)} submissions, mean mark {sum(totals) / len(totals):.2f}, {cores} cores")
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
    parser.add_argument("names", nargs="*", default=[*MIXABLE, "libraries", "endless"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 100])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-stock", action="store_true", help="leave out stock nbgrader, which takes the longest")
    arguments = parser.parse_args()
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as scratch:
            if name == "endless":
                endless_loops.compare(Path(scratch), arguments.seed)
            elif name == "libraries":
                compare(libraries.write_course(Path(scratch, name)), name, not arguments.no_stock)
            for size in arguments.sizes if name in MIXABLE else ():
                course = fresh_course(Path(scratch, str(size)), name)
                write_submitted(course, name, answer_sheets(name, size, arguments.seed))
                compare(course, name, not arguments.no_stock)


if __name__ == "__main__":
    main()
