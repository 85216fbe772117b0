"""Fills in the desk's templates."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, urlencode

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from ..gradebook.book import Book
from ..gradebook.changes import find
from ..pages.markup import from_markdown
from ..pages.templating import TEMPLATES
from ..results import Standing
from .claims import Claims
from .class_view import ClassView
from .desk import Desk
from .forms import as_shown
from .messages import Request, Response

MOST_LISTED = 150
SCRIPT = (Path(__file__).parent / "templates" / "desk.js").read_text(encoding="utf-8")
SCRIPT_HASH = base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
# Should markup of a student's ever get through, it could still run nothing and fetch nothing from elsewhere.
POLICY = (
    f"default-src 'none'; script-src 'sha256-{SCRIPT_HASH}'; style-src 'unsafe-inline'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'none'; base-uri 'none'"
)
DESK_TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader("housefit.desk"), PackageLoader("housefit.pages")]),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
DESK_TEMPLATES.filters |= TEMPLATES.filters
DESK_TEMPLATES.filters |= {"markdown": lambda text: Markup(from_markdown(text)), "json": json.dumps, "shown": as_shown}


def around(items: Sequence[object], current: object) -> Sequence[object]:
    """As much of a long list as is worth showing beside one of its items."""
    place = next((place for place, item in enumerate(items) if item is current), 0)
    first = max(0, min(place - MOST_LISTED // 2, len(items) - MOST_LISTED))
    return items[first : first + MOST_LISTED]


def neighbours(keys: Sequence[str], key: str) -> tuple[str, str]:
    """The one before and the one after, going round at the ends."""
    place = keys.index(key)
    return keys[place - 1], keys[(place + 1) % len(keys)]


def render(template: str, base: str, request: Request, status: int = 200, **values: object) -> Response:
    page = DESK_TEMPLATES.get_template(template).render(
        base=base, request=request, visitor=request.visitor, script=Markup(SCRIPT), around=around, **values
    )
    return Response(page.encode(errors="replace"), status=status, policy=POLICY)


def address(base: str, name: str, page: str = "", **query: object) -> str:
    wanted = urlencode({key: value for key, value in query.items() if value})
    return f"{base}{quote(name, safe='')}/{page}" + (f"?{wanted}" if wanted else "")


@dataclass(frozen=True)
class Visit:
    """All that a screen of one assignment works from."""

    desk: Desk
    base: str  # the desk's address
    request: Request
    view: ClassView
    book: Book

    def url(self, page: str = "", **query: object) -> str:
        return address(self.base, self.view.assignment.name, page, **query)

    def claims(self) -> Claims:
        return Claims(self.desk.course, self.request.visitor)

    def alias(self, standing: Standing) -> str:
        return self.view.arrived.aliases[standing.student.id]

    def called(self, standing: Standing) -> str:
        """On the screens that can hide names."""
        if self.request.visitor.hides_names:
            return f"Student {self.alias(standing)[:5].upper()}"
        return standing.student.name or standing.student.id

    def local(self, time: datetime) -> str:
        return f"{time.astimezone(self.view.assignment.course.zone):%Y-%m-%d %H:%M %Z}"

    def page(self, template: str, **values: object) -> Response:
        view, done = self.view, self.request.number("done")
        return render(
            template,
            self.base,
            self.request,
            200,
            visit=self,
            url=self.url,
            view=view,
            assignment=view.assignment,
            done=find(self.book, done) if done else None,
            is_behind=self.desk.is_behind(view),
            failure=self.desk.publisher.failures.get(view.assignment.name),
            **values,
        )
