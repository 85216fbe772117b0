"""Looks for an assignment's secrets in a file, and weighs what it finds."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import groupby

from ahocorasick_rs import BytesAhoCorasick, Implementation

from ..errors import Unreadable
from ..files import digest
from .phrases import readings, squeezed
from .secrets import Markers, Outline, Passage, Secrets
from .unwrapping import BLOCK_BYTES, Kind, Piece, pieces_of, said_of

PASSAGE_SHARE = 2 / 3  # of a passage's letters, for a file to hold it
PASSAGE_LETTERS = 160  # enough of a long answer, whatever the share
OUTLINE_SHARE = 0.4  # of both a notebook's prose and its code, for a file to be a copy of it
OUTLINE_LETTERS = 60
DOUBTS = {
    Kind.BINARY: "is binary, so only the plain text in it was searched",
    Kind.SCAN: "is a PDF with no text to search",
}


@dataclass(frozen=True)
class Finding:
    """Each field completes a sentence that starts with the file's name."""

    objection: str = ""  # why students must not have it
    doubt: str = ""  # what the search could not see


@dataclass
class Traces:
    """What one file has of the secrets."""

    phrases: Counter[bytes] = field(default_factory=Counter)
    markers: Markers | None = None
    copy_of: str = ""
    doubt: str = ""


class Search:
    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._copies = dict(secrets.copies)
        wanted: set[bytes] = set()
        for passage in secrets.passages:
            wanted |= passage.phrases
        for outline in secrets.outlines:
            wanted |= outline.prose | outline.code | set(outline.stubs)
        self._phrases = sorted(wanted)
        # One pass over a file finds every phrase, so the time does not grow with the number of answers.
        self._automaton = BytesAhoCorasick(self._phrases, implementation=Implementation.DFA)

    def in_file(self, content: bytes) -> Finding:
        if origin := self._copies.get(digest(content)):
            return Finding(f"is a copy of {origin}")
        doubt = ""
        try:
            for place, pieces in groupby(pieces_of(content), key=lambda piece: piece.place):
                traces = self._traces(pieces)
                if objection := self._secret_in(traces) or self._filled_in_copy(traces):
                    return Finding(said_of(place, objection))
                if traces.doubt and not doubt:
                    doubt = said_of(place, traces.doubt)
        except Unreadable as error:
            return Finding(f"{error}, so it cannot be searched for answers")
        return Finding(doubt=doubt)

    def secret_in(self, text: str) -> str:
        """What the text holds of the hidden parts themselves, or nothing."""
        return self._secret_in(self._traces([Piece((), Kind.TEXT, text)]))

    def filled_in_copy(self, text: str) -> str:
        """Which notebook the text repeats without its blanks, or nothing."""
        return self._filled_in_copy(self._traces([Piece((), Kind.TEXT, text)]))

    def _traces(self, pieces: Iterable[Piece]) -> Traces:
        traces = Traces()
        for piece in pieces:
            if piece.raw and len(piece.raw) != BLOCK_BYTES:  # a full block is only a part of its file
                traces.copy_of = traces.copy_of or self._copies.get(digest(piece.raw), "")
            traces.doubt = traces.doubt or DOUBTS.get(piece.kind, "")
            in_piece: Counter[bytes] = Counter()
            for reading in readings(piece.text):
                traces.markers = traces.markers or self._markers_in(reading)
                matches = self._automaton.find_matches_as_indexes(squeezed(reading), overlapping=True)
                in_piece |= Counter(self._phrases[index] for index, _, _ in matches)  # the most in any one reading
            traces.phrases += in_piece
        return traces

    def _markers_in(self, text: str) -> Markers | None:
        for markers in self._secrets.markers:
            # On separate lines, as nbgrader reads them. A sentence that only names both hides nothing.
            later_lines = text.partition(markers.begin)[2].partition("\n")[2]
            if markers.end in later_lines:
                return markers
        return None

    def _secret_in(self, traces: Traces) -> str:
        if traces.copy_of:
            return f"is a copy of {traces.copy_of}"
        if traces.phrases:
            for passage in self._secrets.passages:
                if _holds(passage, traces.phrases):
                    return f"holds {passage.origin}"
        if traces.markers:
            return f"holds a region marked {traces.markers.begin}"
        return ""

    def _filled_in_copy(self, traces: Traces) -> str:
        for outline in self._secrets.outlines:
            is_blank = bool(outline.stubs) and all(traces.phrases[stub] >= n for stub, n in outline.stubs.items())
            if traces.phrases and not is_blank and _follows(outline, traces.phrases):
                return f"repeats {outline.name} without its blanks"
        return ""


def _holds(passage: Passage, found: Collection[bytes]) -> bool:
    """Most of it is there. One line out of several is never enough: it may be a commonplace."""
    present = passage.phrases.intersection(found)
    if len(present) < min(2, len(passage.phrases)):
        return False
    return _letters(present) >= min(PASSAGE_LETTERS, PASSAGE_SHARE * _letters(passage.phrases))


def _follows(outline: Outline, found: Collection[bytes]) -> bool:
    """It defines most of the functions asked for, or has much of both the prose and the code."""
    defined = outline.signatures.intersection(found)
    if len(defined) >= 2 and len(defined) > len(outline.signatures) / 2:
        return True
    prose, code = outline.prose.intersection(found), outline.code.intersection(found)
    return (
        _letters(prose) >= OUTLINE_SHARE * _letters(outline.prose)
        and _letters(code) >= OUTLINE_SHARE * _letters(outline.code)
        and _letters(prose | code) >= OUTLINE_LETTERS
    )


def _letters(phrases: Iterable[bytes]) -> int:
    return sum(map(len, phrases))
