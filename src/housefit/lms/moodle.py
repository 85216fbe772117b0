"""Moodle's downloads: `{name}_{number}_assignsubmission_file/{file}`, or the same without folders.

The number is a participant's, which holds for one assignment. For a team it is the group's.
"""

from ..errors import HousefitError
from .downloads import Claim, Download, Reading, first_match, own_path
from .identity import Identity, Key, Kind, squashed

# The team of those who are in no group has no number.
PATTERN = r"(?P<folder>(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_)[a-z]+(?P<bar>_?)(?P<file>.*)"


def read_download(download: Download) -> Reading:
    reading = Reading()
    names_by_number: dict[str, str] = {}
    for place, entry in enumerate(download.entries):
        found = first_match(PATTERN, entry.parts)
        if not found:
            continue
        match, below = found
        if not (name := own_path(match["file"], below)):
            continue
        who = _owner(match["name"].replace("_", " "), match["number"], download)
        for number in who.values(Kind.PARTICIPANT):
            if names_by_number.setdefault(number, who.name) != who.name:
                raise HousefitError(
                    f"Moodle gives each participant a number of their own, but {names_by_number[number]} and "
                    f"{who.name} both have {number} in {download.name}. Import each download by itself."
                )
        reading.claims[place] = Claim(who, name, return_as=f"{match['folder']}file{match['bar']}/")
    return reading


def _owner(name: str, number: str | None, download: Download) -> Identity:
    groups = set(map(squashed, download.groups))
    if number is None or squashed(name) in groups:
        return Identity((Key(Kind.TEAM, squashed(name), download.assignment),), (name,))
    # Older versions give each member a copy of the team's work, as "Group-Full Name".
    for dash in reversed([place for place, letter in enumerate(name) if letter == "-"]):
        if squashed(name[:dash]) in groups:
            name = name[dash + 1 :]
            break
    key = Key(Kind.PARTICIPANT, number, download.assignment)
    if name == "Participant":  # under blind marking
        return Identity((key,), wanted_id=f"participant-{number}")
    return Identity((key,), (name,))
