"""Test cells are run without IPython's history, so that later cells cannot read them. This mends what that leaves."""

import linecache
from typing import Any


class UnrecordedCells:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._running: Any = None  # IPython's record of the cell; a magic may run other cells inside it
        self._known: set[str] = set()  # the files in linecache when it began
        shell.events.register("pre_run_cell", self._before)
        shell.displayhook.quiet = self._hides_its_result

    def _before(self, info: Any) -> None:
        if self._running is None:
            self._running, self._known = info, set(linecache.cache)
            self._shell.events.register("post_run_cell", self._after)  # after those that read the cell's lines

    def _after(self, result: Any) -> None:
        cell = self._running
        if result and result.info.raw_cell != cell.raw_cell:
            return
        self._running = None
        self._shell.events.unregister("post_run_cell", self._after)
        if not cell.store_history:
            for name in linecache.cache.keys() - self._known:
                del linecache.cache[name]

    def _hides_its_result(self) -> bool:
        """IPython looks for the semicolon in its history. It would find an answer's, and drop a test's score."""
        if self._running is None or ";" not in self._running.raw_cell:
            return False
        code = self._shell.transform_cell(self._running.raw_cell)
        return bool(self._shell.displayhook.semicolon_at_end_of_expression(code))
