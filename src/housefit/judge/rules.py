"""Finds an assignment's own rules: public ones in its selfcheck/ folder, private ones in its key."""

import traceback
from pathlib import Path
from types import ModuleType

from ..checking.compare.rules import Rules
from ..errors import HousefitError
from ..modules import error_text, load_module, place_of
from ..stand_ins import unpack
from .keys.answer_key import AnswerKey


def rules_of(answers: AnswerKey, source: Path) -> Rules:
    rules = {name: unpack(packed, {}) for name, packed in answers.private_rules.items()}
    for task in answers.key.tasks:
        if task.options.rule:
            module, _, function = task.options.rule.partition(".")
            path = source / "selfcheck" / f"{module}.py"
            rules[task.name] = getattr(_loaded(path), function, None) if path.exists() else None
            if not callable(rules[task.name]):
                where = f"source/{source.name}/selfcheck/{path.name}"
                raise HousefitError(f"The rule of {task.name} is {task.options.rule!r}, but {where} has no {function}.")
    return rules


def _loaded(path: Path) -> ModuleType:
    try:
        return load_module(path)
    except Exception as error:
        file, line = place_of(error, path.parent) or (str(path), 1)
        where = Path(file).relative_to(path.parents[3]).as_posix()
        raise HousefitError(f"{where}, line {line}: {error_text(error)}.", details=traceback.format_exc()) from None
