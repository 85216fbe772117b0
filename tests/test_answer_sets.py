"""Every model-labelled answer gets its labelled marks, and a true diagnosis."""

from functools import cache

import pytest
from support import NAMES, ROOT, answer_set, answered, handout, lost, needs_review

SETS = [(name, f"{name}{suffix}") for name in NAMES for suffix in ("", "-more")]
ANSWERS = [
    pytest.param(name, which, index, id=f"{which}:{answer['name']}", marks=[pytest.mark.slow] * (which != "prelab"))
    for name, which in SETS
    for index, answer in enumerate(answer_set(which)["answer"])
]


@pytest.fixture(scope="module")
def marked(assess):
    return cache(lambda name, which, index: assess(answered(name, answer_set(which)["answer"][index]), name))


@pytest.mark.parametrize(("name", "which", "index"), ANSWERS)
def test_labelled_marks(marked, name, which, index):
    answer, assessment = answer_set(which)["answer"][index], marked(name, which, index)
    assert lost(assessment) - set(answer["unsure"]) == set(answer["loses"])
    if not answer["loses"] and not answer["unsure"]:
        assert not any(mark.mistake for mark in assessment.marks)
        assert not needs_review(assessment)


@pytest.mark.parametrize("name", ["prelab", pytest.param("homework", marks=pytest.mark.slow)])
def test_each_sample_mistake_is_named_and_no_other(marked, name):
    named, labelled = {}, {}
    for index, answer in enumerate(answer_set(name)["answer"]):
        named[answer["name"]] = {mark.mistake for mark in marked(name, name, index).marks} - {""}
        labelled[answer["name"]] = {answer["mistake"]} - {""}
    assert named == labelled


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_most_mistakes_in_other_styles_are_named(marked, name):
    wrong = [index for index, answer in enumerate(answer_set(f"{name}-more")["answer"]) if answer["loses"]]
    named = [any(mark.mistake for mark in marked(name, f"{name}-more", index).marks) for index in wrong]
    assert sum(named) >= 0.85 * len(wrong)


@pytest.mark.parametrize("name", NAMES)
def test_the_handout_scores_nothing_and_the_source_everything(assess, name):
    assert {(mark.share, mark.mistake) for mark in assess(handout(name), name).marks} == {(0, "unattempted")}
    assert not lost(assess((ROOT / "source" / name / f"{name}.ipynb").read_bytes(), name))
