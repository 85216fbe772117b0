"""Reads a time as people and LMSs write it."""

import re
import warnings
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser, tz

from .course import zone_named
from .errors import HousefitError, Unreadable

# Abbreviations with one common meaning. Others, such as CST and IST, count only if the course's zone uses them.
HOURS = {
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
}
HOURS |= {"UTC": 0, "GMT": 0, "Z": 0, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}


@dataclass(frozen=True)
class Moment:
    instant: datetime  # in UTC; the earlier one, if there is doubt
    doubt: str = ""


def read_time(text: str, zone: ZoneInfo) -> Moment:
    """A time with no zone is in `zone`, and a date alone is the end of that day."""
    written = text.strip()
    if named := re.search(r"[\s\[]([A-Z][A-Za-z]+(?:/[A-Za-z][\w+-]*)+)\]?$", written):
        try:
            zone, written = zone_named(named[1]), written[: named.start()]
        except HousefitError:
            raise Unreadable(f"{text!r} names a time zone that does not exist") from None
    written = re.sub(r"\b(?:UTC|GMT) ?(?=[+-]\d)", "", written)  # dateutil would reverse the sign
    letters = re.search(r"(?<![A-Za-z])(?![AP]M\b)[A-Z]{1,5}$", written)
    time = _parse(written[: letters.start()] if letters else written, text)
    if time.tzinfo:
        return Moment(time.astimezone(UTC))
    if letters:
        return Moment(time.replace(tzinfo=_abbreviated(letters[0], time, zone, text)).astimezone(UTC))
    local = time.replace(tzinfo=zone)
    instants = sorted(local.replace(fold=fold).astimezone(UTC) for fold in (0, 1))
    if instants[0] == instants[1]:
        return Moment(instants[0])
    happens = "twice" if tz.datetime_exists(local) else "never"
    return Moment(
        instants[0],
        f"{text.strip()!r} is ambiguous: it happens {happens} in {zone.key}, because the clocks change",
    )


def _parse(written: str, text: str) -> datetime:
    has_clock = re.search(r"\d:\d|\dT\d|\d ?[AaPp][Mm]\b", written)
    clock = () if has_clock else (23, 59, 59)
    year_first = re.match(r"\d{4}", written)
    try:
        with warnings.catch_warnings(action="error"):
            # Two readings differ if a part of the date is missing, or if day and month could be swapped.
            first = parser.parse(written, default=datetime(2000, 1, 1, *clock))
            second = parser.parse(written, default=datetime(2004, 3, 2, *clock), dayfirst=not year_first)
    except (ValueError, OverflowError, Warning):
        raise Unreadable(f"{text.strip()[:60]!r} is not a time. Write it like 2027-02-01 23:59") from None
    if first != second or not 1990 < first.year < 2200:
        raise Unreadable(f"{text.strip()!r} is ambiguous or incomplete. Write it like 2027-02-01 23:59")
    return first


def _abbreviated(letters: str, time: datetime, zone: ZoneInfo, text: str) -> tzinfo:
    for month in (1, 7):
        sample = datetime(time.year, month, 1, tzinfo=zone)
        if sample.tzname() == letters:
            return timezone(sample.utcoffset() or timedelta())
    if letters in HOURS:
        return timezone(timedelta(hours=HOURS[letters]))
    raise Unreadable(
        f"{text.strip()!r} is ambiguous: {letters} does not say which zone is meant. Use an offset such as -0600"
    )
