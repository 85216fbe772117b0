"""The one template environment, which escapes everything unless told otherwise."""

from urllib.parse import quote

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from ..checking.display.wording import marked_up
from .markup import from_code, from_comment, pictures_in, sanitised
from .tables import number

TEMPLATES = Environment(
    loader=PackageLoader("housefit.pages"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    "number": number,
    "path": lambda text: quote(text, safe=""),
    "message": lambda text: Markup(marked_up(text)),
    "code": lambda source: Markup(from_code(source)),
    "comment": lambda text: Markup(from_comment(text)),
    "pictures": pictures_in,
    "sanitised": lambda markup: Markup(sanitised(markup)),
}
