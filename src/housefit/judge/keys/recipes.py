"""Notes how a case's objects were made, so that a student's class can make its own in the same way."""

import inspect
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from types import FrameType

from ...checking.values import Compound, Value

MOST_STEPS = 200


class Recipes:
    """A recipe is a list of calls: first the constructor, then each method that was called from outside."""

    def __init__(self, class_names: Collection[str]) -> None:
        self._class_names = class_names
        self._steps: dict[int, tuple[object, list[Value]]] = {}  # the object is kept, so that its id is not used again
        self._inside: FrameType | None = None

    def of(self, item: object) -> Compound | None:
        steps = self._steps.get(id(item), (item, []))[1]
        return Compound("list", list(steps)) if len(steps) < MOST_STEPS else None

    @contextmanager
    def noting(self, as_data: Callable[[object], Value]) -> Iterator[None]:
        def note(frame: FrameType, event: str, result: object) -> None:
            if event == "return" and frame is self._inside:
                self._inside = None
            elif event == "call" and self._inside is None and frame.f_code.co_varnames[:1] == ("self",):
                self._note_call(frame, as_data)

        sys.setprofile(note if self._class_names else None)
        try:
            yield
        finally:
            sys.setprofile(None)

    def _note_call(self, frame: FrameType, as_data: Callable[[object], Value]) -> None:
        names, more, _, values = inspect.getargvalues(frame)
        item, method = values["self"], frame.f_code.co_name
        if type(item).__name__ not in self._class_names or not inspect.isfunction(getattr(type(item), method, None)):
            return
        self._inside = frame
        arguments = [values[name] for name in names[1:]] + list(values[more] if more else ())
        if method not in ("__repr__", "__str__"):
            step = Compound("tuple", list(map(as_data, arguments)), name=method)
            self._steps.setdefault(id(item), (item, []))[1].append(step)
