"""Blackboard's downloads: `{title}_{user name}_attempt_{time}_{file}`, beside a receipt for each attempt.

The word "attempt" and the receipt's labels are in the site's language, so neither is relied on.
"""

import re
from dataclasses import dataclass

from ..archives import Entry, load
from ..errors import HousefitError
from ..repair.notebooks import as_text
from .downloads import Claim, Download, Reading, first_match, own_path
from .identity import Identity, Key, Kind, squashed

PATTERN = (
    r"(?P<owner>.+?_.+?)_[^\W\d_]+_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)"
    r"(?:_(?P<file>.+)|(?P<receipt>\.txt))"
)
RECEIPT = "receipt.txt"


@dataclass(frozen=True)
class _File:
    owner: str  # the title and the user name, either of which may hold underscores
    time: str
    name: str


@dataclass(frozen=True)
class _Receipt:
    name: str
    user: str
    files: dict[str, str]  # each value on it, with the one above: a file's name in the download, and the student's


def read_download(download: Download) -> Reading:
    files: dict[int, _File] = {}
    receipts: dict[_File, _Receipt] = {}
    for place, entry in enumerate(download.entries):
        if found := first_match(PATTERN, entry.parts):
            match, below = found
            time = f"{match['day']} {match['clock'].replace('-', ':')}"
            files[place] = _File(match["owner"], time, own_path(match["file"] or RECEIPT, below))
            if match["receipt"] and (receipt := _read_receipt(entry, match["owner"])):
                receipts[files[place]] = receipt
    if not files:
        return Reading()
    for place, entry in enumerate(download.entries):
        if place not in files and (listed := _listed_on_a_receipt(entry, receipts)):
            files[place] = listed

    signed = {file.owner: receipt for file, receipt in receipts.items()}
    titles = {owner[: -len(receipt.user) - 1] for owner, receipt in signed.items()}
    unsigned = {file.owner for file in files.values()} - signed.keys()
    title = _title(unsigned, titles, download) if unsigned else min(titles)
    reading = Reading(title=title)
    for place, file in files.items():
        receipt = signed.get(file.owner)
        user = receipt.user if receipt else file.owner[len(title) + 1 :]
        names = (receipt.name,) if receipt else ()
        who = Identity((Key(Kind.LOGIN, user.casefold()),), names, wanted_id=user)
        reading.claims[place] = Claim(who, file.name, file.time)
    return reading


def _read_receipt(entry: Entry, owner: str) -> _Receipt | None:
    text = "".join(map(as_text, load([entry])[0].values()))
    values = [value.strip() for value in re.findall(r"(?m)^[^:：\n]{1,60}[:：](.*)$", text)]
    signature = re.fullmatch(r"(.{1,200}?) ?\(([^()]+)\)", values[0]) if values else None
    if not signature or not owner.casefold().endswith(f"_{signature[2]}".casefold()):
        return None
    return _Receipt(signature[1], signature[2], dict(zip(values[1:], values, strict=False)))


def _listed_on_a_receipt(entry: Entry, receipts: dict[_File, _Receipt]) -> _File | None:
    """Blackboard may replace a file's whole name. Then only the receipt says whose it is."""
    name = entry.parts[-1]
    listing = [file for file, receipt in receipts.items() if name in receipt.files]
    if len({file.owner for file in listing}) > 1:
        users = " and ".join(sorted({receipts[file].user for file in listing}))
        raise HousefitError(f"The receipts of {users} both list {name}. Rename it to its owner's user name.")
    if not listing:
        return None
    latest = max(listing, key=lambda file: file.time)
    return _File(latest.owner, latest.time, receipts[latest].files[name].replace("/", "_") or name)


def _title(owners: set[str], signed_titles: set[str], download: Download) -> str:
    """Where the title ends and the user name starts, in names that have no receipt."""
    sample = min(owners)
    cuts = [sample[:place] for place, letter in enumerate(sample) if letter == "_"]
    titles = [title for title in cuts if all(owner.startswith(f"{title}_") for owner in owners)]
    if not titles:
        raise HousefitError(f"{download.name} mixes several Blackboard assignments. Import each download by itself.")
    for proven in (signed_titles, download.titles):
        if fitting := [title for title in titles if title in proven]:
            return fitting[-1]
    if len(titles) > 1 and len(owners) == 1:
        titles = [title for title in titles if squashed(title) == squashed(download.assignment)]
    if not titles:
        users = " or ".join(sample[len(title) + 1 :] for title in cuts)
        raise HousefitError(
            f"The files that start with {sample} could be from {users}. Put Blackboard's receipt (.txt) "
            "beside them, or rename the notebook to its owner's user name."
        )
    logins = {login for who in download.people for login in who.values(Kind.LOGIN)}

    def known_users(title: str) -> int:
        return len({owner[len(title) + 1 :].casefold() for owner in owners} & logins)

    return max(reversed(titles), key=known_users)
