"""Turns the files of a download into attempts, and tells new work from what was imported before."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..archives import Entry, load
from ..errors import HousefitError
from ..files import digest
from ..lms.downloads import Claim
from ..repair.notebooks import as_text
from ..results import FileFate
from .counting import Choice
from .examiner import Examiner, content_of
from .history import Draft, History
from .records import Attempt, Origin

Owned = list[tuple[Entry, Claim]]
MAY_BE_OLD = (
    "This download has the work of an earlier attempt again, and nothing else that is new. It was marked as the "
    "latest. If the download was an old one, take it back with `housefit undo`"
)


@dataclass(frozen=True)
class Arrival:
    """One attempt in the download."""

    attempt: Attempt
    paths: dict[str, str]  # where each of its files is in the download
    refused: dict[str, str]
    stamp: str  # the same only for the very same download

    def fates(self, choice: Choice | None) -> Iterator[FileFate]:
        counts = choice is not None and choice.attempt.content == self.attempt.content
        used = self.attempt.findings.notebooks.values()
        for name, path in self.paths.items():
            if name in self.refused:
                yield FileFate(path, "refused", self.refused[name])
            elif not counts:
                yield FileFate(path, "kept", "another attempt counts")
            elif any(source == name or source.startswith(f"{name}/") for source in used):
                yield FileFate(path, "used")
            else:
                yield FileFate(path, "kept", "beside the notebook")


class Arrivals:
    def __init__(self, history: History, examiner: Examiner, draft: Draft) -> None:
        self._history, self._examiner, self._draft = history, examiner, draft
        self._earlier: dict[str, list[Attempt]] = defaultdict(list)
        for record in history.imports:
            for attempt in record.attempts:
                if not attempt.replaces:
                    self._earlier[attempt.student].append(attempt)
        self.all: list[Arrival] = []

    def add(self, student: str, owned: Owned, from_lms: bool, doubts: tuple[str, ...]) -> None:
        by_time: dict[str, Owned] = defaultdict(list)
        for entry, claim in owned:
            by_time[claim.time].append((entry, claim))
        for time, group in by_time.items():
            named = _own_names(group)
            files, refused = load([replace(entry, parts=tuple(name.split("/"))) for name, (entry, _) in named.items()])
            content = content_of(files, refused)
            order = {name: claim.order for name, (_, claim) in named.items() if claim.order}
            same = next((each for each in self._earlier[student] if each.content == content), None)
            if same is None:
                findings = self._examiner.examine(files, refused, order)
                same = Attempt(student, self._draft.keep(student, files), content, findings, doubts=doubts)
            attempt = replace(
                same,
                # In an LMS's download, a timestamp.txt could only be the student's own.
                time=time if from_lms else as_text(files.get("timestamp.txt", b"")).strip(),
                late=any(claim.late for _, claim in group),
                order=max(order.values(), default=0),
                return_as={name: claim.return_as for name, (_, claim) in named.items() if claim.return_as},
                doubts=tuple(doubt for doubt in same.doubts if doubt != MAY_BE_OLD),
            )
            if not from_lms and "submission_secret.txt" in files:  # it came by nbgrader's exchange
                secret = as_text(files["submission_secret.txt"])
                attempt = replace(attempt, bookkeeping={"submission_secret.txt": secret})
            stamp = digest(student, content, *(str(entry.saved_at) for entry, _ in group))
            self.all.append(Arrival(attempt, {name: entry.path for name, (entry, _) in named.items()}, refused, stamp))

    def refuse_another_assignment(self, download: str) -> None:
        findings = [each.attempt.findings for each in self.all]
        foreign = Counter(each.foreign for each in findings if each.foreign)
        ours = sum(not each.problem for each in findings)
        # One wrong notebook, with nothing to compare it with, is a student's slip.
        if foreign.total() > ours and (foreign.total() > 1 or any(self._earlier.values())):
            raise HousefitError(
                f"{download} does not look like work on {self._history.assignment}, so nothing was stored. In "
                f"{foreign.total()} of its {len(findings)} hand-ins the notebook {foreign.most_common(1)[0][0]}."
            )

    def record(self) -> list[str]:
        """Put what is new into the draft. Gives the students whose older work was passed over."""
        record = self._draft.record
        stamps = {stamp for each in self._history.imports for stamp in each.stamps}
        returning = []
        has_unseen_work = False
        for arrival in self.all:
            attempt, earlier = arrival.attempt, self._earlier[arrival.attempt.student]
            same = [each for each in earlier if _is_same_upload(each, attempt)]
            is_dated = bool(attempt.time or attempt.order)
            if not is_dated and arrival.stamp not in stamps:
                record.stamps.append(arrival.stamp)
            if not same:
                has_unseen_work = True
                record.attempts.append(attempt)
            elif not is_dated and same[-1] is not earlier[-1]:
                returning.append(arrival)
            elif (attempt.late, attempt.return_as) != (same[-1].late, same[-1].return_as):
                record.attempts.append(attempt)
        return self._record_returns(returning, stamps, has_unseen_work)

    def _record_returns(self, returning: Sequence[Arrival], stamps: set[str], has_unseen_work: bool) -> list[str]:
        """Work that was seen before the latest: either the download is old, or the student went back to it."""
        imports = self._history.imports
        unstamped = {each.folder for record in imports if record.origin is Origin.MIGRATION for each in record.attempts}
        passed_over = []
        for arrival in returning:
            looks_old = len(returning) > 1 or arrival.attempt.folder in unstamped
            if arrival.stamp in stamps or (looks_old and not has_unseen_work):
                passed_over.append(arrival.attempt.student)
            elif has_unseen_work:
                self._draft.record.attempts.append(arrival.attempt)
            else:
                doubts = (*arrival.attempt.doubts, MAY_BE_OLD)
                self._draft.record.attempts.append(replace(arrival.attempt, doubts=doubts))
        return passed_over


def _is_same_upload(one: Attempt, other: Attempt) -> bool:
    return (one.content, one.time, one.order) == (other.content, other.time, other.order)


def _own_names(group: Owned) -> dict[str, tuple[Entry, Claim]]:
    """The files by names that a disk can hold: a zip may have one name twice, or for a file and a folder."""
    wanted = ["/".join(part if part.strip(".") else "_" for part in claim.name.split("/")) for _, claim in group]
    folders = {name.rsplit("/", depth)[0] for name in wanted for depth in range(1, name.count("/") + 1)}
    named: dict[str, tuple[Entry, Claim]] = {}
    for name, file in zip(wanted, group, strict=True):
        if name in folders:
            name = f"{name}~"
        named[f"{len(named)}/{name}" if name in named else name] = file
    return named
