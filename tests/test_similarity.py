"""Copies are found, and nobody else is named. All the work here is model-written."""

import keyword
import random
import re
import sys
from dataclasses import replace
from functools import cache

import pytest
from support import NAMES, answer_set, handout

from housefit.similarity import own_work
from housefit.similarity.phrases import read
from housefit.similarity.records import HandIn, Lines, Match, SourceCell, WrongAnswer
from housefit.similarity.search import find_similar

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
SHEET = (
    SourceCell("lesson", "markdown", "Read this first."),
    *(SourceCell(task, "code", STUB) for task in ("one", "two", "three")),
    SourceCell("why", "markdown", "YOUR ANSWER HERE"),
)


@cache
def given(name):
    return tuple(SourceCell(each["id"], each["cell_type"], "".join(each["source"])) for each in handout(name)["cells"])


def filled(student, answers, sheet=SHEET):
    return HandIn(student, tuple(replace(each, source=answers.get(each.id, each.source)) for each in sheet))


@cache
def answer_class(name):
    answers = answer_set(name)["answer"] + answer_set(f"{name}-more")["answer"]
    base = answer_set(name)["base"]
    return [filled(f"{each['name']} {index}", base | each["cells"], given(name)) for index, each in enumerate(answers)]


def answer(name, start):
    return next(each for each in answer_class(name) if each.student.startswith(f"{start} "))


def disguised(source, tag="copy"):
    """With other names, comments and spacing."""
    source = re.sub(r"(?m)^ *#.*\n", "", source)
    for name in set(re.findall(r"\b([a-z]\w*) (?:=|in) ", source)) - set(keyword.kwlist):
        source = re.sub(rf"(?<![.\w]){name}\b", f"{tag}_{name}", source)
    return f'"""By {tag}."""\n' + source.replace(", ", ",").replace("\n", f"  # {tag}\n\n")


def copy_of(handin, student, sheet=SHEET):
    cells = [each if each in sheet else replace(each, source=disguised(each.source, student)) for each in handin.cells]
    return HandIn(student, tuple(cells))


def program(seed, lines=10):
    """Code like no other seed's, with ten tokens a line."""
    return "\n".join(f"total = first.{seed}_{line}(second) + 1" for line in range(lines))


def prose(seed, words=50):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("aeioulmnst", k=6)) for _ in range(words))


def honest(student, **answers):
    return filled(student, {task: program(student + task) for task in ("one", "two", "three")} | answers)


def others(size=20):
    return [honest(f"other{number}", why=prose(number)) for number in range(size)]


def with_cell(handin, id, source="", cell_type="code"):
    return replace(handin, cells=(*handin.cells, SourceCell(id, cell_type, source)))


def named(handins, sheet=SHEET):
    return {(pair.student_a, pair.student_b) for pair in find_similar(handins, sheet)}


@pytest.mark.parametrize("name", NAMES)
def test_no_pair_is_named_among_the_answer_sets(name):
    assert not named(answer_class(name), given(name))
    chance = random.Random(name)
    for size in (0, 1, 2, 5, 10, 12, 18, 30) * 2:
        assert not named(chance.sample(answer_class(name), size), given(name))


@pytest.mark.parametrize(
    ("name", "start"),
    [("prelab", "pandas-everywhere"), ("homework", "index-loops"), ("homework", "functools-and-operator")],
)
@pytest.mark.parametrize("copies", [1, 5])
def test_planted_copies_are_found(name, start, copies):
    original = answer(name, start)
    ring = [original] + [copy_of(original, f"zed{number}", given(name)) for number in range(copies)]
    students = [each.student for each in ring]
    pairs = {(a, b) for a in students for b in students if a < b}
    assert named(answer_class(name) + ring[1:], given(name)) == pairs


def test_a_copy_is_found_without_its_ids():
    original = answer("homework", "index-loops")
    copy = copy_of(original, "zed", given("homework"))
    copy = replace(copy, cells=tuple(replace(each, id="") for each in copy.cells))
    assert named([*answer_class("homework"), copy], given("homework")) == {(original.student, "zed")}


def test_the_evidence_and_the_lines_of_a_cell_that_does_not_parse():
    broken = program("shared", 20).replace("+ 1", "+ (", 1)
    ana, ben = honest("ana", one=f"import os\n{broken}"), honest("ben", two=disguised(broken))
    (pair,) = find_similar([ben, ana, *others()], SHEET)
    assert (pair.student_a, pair.student_b) == ("ana", "ben")
    assert pair.matches == (Match("code", Lines(1, 2, 21), Lines(2, 2, 40)),)
    assert "20 lines in 1 cell with the same code" in pair.evidence


def test_one_short_answer_is_not_enough_but_three_are():
    same = {task: program(task, 7) + "\n" for task in ("one", "two", "three")}
    assert not named([honest("ana", one=same["one"]), honest("ben", one=same["one"]), *others()])
    padded = [filled(id, {task: same[task] + program(id + task, 20) for task in same}) for id in ("ana", "ben")]
    assert named(padded + others()) == {("ana", "ben")}


@pytest.mark.parametrize("size", [0, 3, 7])
def test_a_small_class_shows_nothing_to_be_rare(size):
    assert not named([honest("ana"), copy_of(honest("ana"), "ben"), *others(size)])


def test_those_who_left_a_task_out_do_not_make_its_answer_rare():
    stopped = [honest(f"other{number}", three=STUB) for number in range(30)]
    finished = [honest(student, three=program("natural", 30)) for student in ("ana", "ben")]
    assert not named(stopped + finished)


