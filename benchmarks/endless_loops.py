"""How long the rest of a class waits for five endless loops among 100 prelabs."""

import csv
import subprocess
import time
from pathlib import Path

from classes import answer_sheets, write_submitted
from measuring import ENVIRONMENT, fresh_course, measure

SIZE, ENDLESS = 100, (0, 17, 40, 41, 99)


def compare(scratch: Path, seed: int) -> None:
    sheets = list(answer_sheets("prelab", SIZE, seed))
    clean, stuck = (fresh_course(scratch / name, "prelab") for name in ("clean", "stuck"))
    write_submitted(clean, "prelab", sheets)
    for number in ENDLESS:
        sheets[number]["train"] = f"while True:\n    pass  # sample {number}"
    write_submitted(stuck, "prelab", sheets)
    usual, started = measure(clean, "housefit grade prelab").wall, time.perf_counter()
    command, table = ["housefit", "grade", "prelab"], stuck / "reports/prelab/grades.csv"
    with subprocess.Popen(command, cwd=stuck, env=ENVIRONMENT, stderr=subprocess.DEVNULL) as grader:
        while not table.exists() and grader.poll() is None:
            time.sleep(0.05)
        waited = time.perf_counter() - started
        with table.open() as file:
            marked = [row["student"] for row in csv.DictReader(file) if row["total"]]
        pages = sum((stuck / "feedback" / student / "prelab/prelab.html").exists() for student in marked)
        grader.terminate()  # the loops would now run to their limit
    print(f"\nendless: a clean class took {usual:.1f} s. With {len(ENDLESS)} endless loops, {len(marked)} marks and")
    print(f"{pages} pages were there after {waited:.1f} s, which is {waited / usual:.2f} times as long.", flush=True)
