"""One import of a download and its sheets: everything is checked first, then stored in one step."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..archives import entries_of
from ..assignment import Assignment
from ..errors import HousefitError
from ..lms.downloads import Download
from ..lms.identity import Identity, Kind, squashed
from ..lms.layouts import PLAIN, read_download
from ..lms.rosters import NOT_A_GROUP, Listed, students_on
from ..lms.sheets import read_sheet
from ..results import FileFate, ImportReport
from .arrivals import Arrivals, Owned
from .bare_ids import with_known_kind
from .counting import Counting
from .examiner import Examiner
from .history import Draft, History
from .own_ids import CanvasIds, with_own_ids
from .participants import assignment_of, download_scope, downloaded_scopes, in_scope, numberings, worksheet_scope
from .records import Import, Origin, SheetRow
from .register import Register

MOST_NAMES = 10  # in one remark


@dataclass(frozen=True)
class Sources:
    """What the instructor gave to import."""

    download: Path | None = None
    roster: Path | None = None
    groups: Path | None = None
    layout: str = ""  # of the download, if its names could be read in two ways
    who: Mapping[str, str] = field(default_factory=dict)  # the ids of records that could be several students

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.download, self.roster, self.groups) if path]


def import_sources(assignment: Assignment, history: History, sources: Sources) -> tuple[History, ImportReport]:
    with Draft(history, Origin.IMPORT) as draft:
        importer = _Importer(assignment, history, sources, draft)
        return importer.run(), importer.report


class _Importer:
    def __init__(self, assignment: Assignment, history: History, sources: Sources, draft: Draft) -> None:
        self._assignment, self._history, self._sources, self._draft = assignment, history, sources, draft
        self._record, self._before = draft.record, Counting(history)
        self._register = Register(history)
        self._arrivals = Arrivals(history, Examiner(assignment), draft)
        self._downloaded = downloaded_scopes(history)
        self._handles: set[str] = set()
        self._lookalikes: dict[str, set[str]] = {}
        self._named_otherwise: list[str] = []
        self._alone: set[str] = set()  # on this import's list of groups, with an empty cell
        self.report = ImportReport()

    def run(self) -> History:
        sources = self._sources
        self._record.files = [path.resolve().name for path in sources.paths]
        roster, groups = self._rows(sources.roster), self._rows(sources.groups)
        if sources.groups and not any(row.group for row in groups):
            raise HousefitError(f"{sources.groups.name} puts nobody in a group. It needs a column called Group.")
        if not groups and any(row.group and row.who.values(Kind.PARTICIPANT) for row in roster):
            groups = roster  # Moodle's worksheet has that column only for team work
        if sources.roster and not groups and not self._history.groups and any(row.group for row in roster):
            self.report.remarks.append(
                f"The groups in {sources.roster.name} were not used. For group work, give it with --groups too."
            )
        names = {row.group for row in groups if row.group} or set(self._history.groups)
        self._register.recognise_teams(self._assignment.name, dict.fromkeys(names, ()))
        owners = self._read_download(sources.download, [*roster, *groups], names) if sources.download else {}
        owners, known = self._scoped_download(owners)

        if sources.roster:
            self._take_roster(sources.roster.name, roster, known, has_groups=groups is roster)
        if sources.groups:
            self._take_groups(sources.groups.name, groups, self._enrol_sheet(sources.groups.name, groups, known)[0])
        if sources.download:
            self._take_download(sources.download.name, owners)
        if unused := sources.who.keys() - self._handles:
            raise HousefitError(f"--who names {min(unused)!r}, but nothing in this import is called that.")
        self._drop_stale_times()
        return self._commit()

    def _rows(self, path: Path | None) -> list[Listed]:
        return students_on(read_sheet(path), self._assignment.name) if path else []

    def _read_download(self, path: Path, listed: Sequence[Listed], groups: set[str]) -> dict[Identity, Owned]:
        assignment, people, fates = self._assignment, self._register.people, self.report.fates
        entries = []
        for entry in entries_of(path):
            if entry.is_litter:
                fates.append(FileFate(entry.path, "ignored", "litter from an editor or a zip tool"))
            elif ".." in entry.parts:
                fates.append(FileFate(entry.path, "refused", entry.refused))
            else:
                entries.append(entry)
        on_sheets = {key for row in listed for key in row.who.keys}
        download = Download(
            path.resolve().name if path.is_dir() else path.stem,
            entries,
            assignment.name,
            assignment.course.assignments(),
            [*(f"{master.name}.ipynb" for master in assignment.masters), *assignment.support, "selfcheck"],
            [*(replace(who, wanted_id=id) for id, who in people.items()), *(row.who for row in listed)],
            [people[id] for id in self._before.piles if on_sheets.isdisjoint(people[id].keys)],
            groups,
            {record.title for record in self._history.imports},
            self._sources.layout,
        )
        self.report.lms, reading = read_download(download)
        self._record.title = reading.title
        owners: dict[Identity, Owned] = defaultdict(list)
        first_seen: dict[object, Identity] = {}
        for place, entry in enumerate(entries):
            if claim := reading.claims.get(place):
                owners[first_seen.setdefault(claim.who.keys, claim.who)].append((entry, claim))
            elif entry.refused:
                fates.append(FileFate(entry.path, "refused", entry.refused))
            elif entry.parts[-1] == "index.html":
                fates.append(FileFate(entry.path, "ignored", "the LMS's own index"))
            else:
                reason = "its name does not say whose work for this assignment it is"
                fates.append(FileFate(entry.path, "unassigned", reason))
        return owners

    def _scoped_download(self, owners: dict[Identity, Owned]) -> tuple[dict[Identity, Owned], list[Identity]]:
        """The owners with their Moodle numbers in the right scope, and all that a worksheet can be compared with."""
        name, people = self._assignment.name, list(self._register.people.values())
        scope = download_scope(list(owners), name, numberings(people))
        is_numbered = any(who.values(Kind.PARTICIPANT) for who in owners)
        if is_numbered and self._downloaded and scope not in self._downloaded:
            self.report.remarks.append(
                f"Its participant numbers differ from those of the first download of {name}, so it comes from "
                f"another Moodle assignment. If that was a slip, take it back: housefit undo {name}"
            )
        if is_numbered:
            self._downloaded.add(scope)
        scoped = {in_scope(who, scope): owned for who, owned in owners.items()}
        return scoped, [*scoped, *people]

    def _enrol_sheet(self, sheet: str, rows: Sequence[Listed], known: Sequence[Identity]) -> tuple[list[str], str]:
        """The id of each row, and the assignment that the sheet is about."""
        everyone = [*known, *self._register.people.values()]
        students = list(map(CanvasIds(everyone).read, with_known_kind(sheet, rows, everyone)))
        students = with_own_ids(rows, students, self._register.people)
        records = list(dict.fromkeys(students))
        scope = worksheet_scope(records, self._assignment.name, numberings(reversed(known)), self._downloaded)
        ids = dict(zip(records, self._enrol([in_scope(who, scope) for who in records], sheet), strict=True))
        return [ids[who] for who in students], assignment_of(scope)

    def _take_roster(self, sheet: str, rows: Sequence[Listed], known: Sequence[Identity], has_groups: bool) -> None:
        name = self._assignment.name
        ids, about = self._enrol_sheet(sheet, rows, known)
        is_worksheet = any(row.who.values(Kind.PARTICIPANT) for row in rows)
        if not is_worksheet and all(row.time for row in rows):
            self._record.joined = sorted(set(ids))  # it lists hand-ins, perhaps only the late ones, and not the class
        else:
            self._record.roster = sorted(set(ids))
        said = {id: SheetRow(row.time, row.draft) for id, row in zip(ids, rows, strict=True) if row.time or row.draft}
        if not is_worksheet and len(said) > 1:  # without participant numbers, only its times say what it is about
            for other in self._history.everything:
                if other.assignment != name and other.rows == said:
                    about = other.assignment
        if about == name:
            self._record.rows = said
            if has_groups:
                self._take_groups(sheet, rows, ids)
        elif has_groups and self._sources.download:
            raise HousefitError(
                f"{sheet} is the worksheet of {about}, whose teams may differ. Give that of {name}, "
                "or give this one with --groups, if the teams are the same."
            )
        else:
            self.report.remarks.append(f"{sheet} is the sheet of {about}, so only its list of students was used.")

    def _take_groups(self, sheet: str, rows: Sequence[Listed], ids: Sequence[str]) -> None:
        groups: dict[str, str] = {}
        names: dict[str, str] = {}
        for id, row in zip(ids, rows, strict=True):
            if not row.group:
                continue
            if names.setdefault(squashed(row.group), row.group).casefold() != row.group.casefold():
                raise HousefitError(
                    f"{sheet} has the groups {names[squashed(row.group)]!r} and {row.group!r}, which a file's name "
                    "cannot tell apart. Spell them alike if they are one group, and otherwise rename one."
                )
            name = names[squashed(row.group)]
            if groups.setdefault(id, name) != name:
                raise HousefitError(f"{sheet} puts {id} in both {groups[id]} and {name}. Keep one of the two rows.")
        self._alone = set(ids) - groups.keys()
        self._record.groups = {}
        for id, name in sorted(groups.items()):
            self._record.groups.setdefault(name, []).append(id)
        is_worksheet = any(row.who.values(Kind.PARTICIPANT) for row in rows)  # Moodle writes only real names
        for name, members in self._record.groups.items():
            if NOT_A_GROUP.fullmatch(name) and len(members) > 1 and not is_worksheet:
                raise HousefitError(
                    f"{sheet} gives {len(members)} students the group {name!r}, so they would share one mark. "
                    "Empty those cells if they work alone, and otherwise rename the group."
                )

    def _take_download(self, download: str, owners: dict[Identity, Owned]) -> None:
        groups = self._record.groups or self._history.groups
        members_by_name = {squashed(name): ids for name, ids in groups.items()}
        by_id: dict[str, Owned] = defaultdict(list)
        # A plain file beside an LMS's files may be from a student who is among those too.
        for is_plain in (False, True):
            records = [who for who in owners if bool(who.values(Kind.FILE)) == is_plain]
            for who, id in zip(records, self._enrol(records, download), strict=True):
                by_id[id] += owners[who]
                if who.values(Kind.CANVAS):
                    self._check_canvas_name(who.spellings[0], id, members_by_name)
        for id, owned in sorted(by_id.items()):
            doubts = []
            if id in self._lookalikes:
                others = " or ".join(sorted(self._lookalikes[id]))
                doubts.append(f"Taken for a new student, though named like {others}")
            self._arrivals.add(id, owned, self.report.lms != PLAIN, tuple(doubts))
        self._remark("Files with another name than their owner's. For group work, give --groups", self._named_otherwise)
        self._arrivals.refuse_another_assignment(download)
        if passed_over := self._arrivals.record():
            self.report.remarks.append(
                f"It holds older work of {', '.join(passed_over)}, so it was taken for an old download, and their "
                "later work still counts. To mark the older, put it in submitted/."
            )

    def _check_canvas_name(self, name: str, id: str, groups: Mapping[str, list[str]]) -> None:
        """Canvas gives a group's file the name of the group, and the user id of one member."""
        own_names = Identity(names=self._register.people[id].names).loose_names
        if squashed(name) in own_names:
            return
        if id not in groups.get(squashed(name), [id]) and any(id in ids for ids in groups.values()):
            raise HousefitError(
                f"Canvas has {self._register.describe(id)} in the group {name}, but the list of groups has them in "
                "another. Give the groups of this assignment with --groups."
            )
        if own_names and not groups:
            self._named_otherwise.append(f"{name} for {id}")

    def _remark_on_strangers(self, after: Counting) -> None:
        """A new student whom the roster or the groups lack may be a known one, spelt in another way."""
        new = self._record.people.keys() - self._before.register.people.keys() - after.teams.keys()
        new -= after.register.listed
        if after.register.listed:
            self._remark("Not on the roster, and so taken for new students", sorted(new))
            if self._record.roster is not None:
                unlisted = after.piles.keys() - after.register.listed - after.teams.keys() - new
                self._remark("Handed in, but not on this roster", sorted(filter(after.choice, unlisted)))
        elif after.history.groups:
            alone = [id for id in sorted(new) if id in after.piles and not after.piles[id].group]
            self._remark("In no group, and so marked alone", alone)

    def _remark_on_groups(self, after: Counting) -> None:
        """What a slip in the list of groups leads to, such as one name for groups in two sections."""
        mixed = set()
        if self._record.groups or self._record.attempts:
            for pile in after.piles.values():
                latest = {each.student: each.findings for each in pile.attempts if not each.is_mend}
                if len({findings.work for findings in latest.values() if not findings.problem}) > 1:
                    mixed.add(pile.group)
        self._remark("Groups whose members handed in different work, of which one counts", sorted(mixed))
        if any(pile.attempts for pile in after.piles.values()):
            self._remark("In no group, and with no work of their own", sorted(self._alone - after.piles.keys()))

    def _remark(self, title: str, names: Sequence[str]) -> None:
        if names:
            more = " and more" if len(names) > MOST_NAMES else ""
            self.report.remarks.append(f"{title} ({len(names)}): {', '.join(names[:MOST_NAMES])}{more}.")

    def _enrol(self, records: Sequence[Identity], source: str) -> list[str]:
        register = self._register
        self._handles.update(who.handle for who in records)
        matches = register.find(records, self._sources.who)
        register.refuse_doubts(records, matches, source)
        ids = register.enrol(records, matches)
        for who, match, id in zip(records, matches, ids, strict=True):
            self._record.people[id] = self._record.people.get(id, Identity()).merged(who)
            # An LMS's user id is for life, but a file's name or a Moodle number may just have changed.
            if match.lookalikes and all(key.kind in (Kind.FILE, Kind.PARTICIPANT) for key in who.keys):
                self._lookalikes[id] = match.lookalikes
        return ids

    def _drop_stale_times(self) -> None:
        """A time that was given for one attempt cannot also be that of new work."""
        after = Counting(self._history.with_import(replace(self._record, rows={})))
        for id, row in list(self._record.rows.items()):
            choice = after.choice(id)
            if choice and row.time:
                earlier = after.piles[id].rows
                if choice.latest.content not in earlier and row.time in (each.time for each in earlier.values()):
                    del self._record.rows[id]

    def _commit(self) -> History:
        record, before = self._record, self._before
        after = Counting(self._history.with_import(record))
        self._remark_on_strangers(after)
        self._remark_on_groups(after)
        for arrival in self._arrivals.all:
            self.report.fates += arrival.fates(after.choice(arrival.attempt.student))
        owners = {each.attempt.student for each in self._arrivals.all}
        for id in {member for owner in owners for member in after.piles[owner].members}:
            old, new = before.choice(id), after.choice(id)
            if old is None or new is None:
                self.report.new += 1
            elif (old.attempt.content, old.latest.content) == (new.attempt.content, new.latest.content):
                self.report.unchanged += 1
            else:
                self.report.changed += 1
        if not record.attempts and _state(after) == _state(before) and record.groups in (None, self._history.groups):
            if not record.stamps:
                return self._history
            self._draft.record = Import(record.number, record.assignment, Origin.REPEAT, stamps=record.stamps)
        return self._draft.commit()


def _state(counting: Counting) -> object:
    """All that the sheets of an import can change."""
    rows = {id: pile.rows for id, pile in counting.piles.items()}
    return counting.register.people, counting.register.listed, rows, counting.early_rows
