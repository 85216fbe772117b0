"""Cuts a cell into phrases: every run of a fixed number of tokens. Work is compared by its phrases."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from .tokens import Token, code_tokens, text_tokens

Kind = Literal["code", "text"]
Phrase = int  # a hash of its tokens

PHRASE_LENGTH: dict[Kind, int] = {"code": 12, "text": 8}


@dataclass(frozen=True)
class Reading:
    """One cell's source, as phrases."""

    phrases: tuple[Phrase, ...]  # in order: the nth starts at the nth token
    starts: Sequence[int]  # where each token starts in the source


def read(kind: Kind, source: str) -> Reading:
    tokens = list(_tokens(kind, source))
    if len(tokens) < PHRASE_LENGTH[kind]:
        return Reading((), ())
    texts, starts = zip(*tokens, strict=True)
    shifted = [texts[offset:] for offset in range(PHRASE_LENGTH[kind])]
    return Reading(tuple(map(hash, zip(*shifted, strict=False))), array("I", starts))


def _tokens(kind: Kind, source: str) -> Iterator[Token]:
    if kind == "code":
        return code_tokens(source)
    return text_tokens(source)
