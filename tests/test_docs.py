"""Does what the manual says."""

import json
import re
import shlex
from dataclasses import asdict

import pytest
from support import ROOT, Sandbox, code, notebook_of, right, wrong

from housefit.cli.arguments import parser
from housefit.course import Limits
from housefit.files import as_zip
from housefit.samples import as_file, filled_in

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def commands(text):
    return [shlex.split(line) for line in re.findall(r"^\$ (.+)", text, re.MULTILINE)]


@pytest.mark.slow
def test_running_a_class(tmp_path):
    course = Sandbox(tmp_path)
    sheet = (
        "Student,ID,SIS Login ID,Section,Prelab (1)\nPoints Possible,,,,4\nAna Sample,1,ana,A,\nBen Sample,2,ben,A,\n"
    )
    download = as_zip({"sampleana_1_11_prelab.ipynb": right(), "sampleben_2_12_prelab.ipynb": wrong()})
    for program, *arguments in commands(page("running-a-class")):
        if program == "cd":
            course.root /= arguments[0]
            course.put(".", {"submissions.zip": download, "gradebook.csv": sheet})
        else:
            course.run(*arguments, program=program)
    assert course.totals() == {"ana": 2, "ben": 1.75}
    assert (course.root / "upload.csv").read_text().splitlines()[-1] == "Ben Sample,2,ben,A,3.50"
    assert all(
        (course.root / name).exists() for name in ("release/prelab.zip", "upload-feedback.zip", "autograder.zip")
    )


@pytest.mark.slow
def test_writing_assignments(course):
    kinds = {
        "Read-only": {"locked": True},
        "Autograded": {"solution": True},
        "Autograder": {"grade": True, "locked": True},
    }
    blocks = re.findall(r"(?:^([^\n]+):\n\n)?^```(\w+)\n(.*?)^```", page("writing-assignments"), re.M | re.S)
    test = next(block for lead, _, block in blocks if lead.startswith("Autograder"))
    cells = []
    for lead, language, block in blocks:
        if language == "console":
            if cells:
                course.put("source/stats", {"stats.ipynb": as_file(notebook_of(*cells))})
            for _, *arguments in commands(block):
                course.run(*arguments)
        elif lead.startswith(("`", "Add to")):
            name = lead.split("`")[1]
            course.put(".", {name: (course.root / name).read_text() + block if lead.startswith("Add to") else block})
        elif lead.startswith(("Read-only", "Autograded")):
            name = lead.split("`")[1]
            cells.append(code(block, grade_id=name, **kinds[lead.split()[0]]))
            cells[-1]["metadata"]["tags"] = re.findall(r"tagged `(\w+)`", lead)
            if lead.startswith("Autograded"):
                cells.append(code(test.replace("mean", name), grade_id=f"test_{name}", points=1, **kinds["Autograder"]))
    handout = json.loads((course.root / "release/stats/stats.ipynb").read_bytes())
    answers = {
        "mean": "mean = lambda xs: sum(xs) // len(xs)",
        "cheap": "cheap = homes.loc[homes.price < 200].reset_index(drop=True)",
        "prices": "import seaborn as sns\nsns.scatterplot(homes, x='area', y='price', hue='town')",
        "best": "best = 'A'",
    }
    folder = course.put("in", {"ana.ipynb": as_file(filled_in(handout, answers)), "ben.ipynb": as_file(handout)})
    course.run("grade", "stats", folder)
    assert course.totals("stats") == {"ana": 2.5, "ben": 0}
    assert course.grades("stats")["ana"]["mistakes"] == "mean:floor-division best:chose-a"


def test_every_command_link_and_limit_in_the_manual_exists():
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for path in PAGES:
        text = path.read_text(encoding="utf-8")
        for link in re.findall(r"\]\(([^)#]+)", text):
            assert (path.parent / link).exists(), link
        assert set(re.findall(r"(?:`|^|\$ )make ([\w-]+)", text, re.MULTILINE)) <= set(targets)
        for program, *arguments in commands(text):
            assert program != "housefit" or parser().parse_args(arguments)
    documented = dict(re.findall(r"^\| `(\w+)` \| (\d+) \|", page("confinement"), re.MULTILINE))
    assert documented == {name: str(value) for name, value in asdict(Limits()).items()}
