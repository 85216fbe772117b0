import ast
import base64
import json
import math
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from support import BIN, LESSONS, ROOT, Sandbox, cell, handout, tree

from housefit.files import read_folder
from housefit.samples import answers_in, as_file, filled_in


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    course = Sandbox(tmp_path_factory.mktemp("released"))
    course.run("release")
    return course


def source_answers(name):
    return answers_in(json.loads((ROOT / "source" / name / f"{name}.ipynb").read_bytes()))


def leaves(value):
    if isinstance(value, dict) and "floats" in value:
        return np.frombuffer(base64.b64decode(value["floats"])).tolist()
    if isinstance(value, dict | list):
        return [
            leaf for item in ([*value, *value.values()] if isinstance(value, dict) else value) for leaf in leaves(item)
        ]
    return [value]


@pytest.mark.parametrize("name", LESSONS)
def test_the_committed_release_is_up_to_date(released, name):
    fresh, committed = (read_folder(root / "release" / name) for root in (released.root, ROOT))
    results = [leaves(json.loads(files.pop("selfcheck/key.json"))) for files in (fresh, committed)]
    assert fresh == committed, "run `housefit release`"
    for new, old in zip(*results, strict=True):  # the last digits depend on the processor
        assert str(new) == str(old) or math.isclose(new, old, rel_tol=1e-6, abs_tol=1e-9), "run `housefit release`"


@pytest.mark.parametrize("name", LESSONS)
def test_the_zip_is_the_release_with_instructions(released, name):
    with zipfile.ZipFile(released.root / "release" / f"{name}.zip") as archive:
        files = {member.removeprefix(f"{name}/"): archive.read(member) for member in archive.namelist()}
    assert all(place in files["START-HERE.txt"] for place in (b"JupyterLab", b"VS Code", b"Colab"))
    assert files == read_folder(released.root / "release" / name) | {"START-HERE.txt": files["START-HERE.txt"]}


@pytest.mark.parametrize("name", LESSONS)
def test_the_release_holds_no_answer(name):
    files = read_folder(ROOT / "release" / name)
    shipped = "\n".join(
        [
            *("".join(each["source"]) for each in handout(name)["cells"]),
            *(data.decode() for path, data in files.items() if "selfcheck" in path),
        ]
    )
    given = "\n".join("".join(each["source"]) for each in handout(name)["cells"] if each["cell_type"] == "code")
    (reference,) = [*ROOT.glob(f"solutions/{name}.py"), *ROOT.glob(f"solutions/{name}/tasks.py")]
    secrets = "\n".join([*source_answers(name).values(), reference.read_text()])
    lines = {
        line.strip()
        for line in secrets.splitlines()
        if len(line.strip()) > 28 and not re.match(r"\s*(from|def|import) ", line)
    }
    assert len(lines) > 10
    assert [line for line in lines if line in shipped and line not in given] == []
    assert not re.search("BEGIN SOLUTION|HIDDEN|hidden_test\\(", shipped)


@pytest.mark.parametrize("name", LESSONS)
def test_the_release_needs_only_what_students_have(name):
    imported = set()
    for path in (ROOT / "release" / name).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes(), feature_version=(3, 10))):
            if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
                imported.add((getattr(node, "module", None) or node.names[0].name).partition(".")[0])
    declared = (ROOT / "release" / name / "requirements.txt").read_text().replace("scikit-learn", "sklearn").split()
    assert imported - sys.stdlib_module_names <= {"IPython", "pandas", *declared}  # pandas, only for a table


@pytest.mark.slow
def test_a_source_that_fails_its_own_tests_leaves_the_old_release(course):
    shutil.copytree(ROOT / "release", course.root / "release")
    before = tree(course.root / "release")
    course.edit_source(lambda notebook: cell(notebook, "cost_lin").update(source="def cost_lin(theta, X, y): return 1"))
    assert "test_cost_lin" in course.run("release", "prelab", status=2)
    course.nbgrader("generate_assignment", "prelab", "--force", status=1)
    assert tree(course.root / "release") == before


def nbval(tmp_path, name, notebook):
    """Run nbval on a copy of the release, alone in a folder. Gives its exit status and output."""
    shutil.copytree(ROOT / "release" / name, tmp_path / name)
    shutil.copy(ROOT / "conftest.py", tmp_path)
    (tmp_path / name / f"{name}.ipynb").write_bytes(as_file(notebook))
    done = subprocess.run(
        [BIN / "pytest", "--nbval-lax", "--nbval-current-env", "-qx", name],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    return done.returncode, done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_the_finished_notebook_runs_under_nbval_with_no_error(tmp_path, name):
    notebook = filled_in(handout(name), source_answers(name))
    for each in notebook["cells"]:
        each["metadata"].pop("tags", None)
    cell(notebook, "summary")["source"] = "assert not check.unfinished()\ncheck.summary()"
    status, output = nbval(tmp_path, name, notebook)
    assert status == 0, output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("id", "old", "new", "cause"),
    [
        ("split_data", "x[:400]", "z[:400]", "NameError"),
        ("scatter", "NotImplementedError()", "NotImplementedError())", "SyntaxError"),
        ("train", "train_X", "train_Z", "NameError"),
        ("cost_lin", "NotImplementedError", "NotImplementedErorr", "cost_lin is broken"),
        ("cost_lin", "def cost_lin", "def cost", "cost_lin is broken"),
    ],
)
def test_nbval_catches_a_broken_handout(tmp_path, id, old, new, cause):
    notebook = handout()
    cell(notebook, id)["source"] = "".join(cell(notebook, id)["source"]).replace(old, new)
    status, output = nbval(tmp_path, "prelab", notebook)
    assert status == 1
    assert cause in output


@pytest.mark.slow
def test_the_demo_leaves_the_course_alone(course, tmp_path):
    before = tree(course.root)
    output = course.run("demo", env={"PATH": "/usr/bin:/bin", "TMPDIR": str(tmp_path)})
    assert re.search(r"sample-right +2 / 2 .*sample-right +10 / 10 ", output, re.DOTALL)
    assert len(list(tmp_path.glob("housefit-demo-*/reports/*/index.html"))) == 3
    assert tree(course.root) == before
