"""A file system on which Landlock takes a rule and then allows nothing, as on WSL's /mnt/c."""

import sysconfig

import pytest
from running import fork_runner, run_cells
from support import needs_isolation

from housefit.runner.soundness import CannotConfine

pytestmark = needs_isolation

LOSE_RULES = """
import landlock, os, pathlib
allow, drive = landlock.Ruleset.allow, pathlib.Path({drive}).resolve()
def allow_elsewhere(self, *paths, rules=None):
    related = lambda path: drive.is_relative_to(path) or pathlib.Path(path).is_relative_to(drive)
    allow(self, *(path for path in paths if not related(path)), rules=rules)
landlock.Ruleset.allow = allow_elsewhere
"""


@pytest.mark.parametrize(
    ("drive", "words"),
    [
        (repr(sysconfig.get_path("purelib")), "cannot read .* Move Python's environment .* the Linux file system"),
        ("os.getcwd()", "cannot use its own folder.* Set TMPDIR"),
    ],
    ids=["packages", "scratch"],
)
def test_it_is_found_before_any_cell_runs(drive, words):
    with fork_runner(first=LOSE_RULES.format(drive=drive)) as runner, pytest.raises(CannotConfine, match=words):
        run_cells(runner, "1")
