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

FLOOR = Path(__file__).resolve().with_name("floor.py")


def stock(course: Path, name: str) -> Cost:
    """nbgrader's own default steps: the same course without our config."""
    copy = shutil.copytree(course, course.with_name(f"{course.name}-stock"))
    (copy / "nbgrader_config.py").unlink()
    return measure(copy, f"nbgrader autograde {name} && nbgrader generate_feedback {name}")


def floor_and_ours(course: Path, name: str, rounds: int) -> tuple[Cost, Cost, Path]:
    """The median of each. They take turns, since a machine's speed drifts. Also gives a course that was graded."""
    floors, ours = [], []
    for number in range(rounds):
        copy = shutil.copytree(course, course.with_name(f"{course.name}-{number}"))
        floors.append(measure(copy, f"{sys.executable} {FLOOR} {name}"))
        ours.append(measure(copy, f"housefit grade {name}"))
    return _median(floors), _median(ours), copy


def _median(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.wall)[len(costs) // 2]


def compare(course: Path, name: str, with_stock: bool, rounds: int) -> None:
    costs = {"stock nbgrader": stock(course, name)} if with_stock else {}
    floor, ours, course = floor_and_ours(course, name, rounds)
    costs |= {"floor": floor, "housefit grade": ours}
    with (course / "reports" / name / "grades.csv").open() as file:
        totals = [float(row["total"]) for row in csv.DictReader(file)]
    cores = len(os.sched_getaffinity(0))
    print(f"\n{name}: {len(totals)} submissions, mean mark {sum(totals) / len(totals):.2f}, {cores} cores")
    print(f"{'':22}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}{'wall / housefit':>17}")
    for label, cost in costs.items():
        print(f"{label:22}{cost.wall:8.1f}{cost.cpu:8.1f}{cost.peak_mb:9.0f}{cost.wall / ours.wall:17.2f}")
    print(f"housefit took {ours.wall / floor.wall:.2f} times as long as the floor.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*MIXABLE, "libraries", "endless"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 100])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="of the floor and of housefit; stock runs once")
    parser.add_argument("--no-stock", action="store_true", help="leave out stock nbgrader, which takes the longest")
    arguments = parser.parse_args()
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as scratch:
            if name == "endless":
                endless_loops.compare(Path(scratch), arguments.seed)
            elif name == "libraries":
                compare(libraries.write_course(Path(scratch, name)), name, not arguments.no_stock, arguments.rounds)
            for size in arguments.sizes if name in MIXABLE else ():
                course = fresh_course(Path(scratch, str(size)), name)
                write_submitted(course, name, answer_sheets(name, size, arguments.seed))
                compare(course, name, not arguments.no_stock, arguments.rounds)


if __name__ == "__main__":
    main()
