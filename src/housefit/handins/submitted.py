"""nbgrader's `submitted/`: it shows the attempts that count, and what others put there is taken in."""

import json
import shutil
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..archives import folder_entries, load
from ..files import digest, digest_files, write_file, write_folder
from ..repair.notebooks import as_text
from ..results import Submission
from .counting import Counting
from .examiner import BOOKKEEPING, Examiner, content_of
from .history import Draft, History
from .records import Attempt


@dataclass(frozen=True)
class Folder:
    """One student's folder, as it is now."""

    student: str
    files: dict[str, bytes]
    refused: dict[str, str]

    @property
    def content(self) -> str:
        return content_of(self.files, self.refused)

    def holds_what_counts(self, counting: Counting) -> bool:
        """Whether it is that attempt as it came, or as we place it. A kill may have kept us from noting so."""
        choice, submission = counting.choice(self.student), counting.submission(self.student)
        if choice is None or submission is None:
            return False
        as_placed = content_of(submission.read().as_files() | submission.bookkeeping, {})
        return self.content in (choice.attempt.content, as_placed)

    @property
    def timestamp(self) -> str:
        return as_text(self.files.get("timestamp.txt", b"")).strip()


@dataclass
class Placed:
    """What we last left in one folder."""

    content: str
    shows: str = ""  # a digest of the submission
    timestamp: str = ""


class SubmittedFolders:
    def __init__(self, history: History) -> None:
        self._course, self._assignment = history.course, history.assignment
        self._index = history.folder / "placed.json"
        self._saved = self._index.read_bytes() if self._index.exists() else b"{}"
        self.placed = msgspec.convert(json.loads(self._saved), dict[str, Placed])

    def students(self) -> list[str]:
        everyone = self._course.layout.students("submitted", self._assignment)
        return sorted(set(everyone) - self._course.excluded_students)

    def read(self, student: str) -> Folder:
        entries = folder_entries(self._path(student))
        return Folder(student, *load([entry for entry in entries if not entry.is_litter]))

    def changed(self) -> Iterator[Folder]:
        """The folders that nbgrader has collected, or the instructor has mended, since we last looked."""
        for student in self.students():
            folder = self.read(student)
            if student not in self.placed or folder.content != self.placed[student].content:
                yield folder

    def as_attempt(self, folder: Folder, counting: Counting, examiner: Examiner, draft: Draft) -> Attempt:
        """A changed folder is what counts, until the student hands in other work."""
        before = counting.choice(folder.student)
        placed = self.placed.get(folder.student, Placed(""))
        is_mend = before is not None and folder.timestamp == placed.timestamp
        bookkeeping = {name: as_text(folder.files[name]) for name in BOOKKEEPING if name in folder.files}
        time = folder.timestamp
        if before and is_mend and "timestamp.txt" not in before.attempt.bookkeeping:
            time = before.attempt.time  # we wrote the file, from a time that may have no zone
            bookkeeping.pop("timestamp.txt", None)
        return Attempt(
            folder.student,
            draft.keep(folder.student, folder.files),
            folder.content,
            examiner.examine(folder.files, folder.refused),
            time,
            bookkeeping=bookkeeping,
            replaces=before.latest.content if before else "",
            is_mend=is_mend,
        )

    def accept(self, stored: Mapping[str, Placed], counting: Counting) -> None:
        """Note that these folders are stored. One that counts is left as its owner made it."""
        for student, placed in stored.items():
            choice, submission = counting.choice(student), counting.submission(student)
            if choice and submission and choice.attempt.content == placed.content:
                placed.shows = _digest_of(submission)
        self.placed |= stored
        self.save()

    def show(self, submissions: list[Submission]) -> None:
        """Make the folders match the submissions. All that they hold must have been stored."""
        present = set(self.students())
        for each in submissions:
            id = each.student.id
            if id in self._course.excluded_students:
                continue
            if id in present and self.placed[id].shows == _digest_of(each):
                continue
            files = each.read().as_files() | each.bookkeeping
            folder = Folder(id, files, {})
            if id in present:
                self._clear(id)
            write_folder(self._path(id), files, self._course.staging)
            self.placed[id] = Placed(folder.content, _digest_of(each), folder.timestamp)
        for id in present - {each.student.id for each in submissions}:
            self._clear(id)
            del self.placed[id]
        self.save()

    def save(self) -> None:
        text = json.dumps(msgspec.to_builtins(self.placed), sort_keys=True).encode()
        if text != self._saved:
            write_file(self._index, text, self._course.staging)
            self._saved = text

    def _path(self, student: str) -> Path:
        return self._course.submitted(student, self._assignment)

    def _clear(self, student: str) -> None:
        """Remove a folder. One that holds anything which we have not stored is moved into `handins/`."""
        path, name = self._path(student), uuid.uuid4().hex[:8]
        entries = list(folder_entries(path))
        is_stored = not any(entry.is_litter for entry in entries) and not load(entries)[1]
        if is_stored and not path.is_symlink():
            shutil.rmtree(shutil.move(path, self._course.staging / name))
        else:
            aside = self._index.with_name("displaced")
            aside.mkdir(exist_ok=True)
            shutil.move(path, aside / f"{student}-{name}")
        if not any(path.parent.iterdir()):
            path.parent.rmdir()


def _digest_of(submission: Submission) -> str:
    return digest(submission.attempt, digest_files(submission.bookkeeping))
