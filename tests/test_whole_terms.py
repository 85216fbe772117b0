"""Plays random terms through each LMS. Every exported mark and page is its student's own, or the command refused."""

import random
import re
from dataclasses import dataclass, field
from itertools import count

import pytest
from office import canvas_sheet, moodle, table, work, worksheet

from housefit.errors import HousefitError
from housefit.files import as_zip

pytestmark = pytest.mark.slow

NAMES = ["Kim Sample", "Kim Sample", "Wei Li", "Li Wei", "José Sample", "Jose Sample", "Ana O'Sample", "Sample 2"]
NAMES += ["Ben_2 Sample", "Cy Sample-Two"]
LOGINS = ["smith", "j_smith", "1_smith", "kim", "kim2", "007", "a_b_c", "b_c", "202701000123", "202701000124"]
GROUPS = ["Lab_1", "Lab_2", "Team A", "7", "lab"]
ASSIGNMENTS = ["alpha", "beta"]


@dataclass(eq=False)
class Pupil:
    name: str
    login: str
    user: int
    numbers: dict  # Moodle's, by assignment
    group: str

    @property
    def email(self):
        return f"{self.login}@example.edu"

    @property
    def sortable(self):
        return ", ".join(reversed(self.name.rsplit(" ", 1)))


@dataclass
class Imported:
    scores: dict  # what the grader should have for each pupil after it
    is_a_slip: bool = False


@dataclass
class Slot:
    """One assignment in the LMS, and the imports of it that stand."""

    name: str
    in_teams: bool
    uploads: dict = field(default_factory=dict)  # by pupil or group: the uploader, the score and the upload's number
    imports: list = field(default_factory=list)
    downloads: list = field(default_factory=list)

    @property
    def scores(self):
        return self.imports[-1].scores if self.imports else {}


