"""The desk's addresses: which screen or form answers each."""

import base64
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sqlalchemy.exc import OperationalError

from ..errors import Busy, HousefitError
from ..gradebook.book import Book
from ..gradebook.changes import Conflict, Proposal
from ..pages.markup import from_comment
from . import forms
from .class_view import ClassView
from .desk import Desk
from .messages import NotFound, Request, Response
from .rendering import DESK_TEMPLATES, Visit, render
from .screens import answers, returns, similar, students, term

SCREENS: dict[str, Callable[[Visit], Response]] = {
    "": students.queue,
    "students": students.everyone,
    "student": students.student,
    "notebook": students.notebook,
    "file": students.file,
    "tasks": answers.tasks,
    "task": answers.task,
    "plots": answers.plots,
    "plot": answers.plot,
    "reference-plot": answers.reference_plot,
    "similar": similar.similar,
    "changes": returns.changes,
    "returns": returns.returns,
    "feedback": returns.feedback,
    "report.html": returns.report,
    "grades.csv": returns.grades,
    "similar.csv": returns.pairs,
}
FORMS: dict[str, Callable[[Request, ClassView, Book], Proposal]] = {
    "scores": forms.scores,
    "agree-with-all": forms.agree_with_all,
    "group": forms.group_mark,
    "place": forms.place,
    "lateness": forms.lateness,
    "outright": forms.outright,
    "pick": forms.pick,
    "compared": forms.compared,
    "undo": forms.undo,
}
MENDABLE = (HousefitError, OSError, OperationalError)


class Site:
    def __init__(self, root: Path, base: str, no_isolation: bool) -> None:
        self.desk, self._base = Desk(root, no_isolation), base

    def get(self, request: Request) -> Response:
        with self.desk.publisher.standing_back():
            try:
                return self._screen(request)
            except MENDABLE as error:
                status = _status(error)
                return render("notice.html", self._base, request, status, text=_words(error), is_busy=status == 503)

    def post(self, request: Request) -> Response:
        with self.desk.publisher.standing_back():
            try:
                return _as_json(self._act(request))
            except MENDABLE as error:
                return _as_json({"error": _words(error)}, _status(error))

    def _screen(self, request: Request) -> Response:
        if request.path == "term.csv":
            return term.table(self.desk.course)
        if not request.path:
            return term.at_a_glance(self.desk.course, self._base, request)
        name, _, page = request.path.partition("/")
        if page not in SCREENS:
            raise NotFound("The desk has no such page.")
        view = self.desk.view(name)
        with self.desk.book(view.assignment) as book:
            return SCREENS[page](Visit(self.desk, self._base, request, view, book))

    def _act(self, form: Request) -> dict[str, object]:
        if form.path == "preview":
            return {"html": from_comment(form["text"][: forms.MOST_COMMENT].encode(errors="replace").decode())}
        name, _, action = form.path.partition("/")
        self.desk.require(name)
        if action == "grade":
            self.desk.grade(name, [])
            return {}
        if action == "export":
            upload = returns.fill_in(self.desk, name, form)
            files = {file: base64.b64encode(content).decode() for file, content in upload.files.items()}
            return {"html": DESK_TEMPLATES.get_template("exported.html").render(done=upload.exported, files=files)}
        if action not in FORMS:
            raise NotFound("The desk has no such form.")
        return {"done": self.desk.change(name, partial(FORMS[action], form), form.visitor.name)}


def _status(error: Exception) -> int:
    statuses = {Conflict: 409, NotFound: 404, Busy: 503, HousefitError: 400}
    return next((status for kind, status in statuses.items() if isinstance(error, kind)), 500)


def _words(error: Exception) -> str:
    if isinstance(error, HousefitError):
        return str(error)
    return f"{getattr(error, 'orig', error)}. Nothing is lost: fix that and try again."


def _as_json(answer: dict[str, object], status: int = 200) -> Response:
    return Response(json.dumps(answer).encode(), "application/json", status)
