"""Formgrader's buttons in Chromium, pressed in a hurry and not always in order."""

import pytest
from browsing import chromium, jupyter_lab
from plain_course import SIMPLE, PlainCourse, written
from playwright.sync_api import expect
from support import needs_isolation

from housefit import adopting
from housefit.samples import as_file

HANDED_IN = "2027-02-01 11:00:00.000000 UTC"


def cell(page, row, column):
    return page.locator("tbody tr", has=page.get_by_text(row, exact=True)).locator(f"td.{column}")


def press(page, row, button):
    """The dialog's title, and its log. A traceback would follow the log."""
    cell(page, row, button).locator("a").click()
    dialog = page.locator(".modal.in")
    shown = [dialog.locator(".modal-title").inner_text(), *dialog.locator("pre").all_text_contents()]
    page.reload()
    return [text.strip() for text in shown]


@pytest.mark.slow
@needs_isolation
def test_from_generate_to_release_feedback(tmp_path):
    exchange = tmp_path / "exchange"
    exchange.mkdir()
    config = f"c.CourseDirectory.course_id = 'stats'\nc.Exchange.root = {str(exchange)!r}\n"
    lab = PlainCourse(tmp_path / "course", None, *SIMPLE, written(), config=config)
    with lab.course.locked():
        adopting.adopt(lab.course)
    work = {"lab.ipynb": as_file(lab.handout(answer="x = 1", why="It is so."))}

    with chromium() as page, jupyter_lab(lab.root, tmp_path) as url:
        page.goto(f"{url}/formgrader/manage_assignments?token=test")
        assert press(page, "lab", "assign")[0] == "Success"
        assert press(page, "lab", "release")[0] == "Success"
        inbound = exchange / "stats/inbound"
        inbound.rmdir()
        assert press(page, "lab", "collect") == ["Error", f"[CRITICAL] Course not found: {inbound}"]
        for student, files in {"ana": work, "ben": work, "pdf": {"lab.pdf": "%PDF-1.4"}}.items():
            receipt = {"timestamp.txt": HANDED_IN, "submission_secret.txt": student}
            lab.put(inbound / f"{student}+lab+{HANDED_IN}+x", files | receipt)
        assert press(page, "lab", "collect")[0] == "Success"

        cell(page, "lab", "num-submissions").locator("a").click()
        assert press(page, "ana", "autograde") == ["Success", "[INFO] ana: 1 / 2. To be marked by hand: why"]
        not_graded = "[ERROR] No mark for ben: Not graded yet: run `housefit grade`"
        assert press(page, "ben", "generate-feedback") == ["Error", not_graded]
        assert press(page, "pdf", "release-feedback") == ["Error", "[CRITICAL] No mark yet, so not released: pdf."]

        # A score by hand and a due date, with no Generate Feedback after them.
        with lab.gradebook() as book:
            notebook = book.find_submission_notebook("lab", "lab", "ana").id
        page.goto(f"{url}/formgrader/submissions/{notebook}/")
        page.wait_for_function("window.formgrader?.grades?.loaded")
        with page.expect_response("**/api/grade/*"):
            page.fill("#why", "0.5")
            page.locator("#why").blur()
        page.goto(f"{url}/formgrader/manage_assignments")
        cell(page, "lab", "edit").locator("a").click()
        page.fill(".modal-duedate", "2027-02-01T10:00")
        page.fill(".modal-timezone", "+0200")
        page.click("button.save")
        expect(cell(page, "lab", "duedate")).to_have_text("2027-02-01 08:00:00 UTC")
        page.reload()
        released = "[INFO] Released the feedback of 1 of 3. No mark yet, so not released: ben, pdf."
        assert press(page, "lab", "release-feedback") == ["Success", released]

    (sent,) = (path.read_text(encoding="utf-8") for path in (exchange / "stats/feedback").iterdir())
    assert "1.5 / 2" in sent and "due 2027-02-01 08:00 UTC" in sent
