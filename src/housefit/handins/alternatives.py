"""Every notebook that a student has handed in, as something that a person could pick for marking."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..archives import unpacked
from ..files import digest_files
from ..results import Pick
from .counting import Counting
from .examiner import Examiner, stored_files, work_in
from .records import Attempt


@dataclass(frozen=True)
class Alternative:
    notebook: str  # our name for it
    path: str  # among the attempt's files
    answered: int  # cells
    counts: bool  # it is the one that is marked
    pick: Pick


@dataclass(frozen=True)
class Upload:
    """One attempt, opened."""

    attempt: Attempt
    source: str  # the download that brought it, if one did
    files: dict[str, bytes]  # with what its zips hold
    alternatives: list[Alternative]


def uploads(counting: Counting, examiner: Examiner, student: str) -> Iterator[Upload]:
    """In the order in which they came."""
    chosen = counting.choice(student)
    if chosen is None:
        return
    attempts = counting.piles[student].attempts
    sources = {record.folder: record.files[0] for record in counting.history.imports if record.files}
    for attempt in attempts:
        files = unpacked(stored_files(counting.history.folder / attempt.folder))[0]
        is_chosen = attempt.folder == chosen.attempt.folder
        used = (chosen.attempt if is_chosen else attempt).findings.notebooks
        alternatives = []
        for ours, path, answered in examiner.alternatives(files):
            notebooks = used | {ours: path}
            work = digest_files(work_in(files, notebooks).as_files())
            pick = Pick(attempt.folder, notebooks, work, attempts[-1].content)
            alternatives.append(Alternative(ours, path, answered, is_chosen and notebooks == used, pick))
        yield Upload(attempt, sources.get(attempt.folder.partition("/")[0], ""), files, alternatives)
