"""Canvas's downloads: `{name}_[LATE_]{user id}_{attachment id}_{file}`.

A group's name may end in a number and a file's may start with one, so some names read in two ways.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from ..errors import HousefitError
from .downloads import Claim, Download, Reading, own_path
from .identity import Identity, Key, Kind, squashed
from .plain import stem_of

ENDING = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]+)" + ENDING)
AFTER_THE_NAME = re.compile(r"_(?P<late>(?:LATE|late)_)?(?P<user>[1-9]\d*)" + ENDING)
YEAR, MONTH, DAY = r"20\d\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
DATE = re.compile(rf"_(?:{YEAR}_{MONTH}_{DAY}|{DAY}_{DAY}_{YEAR})(?!\d)")


@dataclass(frozen=True)
class _Split:
    """One way to read a file's name."""

    whole: str
    name: str
    user: str
    attachment: str  # "" for an entry that was typed into Canvas
    file: str
    late: bool
    anonymous: bool

    @property
    def digits(self) -> tuple[int, int]:
        return len(self.user), len(self.attachment)

    @property
    def could_be_a_date(self) -> bool:
        return bool(DATE.match(self.whole, len(self.name)))


def read_download(download: Download) -> Reading:
    options: dict[int, list[_Split]] = {}
    below: dict[int, tuple[str, ...]] = {}
    for place, entry in enumerate(download.entries):
        for depth, part in enumerate(entry.parts):
            if splits := _splits(part):
                options[place], below[place] = splits, entry.parts[depth + 1 :]
                break
    known = {user: who for who in download.people for user in who.values(Kind.CANVAS)}
    if not download.layout and _are_plain_names(list(options.values()), download, known):
        return Reading()
    chooser = _Chooser(download, known, list(options.values()))
    chosen = {place: chooser.choose(splits) for place, splits in options.items()}
    if not download.layout:
        _check_one_name_each(list(chosen.values()), download)
    return Reading({place: _claim(split, below[place], download) for place, split in chosen.items()})


def _splits(whole: str) -> list[_Split]:
    """The readings of a name, the one with the shortest student's name first."""
    anonymous = ANONYMOUS.fullmatch(whole)
    if anonymous:
        matches = [anonymous]
    else:
        starts = [bar.start() for bar in re.finditer("_", whole)]
        matches = [match for start in starts if (match := AFTER_THE_NAME.fullmatch(whole, start))]
    splits = []
    for match in matches:
        name = whole[: match.start()]
        if not re.search(r"_\d+_|_(LATE|late)$", name):  # Canvas closes up a number inside a name
            file = match["file"] or match["typed"]
            splits.append(
                _Split(
                    whole, name, match["user"], match["attachment"] or "", file, bool(match["late"]), bool(anonymous)
                )
            )
    return splits


def _are_plain_names(options: list[list[_Split]], download: Download, known: dict[str, Identity]) -> bool:
    """Whether the numbers are something else, such as dates, in names that students chose."""
    files = {name for who in download.people for name in who.values(Kind.FILE)}
    names = _names_by_user([splits[0] for splits in options if len(splits) == 1])
    for splits in options:
        first = splits[0]
        if first.user in known and squashed(first.name) in known[first.user].loose_names:
            return False
        if not (first.could_be_a_date or len(names[first.user]) > 1 or stem_of(first.whole) in files):
            return False
    return True


def _names_by_user(splits: list[_Split]) -> dict[str, dict[str, _Split]]:
    names: dict[str, dict[str, _Split]] = defaultdict(dict)
    for split in splits:
        names[split.user][squashed(split.name)] = split
    return names


def _check_one_name_each(chosen: list[_Split], download: Download) -> None:
    advice = "If Canvas gave these names, pass --layout canvas. If they are plain files, pass --layout folder."
    before = {user: who for who in download.handed_in for user in who.values(Kind.CANVAS)}
    groups = set(map(squashed, download.groups))
    for user, names in _names_by_user([split for split in chosen if not split.anonymous]).items():
        files = [split.whole for split in names.values()]
        if len(names) > 1:
            raise HousefitError(
                f"Canvas gives a user one name, but {' and '.join(files)} are both user {user}. {advice}"
            )
        earlier = before.get(user, Identity()).loose_names
        if earlier and not names.keys() & (earlier | groups):
            raise HousefitError(f"{files[0]} would be Canvas's user {user}, who had another name before. {advice}")


class _Chooser:
    """Picks among the readings of a name, by the roster and by the rest of the download."""

    def __init__(self, download: Download, known: dict[str, Identity], options: list[list[_Split]]) -> None:
        self._known, self._groups = known, set(map(squashed, download.groups))
        self._clear = [splits[0] for splits in options if len(splits) == 1]
        self._unclear = [splits[0] for splits in options if len(splits) > 1]
        self._usual_digits = {split.digits for split in self._clear}

    def choose(self, splits: list[_Split]) -> _Split:
        if len(splits) == 1:
            return splits[0]
        named = [split for split in splits if self._name_is_known(split)]
        if len(named) == 1:
            return named[0]
        hints = [
            [split for split in splits if self._could_be_a_known_users(split)],
            [split for split in splits if split.digits in self._usual_digits],
            self._by_the_others(splits),
        ]
        favoured = {fitting[0] for fitting in hints if len(fitting) == 1}
        if len(favoured) == 1:
            return favoured.pop()
        readings = " or ".join(f"user {split.user} (as {split.name})" for split in splits)
        raise HousefitError(
            f"{splits[0].whole} could be the work of Canvas's {readings}. "
            "Give Canvas's gradebook with --roster, and for group work its list of groups with --groups."
        )

    def _name_is_known(self, split: _Split) -> bool:
        name = squashed(split.name)
        if name in self._groups or name in self._known.get(split.user, Identity()).loose_names:
            return True
        return any((split.name, split.user) == (other.name, other.user) for other in self._clear)

    def _could_be_a_known_users(self, split: _Split) -> bool:
        """A name that is not the user's own has to be a group's, which here ends in a number."""
        if split.user not in self._known:
            return False
        return not self._known[split.user].loose_names or split.name[-1:].isdigit()

    def _by_the_others(self, splits: list[_Split]) -> list[_Split]:
        """What it says that many names read in two ways."""
        owners = {(split.name, split.user) for split in self._unclear}
        names = {name for name, _ in owners}
        small_numbers = [int(user) < 100 for _, user in owners]
        if len(owners) > 1 and len(names) == 1 and all(small_numbers):  # lab_1, lab_2 and so on
            return splits[1:]
        if len(names) > 1 and not any(small_numbers):  # students were asked to start with their own number
            return splits[:1]
        return []


def _claim(split: _Split, below: tuple[str, ...], download: Download) -> Claim:
    if split.anonymous:
        who = Identity((Key(Kind.ANONYMOUS, split.user, download.assignment),), wanted_id=f"anon_{split.user}")
    else:
        who = Identity((Key(Kind.CANVAS, split.user),), (), (split.name,), f"{split.name}_{split.user}")
    # Canvas takes feedback back only under the id of an attachment.
    prefix = split.whole.removesuffix(split.file) if split.attachment else ""
    return Claim(who, own_path(split.file, below), "", split.late, int(split.attachment or 0), prefix)
