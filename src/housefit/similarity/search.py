"""The search for similar work, from hand-ins to pairs."""

from collections.abc import Sequence

from .records import HandIn, SimilarPair, SourceCell


def find_similar(handins: Sequence[HandIn], handout: Sequence[SourceCell]) -> list[SimilarPair]:
    """The pairs that a person should look at, the strongest first."""
    return []
