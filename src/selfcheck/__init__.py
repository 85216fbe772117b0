"""The self-check as a source notebook sees it. A handout has a folder of this name, which comes first."""

from pathlib import Path

from housefit.judge.in_kernel import source_check

__path__.append(str(Path.cwd() / "selfcheck"))  # the assignment's own rules and explorations

check = source_check(__name__)
