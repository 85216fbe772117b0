import ast
import re
import subprocess
import sys
import tomllib

import pytest
from support import ROOT

ENGINE = ROOT / "src" / "housefit"
FLOORS = [
    {"checking"},
    {"errors", "files", "modules", "results", "course", "messages", "stand_ins", "libraries", "environment"}
    | {"nbgrader_settings", "child_command"},
    {"screening", "similarity", "generation"},
    {"masters"},
    {"assignment", "times", "archives"},
    {"repair", "runner", "judge"},
    {"lms"},
    {"handins"},
    {"handout", "gradebook", "pages", "samples"},
    {"comparing"},
    {"assessment", "publishing"},
    {"class_run", "release_proof"},
    {"grading", "releasing", "exporting", "deadlines", "gradescope", "upgrading", "adopting", "starter"},
    {"desk"},
    {"cli", "__init__"},
    {"__main__", "nbgrader_steps"},
]


def test_imports_point_down():
    floor = {room: level for level, rooms in enumerate(FLOORS) for room in rooms}
    upward = []
    for path in ENGINE.rglob("*.py"):
        parts = path.relative_to(ENGINE).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                for room in [node.module.partition(".")[0]] if node.module else [alias.name for alias in node.names]:
                    if floor[room] > floor[parts[0]] or (floor[room] == floor[parts[0]] > 1):
                        upward.append((parts, room))
    assert upward == []


def test_the_engine_knows_neither_assignment():
    words = re.compile(r"(?i:prelab|homework|boston|\bames\b|theta)|cost_lin|grad_lin|SalePrice|Matrix|Dataset")
    files = [path for path in ENGINE.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert len(files) > 50
    assert [path.name for path in files if words.search(path.read_text(encoding="utf-8"))] == []


def test_help_imports_no_library():
    script = "import sys; before = set(sys.modules); import housefit.cli; housefit.cli.parser()\n"
    script += "print(*set(sys.modules) - before)"
    loaded = {
        name.partition(".")[0] for name in subprocess.check_output([sys.executable, "-c", script], text=True).split()
    }
    assert loaded - sys.stdlib_module_names == {"housefit"}


@pytest.mark.slow
def test_neither_grading_nor_starting_jupyter_imports_the_desks_pages():
    for modules in ("housefit.cli.class_commands, housefit.grading", "housefit.desk"):
        loaded = subprocess.check_output(
            [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"], text=True
        )
        assert "housefit.desk." not in loaded


def test_every_dependency_is_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = {
        re.match(r"[\w-]+", line)[0] for line in project["dependencies"] + project["optional-dependencies"]["dev"]
    }
    assert wanted <= set(re.findall(r"^([\w-]+)==", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