class Term:
    def __init__(self, office, lms, seed):
        self.office, self.lms, self.chance = office, lms, random.Random(f"{lms} {seed}")
        chance, size = self.chance, 8
        users = chance.sample(range(1, 40), size)
        # Numbers are drawn from one small range, so that they collide across assignments and with groups'.
        numbers = {name: chance.sample(range(1, 14), size) for name in ASSIGNMENTS}
        self.joiners = [
            Pupil(name, login, users[place], {each: numbers[each][place] for each in numbers}, chance.choice(GROUPS))
            for place, (name, login) in enumerate(
                zip(chance.sample(NAMES, size), chance.sample(LOGINS, size), strict=True)
            )
        ]
        self.pupils = [self.joiners.pop() for _ in range(5)]
        self.slots = [Slot(name, lms in ("canvas", "moodle") and chance.random() < 0.35) for name in ASSIGNMENTS]
        self.serial = count(1)
        self.checked = 0

    def play(self, steps):
        for _ in range(steps):
            slot = self.chance.choice(self.slots)
            act = self.chance.choice([self.take_in] * 4 + [self.join, self.again, self.slip, self.other, self.undo])
            try:
                act(slot)
            except HousefitError as refusal:
                if not self.is_fair(refusal):
                    raise
            self.check(slot)

    def is_fair(self, refusal):
        """Only namesakes with no key in common, and a Canvas name that reads in two ways, may stop a command."""
        if self.lms == "canvas":
            return "could be the work of Canvas's" in str(refusal)
        doubts = [line for line in str(refusal).splitlines() if " could be " in line]
        has_namesakes = sum(pupil.name == "Kim Sample" for pupil in self.pupils) > 1
        goes_by_names = self.lms in ("moodle", "brightspace")
        return goes_by_names and has_namesakes and bool(doubts) and all("Kim" in line for line in doubts)

    def join(self, slot):
        if self.joiners:
            self.pupils.append(self.joiners.pop())

    def take_in(self, slot):
        for pupil in self.chance.sample(self.pupils, 3):
            score = next(self.serial)
            slot.uploads[pupil.group if slot.in_teams else pupil] = (pupil, score, 500 + score)
        download = self.office.file("submissions.zip", as_zip(self.files(slot, slot.name)))
        scores = {
            pupil: slot.uploads[owner][1] for pupil in self.pupils if (owner := self.owner(slot, pupil)) in slot.uploads
        }
        self.grade(slot, download, Imported(scores))
        slot.downloads.append((download, len(slot.imports)))

    def again(self, slot):
        standing = [download for download, depth in slot.downloads if depth <= len(slot.imports)]
        if standing:
            self.office.grade(self.chance.choice(standing), slot.name)

    def slip(self, slot):
        """Imports the download of another place where the same notebook was handed in, and takes it back."""
        wrong = Slot(
            slot.name, False, {pupil: (pupil, 900 + place, 9000 + place) for place, pupil in enumerate(self.pupils)}
        )
        self.office.grade(self.files(wrong, slot.name, shift=self.chance.choice([0, 1, 50])), slot.name)
        self.office.undo(slot.name)

    def other(self, slot):
        (other,) = (each for each in self.slots if each is not slot)
        if len(other.uploads) > 1:
            with pytest.raises(HousefitError):
                self.office.grade(self.files(other, other.name), slot.name)

    def undo(self, slot):
        if slot.imports:
            self.office.undo(slot.name)
            slot.imports.pop()
            slot.downloads = [each for each in slot.downloads if each[1] <= len(slot.imports)]

    def grade(self, slot, download, imported):
        roster = self.sheet(slot) if slot.in_teams or self.chance.random() < 0.6 else None
        groups = None
        if slot.in_teams and self.lms == "canvas":
            title = self.chance.choice(["canvas_user_id", "id"])
            groups = table(["name", title, "group_name"], *([p.sortable, p.user, p.group] for p in self.pupils))
        self.office.grade(download, slot.name, roster, groups)
        slot.imports.append(imported)

    def owner(self, slot, pupil):
        return pupil.group if slot.in_teams else pupil

    def files(self, slot, notebook, shift=0):
        files = {}
        for pupil, score, upload in slot.uploads.values():
            time = f"2027-01-10-{upload // 3600:02}-{upload // 60 % 60:02}-{upload % 60:02}"
            if self.lms == "canvas":
                name = re.sub(r"\W", "", re.sub(r"_(\d+)_", r"\1", pupil.group if slot.in_teams else pupil.sortable))
                own = ["n.ipynb", "2027_n.ipynb"][score % 5 == 0]
                path = f"{name.lower()}_{'LATE_' * (score % 3 == 0)}{pupil.user}_{upload}_{own}"
            elif self.lms == "moodle":
                name = re.sub("'", "", (pupil.group if slot.in_teams else pupil.name).replace("_", " "))
                path = moodle(
                    name, shift + (GROUPS.index(pupil.group) + 1 if slot.in_teams else pupil.numbers[slot.name])
                )
            elif self.lms == "blackboard":
                path = f"Lab_1_{pupil.login}_attempt_{time}_n.ipynb"
                files[f"Lab_1_{pupil.login}_attempt_{time}.txt"] = f"Name: {pupil.name} ({pupil.login})\n".encode()
            elif self.lms == "brightspace":
                clock = f"{1 + upload // 60 % 10}{upload % 60:02} PM"
                path = f"{pupil.user}-77 - {pupil.name} - Jan {1 + upload // 600}, 2027 {clock}/n.ipynb"
            else:
                path = f"{pupil.login}.ipynb"
            files[path] = work(score, notebook)
        return files

    def sheet(self, slot):
        pupils = self.chance.sample(self.pupils, len(self.pupils))
        if self.lms == "moodle":
            groups = {p.numbers[slot.name]: p.group for p in pupils} if slot.in_teams else None
            return worksheet(*((p.numbers[slot.name], p.name, p.email) for p in pupils), groups=groups)
        mangles = self.lms == "canvas" and self.chance.random() < 0.5

        def as_saved(login):
            if not mangles or not login.isdigit():
                return login
            return f"{int(login):.5E}" if len(login) > 11 else str(int(login))

        return canvas_sheet(*((p.sortable, p.user, as_saved(p.login)) for p in pupils), column=f"{slot.name} (7)")

    def check(self, slot):
        try:
            rows, files = self.office.export(self.sheet(slot), slot.name)
        except HousefitError as refusal:
            if slot.scores and not (self.lms == "brightspace" and self.is_fair(refusal)):
                raise
            return
        if self.lms == "moodle":
            by_key = {f"Participant {pupil.numbers[slot.name]}": pupil for pupil in self.pupils}
            marks = {by_key[row["Identifier"]]: float(row["Grade"]) for row in rows}
        else:
            by_key = {str(pupil.user): pupil for pupil in self.pupils}
            marks = {by_key[row["ID"]]: float(row[f"{slot.name} (7)"]) for row in rows if row["ID"]}
        assert marks == slot.scores
        if self.lms == "moodle" or (self.lms == "canvas" and not slot.in_teams):
            assert {pupil for name in files for pupil in self.readers(slot, name)} >= marks.keys()
        assert len(self.office.totals(slot.name)) <= len(self.pupils)  # nobody is doubled
        for name, content in files.items():
            (score,) = {int(found) for found in re.findall(rb"earns (\d+)\.", content)}
            assert {slot.scores.get(pupil, score) for pupil in self.readers(slot, name)} == {score}, name
        self.checked += len(marks)

    def readers(self, slot, name):
        if self.lms == "canvas":
            user = int(re.search(r"_(\d+)_\d+_feedback", name)[1])
            return [pupil for pupil in self.pupils if pupil.user == user]
        number = int(name.split("_")[1])
        if slot.in_teams:
            return [pupil for pupil in self.pupils if pupil.group == GROUPS[number - 1]]
        return [pupil for pupil in self.pupils if pupil.numbers[slot.name] == number]


LMSS = ["canvas", "moodle", "blackboard", "brightspace", "folder"]


@pytest.mark.parametrize("lms", LMSS)
def test_a_term(office, lms):
    term = Term(office, lms, seed=0)
    term.play(12)
    assert term.checked > 10


@pytest.mark.parametrize("seed", range(1, 3))
@pytest.mark.parametrize("lms", LMSS)
def test_more_terms(office, lms, seed):
    term = Term(office, lms, seed)
    term.play(20)
    assert term.checked > 10 or lms == "brightspace"  # where no sheet tells namesakes apart
