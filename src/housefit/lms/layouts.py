"""Finds the layout of a download. An LMS is one line of `LAYOUTS`."""

from collections.abc import Callable
from dataclasses import replace

from ..errors import HousefitError
from . import blackboard, brightspace, canvas, moodle, plain
from .downloads import Download, Reading

PLAIN = "folder"
# The most telling names first: Canvas's could be part of any of the others.
LAYOUTS: dict[str, Callable[[Download], Reading]] = {
    "Moodle": moodle.read_download,
    "Blackboard": blackboard.read_download,
    "Brightspace": brightspace.read_download,
    "Canvas": canvas.read_download,
}


def read_download(download: Download) -> tuple[str, Reading]:
    """The kind of download, and the owner of each file that has one."""
    notebooks = {place for place, entry in enumerate(download.entries) if ".ipynb" in entry.path.lower()}
    for lms, read in LAYOUTS.items():
        if download.layout not in ("", lms.lower()):
            continue
        reading = read(download)
        strays = notebooks - reading.claims.keys()
        if reading.claims and (download.layout or len(reading.claims) >= len(strays)):
            _refuse_other_layouts(download, lms, strays)
            # A notebook that the instructor dropped in beside the LMS's files is a student's too.
            reading.claims |= plain.read_strays(download, strays)
            return lms, reading
    if download.layout not in ("", PLAIN):
        raise HousefitError(f"No file in {download.name} has a name in the layout of {download.layout}.")
    return PLAIN, plain.read_download(download)


def _refuse_other_layouts(download: Download, lms: str, strays: set[int]) -> None:
    rest = replace(download, entries=[download.entries[place] for place in sorted(strays)])
    for other, read in LAYOUTS.items():
        if other != lms and not download.layout and (claims := read(rest).claims):
            raise HousefitError(
                f"{download.name} looks like a {lms} download, but {rest.entries[min(claims)].path} is named as "
                f"{other} names files. Import each download by itself, or say which it is with --layout."
            )
