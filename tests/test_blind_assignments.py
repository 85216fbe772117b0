"""Assignments that were written from the manual alone, with model-labelled answers."""

import tomllib
from functools import cache

import pytest
from author import Authored
from support import ROOT, needs_review, said

pytestmark = pytest.mark.slow
FOLDERS = sorted((ROOT / "tests" / "blind").iterdir())
SETS = {folder.name: tomllib.loads((folder / "answers.toml").read_text(encoding="utf-8")) for folder in FOLDERS}
# Right answers that the task's reference cannot vouch for. Each has to go to a person.
ASKED = {
    ("joined", "sorted"),
    ("monthly", "frame"),
    ("monthly", "reset"),
    ("popular", "size"),
    ("slope", "one-item-array"),
}


@pytest.fixture(scope="module")
def authored(tmp_path_factory, plain_runner):
    @cache
    def authored(name):
        folder = ROOT / "tests" / "blind" / name
        data = {path.name: path.read_bytes() for path in folder.glob("*.csv")}
        module, answers = (folder / "reference.txt").read_text(encoding="utf-8"), SETS[name]
        return Authored(tmp_path_factory.mktemp(name), plain_runner, module, answers["base"], answers["setup"], data)

    return authored


@pytest.mark.parametrize("name", SETS)
def test_it_is_released(authored, name):
    assert "selfcheck/key.json" in authored(name).release().files


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        pytest.param(name, answer, id=f"{name}:{answer['task']}:{answer['name']}")
        for name in SETS
        for answer in SETS[name]["answer"]
    ],
)
def test_labelled_mark(authored, name, answer):
    task = answer["task"]
    tasks = list(SETS[name]["base"])
    assessment = authored(name).assess(**dict.fromkeys(tasks[tasks.index(task) :], "") | {task: answer["code"]})
    if (task, answer["name"]) in ASKED:
        assert needs_review(assessment)[0].startswith(task)
    else:
        assert said(assessment, task).share == answer["share"], said(assessment, task).message
        assert not (answer["share"] and needs_review(assessment))
