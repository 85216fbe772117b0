"""The names and forms in which Canvas and Moodle take feedback back."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath

from ..files import as_zip
from ..results import ReturnAddress
from .identity import Kind
from .rosters import Listed


def moodle_folder(addresses: Sequence[ReturnAddress], row: Listed | None) -> str:
    """Moodle goes by the number in the folder's name: the team's, or the participant's on this worksheet."""
    if row is None:
        return ""
    number = row.who.value(Kind.PARTICIPANT)
    for address in addresses:
        if address.is_a_teams or f"_{number}_assignsubmission_" in address.prefix:
            return address.prefix if re.search(r"_\d+_assignsubmission_", address.prefix) else ""
    name = re.sub(r"[^\w .-]|_", "", row.who.name).lstrip(".") or "Participant"
    return f"{name}_{number}_assignsubmission_file_/"


def canvas_file(
    address: ReturnAddress, pages: Mapping[str, bytes], as_notebook: Callable[[], bytes]
) -> tuple[str, bytes] | None:
    """Canvas shows feedback under the name of the student's upload, so it has to be that kind of file."""
    ending = PurePosixPath(address.file).suffix.lower()
    if ending == ".zip":
        content = as_zip(pages)
    elif ending in (".html", ".htm"):
        content = next(iter(pages.values()))
    elif address.notebooks or ending == ".ipynb":
        content = as_notebook()
    else:
        return None
    return f"{address.prefix}feedback{ending}", content
