"""The verdict on a variable: a value, or the letter of a choice."""

import re
from dataclasses import replace

from ..key import Key, Task
from ..values import Compound, Value, kind_of
from .describing import kind_in_words, show
from .rules import Rules, ask_rule
from .run_history import RunHistory
from .tables import table_of
from .values import difference, same_form
from .verdicts import RIGHT, UNATTEMPTED, Verdict, wrong

FORM_ONLY = "`{name}` has the right form. This check cannot say whether it is right: that is seen at marking."


def judge_variable(key: Key, task: Task, value: Value, rules: Rules) -> Verdict:
    (case,), name = task.cases, f"`{task.defines[0]}`"
    if value is None or value == "" or value == Compound("other", name="a ellipsis"):
        return UNATTEMPTED
    if task.kind == "choice":
        return _judge_choice(task, value)
    if task.form_only:
        return _judge_form(key, task, value)
    found = difference(value, case.expected, task.options, key.classes)
    fault = None
    if case.by_rule and task.name in rules and same_form(value, case.expected):
        found, fault = None, ask_rule(rules[task.name], value, case)
    if not found and not fault:
        return RIGHT
    for mistake in task.mistakes:
        (theirs,) = mistake.outcomes
        if theirs and difference(value, theirs.value, task.options, key.classes) is None:
            return replace(wrong(mistake.message, mistake.id), credit=mistake.credit)
    if fault or not found:
        return fault or RIGHT
    # The right value is not given: the student may be able to hand in again.
    message = found.sentence(name, with_answer=False)
    if found.wanted:
        message = f"{message.removesuffix('.')}, which is not right."
    review = f"{message.removesuffix('.')}, and the task does not say whether that matters" if found.debatable else ""
    return wrong(message, {"type": "wrong-type", "shape": "wrong-shape"}.get(found.kind, ""), review)


def undefined(key: Key, task: Task, history: RunHistory) -> Verdict:
    """The verdict if there is no such variable."""
    if stopped := history.stopped_cell(key, task):
        return stopped
    next_step = "Run its cell, and keep that name."
    return Verdict("unattempted", f"`{task.defines[0]}` is not defined.", "not-defined", next_step=next_step)


def form_of(value: Value) -> Value:
    """What a handout may know of an answer: its type, and the names of a table's columns."""
    if not isinstance(value, Compound):
        blanks: dict[str, Value] = {"number": 0, "bool": False, "str": "?"}
        return blanks.get(kind_of(value))
    if value.kind == "table":
        table = table_of(value).without_common_heading()
        return Compound("table", labels=[*table.level_names, *table.names])
    if value.kind == "dict":  # its keys may be part of the answer
        return Compound("dict", shape=[bool(value.labels)])
    return Compound(value.kind, name=value.name if value.kind == "object" else "")


def _judge_form(key: Key, task: Task, value: Value) -> Verdict:
    form, name = task.cases[0].expected, task.defines[0]
    if not same_form(value, form):
        got, wanted = (kind_in_words(each, key.classes) for each in (value, form))
        return wrong(f"`{name}` is {got} where {wanted} is expected.", "wrong-type")
    own = form_of(value)
    if isinstance(form, Compound) and isinstance(own, Compound) and form.kind == own.kind == "table":
        for one, other, words in ((form, own, "lacks the column"), (own, form, "has the extra column")):
            for column in one.labels:
                if column is not None and column not in other.labels and not isinstance(column, Compound):
                    return wrong(f"`{name}` {words} {show(column, key.classes)}.")
    if isinstance(form, Compound) and isinstance(own, Compound) and own.kind == "dict" and own.shape < form.shape:
        return wrong(f"`{name}` is empty.")
    return Verdict("unconfirmed", FORM_ONLY.format(name=name))


def letter_of(value: Value) -> str:
    """A choice as it is compared: "B", "(b)" and "b) it rises" are "b"."""
    text = value.strip(" ().").casefold() if isinstance(value, str) else ""
    with_words = re.fullmatch(r"([a-z]) ?[).:(] ?(?!.*\b[a-z]\))\w\w.*", text)
    return with_words[1] if with_words else text


def _judge_choice(task: Task, value: Value) -> Verdict:
    name, wanted = task.defines[0], letter_of(task.cases[0].expected)
    chosen = letter_of(value)
    is_a_letter = len(wanted) == 1 and not wanted.isdigit()
    if not chosen or (is_a_letter and (len(chosen) > 1 or not chosen.isalpha())):
        return wrong(f"`{name}` has to be {'one letter' if is_a_letter else 'your choice'} in quotes.", "wrong-type")
    if task.form_only:
        return Verdict("unconfirmed", FORM_ONLY.format(name=name))
    if chosen == wanted:
        return RIGHT
    for mistake in task.mistakes:
        if mistake.outcomes[0] and letter_of(mistake.outcomes[0].value) == chosen:
            return replace(wrong(mistake.message, mistake.id), credit=mistake.credit)
    return wrong(f"`{chosen[:40]}` is not the right choice.")
