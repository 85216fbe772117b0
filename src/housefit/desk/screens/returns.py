"""What leaves the desk: feedback, reports and the upload for an LMS. Each is made from the marks as they are now."""

import base64
import binascii
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ...errors import HousefitError
from ...exporting import Exported, export
from ...gradebook.changes import log
from ...pages.report import report_page
from ...pages.tables import grades_csv, similar_csv
from ..desk import Desk
from ..messages import NotFound, Request, Response
from ..rendering import Visit

CSV = "text/csv; charset=utf-8"
PAGE_OF_LOG = 100


@dataclass(frozen=True)
class Upload:
    exported: Exported
    files: dict[str, bytes]  # by name: the sheet to upload, and the zip of feedback


def returns(visit: Visit) -> Response:
    return visit.page("returns.html", tab="returns")


def changes(visit: Visit) -> Response:
    found = log(visit.book, most=PAGE_OF_LOG + 1, before=visit.request.number("before"))
    return visit.page("changes.html", tab="changes", changes=found[:PAGE_OF_LOG], has_more=len(found) > PAGE_OF_LOG)


def feedback(visit: Visit) -> Response:
    name, id = visit.view.assignment.name, visit.request["id"]
    with visit.desk.locked(waits=False):
        view = visit.desk.current(name)
        if view.standing(id).status == "missing":
            raise NotFound("This student has handed in nothing, and so has no feedback.")
        view.materials.feedback.write(view.standing(id), view.arrived.submissions.get(id))
        pages = list(view.materials.feedback.pages(view.standing(id)).values())
    page = pages[min(visit.request.number("notebook"), len(pages) - 1)]
    return Response(page, policy="default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox")


def report(visit: Visit) -> Response:
    page = report_page(visit.view.assignment, list(visit.view.standings.values()))
    return Response(page.encode(errors="replace"), file_name=f"{visit.view.assignment.name}-report.html")


def grades(visit: Visit) -> Response:
    table = grades_csv(visit.view.assignment, list(visit.view.standings.values()))
    return Response(table.encode(errors="replace"), CSV, file_name="grades.csv")


def pairs(visit: Visit) -> Response:
    return Response(similar_csv(visit.view.pairs).encode(errors="replace"), CSV, file_name="similar.csv")


def fill_in(desk: Desk, name: str, form: Request) -> Upload:
    """`housefit export`, on a sheet that came from the browser."""
    try:
        sheet = base64.b64decode(form["sheet"], validate=True)
    except (binascii.Error, ValueError):
        sheet = b""
    if not sheet:
        raise HousefitError("Choose the sheet that your LMS gave you.")
    with desk.locked(), tempfile.TemporaryDirectory(dir=desk.course.staging) as folder:
        given = Path(folder, "sheet.xlsx" if form["sheet:name"].lower().endswith(".xlsx") else "sheet.csv")
        given.write_bytes(sheet)
        out = Path(folder, "out")
        exported = export(desk.current(name).assignment, given, out / "upload.csv", form["column"].strip() or None)
        return Upload(exported, {path.name: path.read_bytes() for path in sorted(out.iterdir())})