def test_what_many_wrote_is_not_rare():
    assert not named([honest(f"s{number}", one=program("taught", 30)) for number in range(9)] + others(40))


@pytest.mark.parametrize("shown", ["```python\n{}\n```", "<pre>{}</pre>"])
def test_what_the_handout_shows_does_not_count(shown):
    hint, lesson = program("hint", 30), prose("lesson")
    pair = [honest(student, one=hint, why=lesson) for student in ("ana", "ben")]
    assert named(pair + others())
    assert not named(pair + others(), (*SHEET, SourceCell("hint", "markdown", f"{lesson}\n{shown.format(hint)}")))


def test_the_text_of_an_earlier_release_does_not_count():
    assert not named([honest(student, lesson=prose("old", 200)) for student in ("ana", "ben")] + others())


@pytest.mark.parametrize("name", NAMES)
def test_identical_files_are_a_pair_in_any_class(name):
    twins = [filled(student, answer_set(name)["base"], given(name)) for student in ("ana", "ben")]
    (pair,) = find_similar(twins, given(name))
    assert pair.evidence.startswith("Every cell is identical")
    assert len(pair.matches) >= 5
    assert named(twins + answer_class(name)[:20], given(name)) >= {("ana", "ben")}


def test_identical_files_with_little_work_or_of_another_assignment_are_not():
    started = {"cost_lin": answer_set("prelab")["base"]["cost_lin"]}
    for cells in (given("prelab"), filled("", started, given("prelab")).cells, given("homework")):
        assert not named([HandIn("ana", cells), HandIn("ben", cells)], given("prelab"))


def test_many_identical_files_take_a_row_each():
    pairs = find_similar([replace(honest("ana"), student=f"s{number}") for number in range(50)], SHEET)
    assert len(pairs) == 49
    assert "48 other hand-ins" in pairs[0].evidence


@pytest.mark.parametrize(
    ("id", "counts"),
    [("9f3c1a7e", True), ("3b1f0c9e-7a42-4d6b-9c1e-5f8a2d7b6e01", True), ("Xk3_pQ9aZr-T", True)]
    + [(id, False) for id in ("", "cell-12", "00000001", "view-in-github", "introduction")],
)
def test_the_ids_of_added_cells(id, counts):
    pairs = find_similar([with_cell(honest(student), id) for student in ("ana", "ben")] + others(), SHEET)
    assert [pair.matches for pair in pairs] == ([(Match("cell-id", Lines(5, 1, 1), Lines(5, 1, 1)),)] if counts else [])


def test_an_id_that_many_have_does_not_count():
    assert not named([with_cell(each, "9f3c1a7e") for each in others()])


def test_written_answers_count_when_long_and_in_words():
    def pair(text):
        return [honest("ana", why=text), honest("ben", why=text.upper().replace(" ", ", ")), *others()]

    (found,) = find_similar(pair(prose("same")), SHEET)
    assert [match.kind for match in found.matches] == ["text"]
    assert not named(pair(prose("same", 25)))
    assert not named(pair(f"$${prose('a formula')}$$"))


def test_unusual_mistakes_add_to_shared_code_and_are_nothing_alone():
    def pair(wrong, **answers):
        return [replace(honest(student, **answers), wrong=wrong) for student in ("ana", "ben")] + others()

    unusual = (WrongAnswer("one", "", "aa"), WrongAnswer("two", "", "bb"))
    code = program("same", 10)
    (found,) = find_similar(pair(unusual, one=code), SHEET)
    assert found.evidence.endswith("the same wrong results in one, two.")
    assert not named(pair(unusual))
    assert not named(pair((), one=code))
    assert not named(pair(tuple(replace(each, mistake="expected") for each in unusual), one=code))
    assert not named(pair(tuple(replace(each, behaviour="one fault") for each in unusual), one=code))
    assert not named([replace(each, wrong=unusual) for each in pair((), one=code)])


def steps(handins):
    """How many lines of Python the search runs."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        find_similar(handins, SHEET)
    finally:
        sys.settrace(before)
    return count


def test_the_work_is_linear_in_the_size_of_the_class():
    def class_of(size):
        """Everyone shares one answer with all, one with a tenth of the class and an id with one other."""
        answers = [{"one": program("all", 2), "two": program(f"p{number % 10}", 2)} for number in range(size)]
        handins = [filled(f"s{n}", each | {"three": program(f"own{n}", 2)}) for n, each in enumerate(answers)]
        return [with_cell(each, f"abcde{number // 2:03}") for number, each in enumerate(handins)]

    assert steps(class_of(1000)) <= 4.2 * steps(class_of(250))


@pytest.mark.parametrize("unit", ["(\0\ud800", "'\\", '"""', "$", "`", " "])
def test_huge_cells_are_read_once_and_only_so_far(unit, monkeypatch):
    lengths = []
    monkeypatch.setattr(own_work, "read", lambda kind, source: lengths.append(len(source)) or read(kind, source))
    huge = honest("ana", one=unit * 300_000, why=unit * 300_000)
    for number in range(20):
        huge = with_cell(huge, unit * 1000, f"{number}{unit * 30_000}")
    find_similar([huge, replace(huge, student="ben")], SHEET)
    assert max(lengths) == own_work.MOST_IN_A_CELL
    assert sum(lengths) == own_work.MOST_IN_A_HANDIN
