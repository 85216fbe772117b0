"""Brightspace's downloads: `{user id}-{number} - {name} - {time}/{file}`, or the same without folders."""

from .downloads import Claim, Download, Reading, first_match, own_path
from .identity import Identity, Key, Kind

PATTERN = (
    r"(?P<user>\d+)-\d+ - (?P<name>.+?) ?- (?P<day>\w+\.? \d{1,2}, \d{4}|\d{1,2} \w+,? \d{4}) "
    r"(?P<hour>\d{1,2})[_:.-]?(?P<minute>\d\d)\s?(?P<half>[AP]M)?(?: - (?P<file>.+))?"
)


def read_download(download: Download) -> Reading:
    reading = Reading()
    for place, entry in enumerate(download.entries):
        found = first_match(PATTERN, entry.parts)
        if not found:
            continue
        match, below = found
        if name := own_path(match["file"], below):
            time = f"{match['day']} {match['hour']}:{match['minute']} {match['half'] or ''}".strip()
            who = Identity((Key(Kind.BRIGHTSPACE, match["user"]),), (match["name"],))
            reading.claims[place] = Claim(who, name, time)
    return reading
