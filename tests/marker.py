"""A person at the marking desk, without a browser: they read its pages and send its forms."""

import json
from urllib.parse import parse_qsl, unquote, urlsplit

from bs4 import BeautifulSoup
from office import source
from support import code, text

from housefit.desk.messages import Request, Visitor
from housefit.desk.site import Site
from housefit.samples import as_file, filled_in

SCORE, COMMENT = "manual_score:alpha/test_alpha", "manual_comment:alpha/alpha"
FIELDS = "input[name]:not([type=checkbox]), textarea"
WRONG, ESSAYS = "task?cell=alpha/test_alpha", "task?cell=alpha/why"


def with_essay():
    notebook = source("alpha")
    notebook["cells"].append(text("Because.", grade=True, solution=True, grade_id="why", points=100))
    return notebook


def essay(words, score=1000, more=""):
    notebook = filled_in(with_essay(), {"alpha": f"alpha = {score}", "why": words})
    if more:
        notebook["cells"].insert(1, code(more))
    return as_file(notebook)


class Marker:
    def __init__(self, site, name="Sam", assignment="alpha", hides_names=False):
        self.site, self._assignment = site, assignment
        self._visitor = Visitor(name, f"browser of {name}", hides_names)

    @classmethod
    def at(cls, course, assignment="alpha"):
        return cls(Site(course.root, "/", no_isolation=True), assignment=assignment)

    def _request(self, address, values=None):
        parts = urlsplit(address if address.startswith("/") else f"/{self._assignment}/{address}")
        return Request(unquote(parts.path[1:]), values or dict(parse_qsl(parts.query)), self._visitor)

    def get(self, address=""):
        return self.site.get(self._request(address))

    def open(self, address="", status=200):
        response = self.get(address)
        self.page = BeautifulSoup(response.body, "html.parser")
        assert response.status == status, self.reads()
        return self

    def reads(self, selector="main"):
        return " ".join(" ".join(each.get_text() for each in self.page.select(selector)).split())

    def send(self, action, typed=None, status=200, which=0, waits=True):
        """Fills in a form of the open page. By default it then waits for the feedback and the reports."""
        form = self.page.select(f'form[data-post$="/{action}"]')[which]
        values = {field["name"]: field.get("value", field.text) for field in form.select(FIELDS)}
        response = self.site.post(self._request(form["data-post"], values | (typed or {})))
        self.answer = json.loads(response.body)
        assert response.status == status, self.answer
        if waits:
            self.site.desk.publisher.wait()
        return self

    def agree(self, **options):
        return self.send("scores", {"agree": "yes"}, **options)

    def undo(self, which=0, **options):
        """The latest change that can be undone, or an earlier one."""
        number = self.open("changes").page.select("main button[name=change]")[which]["value"]
        return self.send("undo", {"change": number}, **options)


def in_nbgrader(office, student):
    """The score, and whether Formgrader shows it as needing a person."""
    with office.gradebook() as book:
        submission = book.find_submission("alpha", student)
        return submission.score, submission.needs_manual_grade
