"""What the desk is asked and what it answers, apart from any web server."""

from dataclasses import dataclass

from ..errors import HousefitError

INERT = "default-src 'none'; sandbox"


@dataclass(frozen=True)
class Visitor:
    name: str  # for the log
    browser: str  # tells apart those who mark at the same time
    hides_names: bool = False
    may_rename: bool = True  # everyone shares one login, so they say who they are
    xsrf: str = ""


@dataclass(frozen=True)
class Request:
    path: str  # below the desk's own address, such as "lab1/student"
    values: dict[str, str]  # of the query, or of the form
    visitor: Visitor

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "")

    def number(self, name: str) -> int:
        """0, if it is not one."""
        return int(self[name]) if self[name].isdecimal() and len(self[name]) < 10 else 0


@dataclass(frozen=True)
class Response:
    body: bytes
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    policy: str = INERT  # for Content-Security-Policy
    file_name: str = ""  # if it is to be saved, and not shown


class NotFound(HousefitError):
    """An address that leads nowhere, perhaps because the work has changed."""
