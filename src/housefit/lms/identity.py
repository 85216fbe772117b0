"""A student as one download or sheet knows them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Identity:
    """A student as one download or sheet knows them."""

    keys: dict[str, str]  # by system, such as {"canvas": "1234"}
    wanted_id: str  # "" to make one from the name
    name: str = ""
    email: str = ""
    alias: str = ""

    def __hash__(self) -> int:
        return hash(tuple(self.keys.items()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Identity) and self.keys == other.keys
