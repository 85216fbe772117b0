"""JupyterLab, Formgrader and our two pages, in Chromium."""

import shutil

import pytest
from browsing import chromium, jupyter_lab
from playwright.sync_api import expect
from support import HALF_MISSING, ROOT, answer_set, hostile, needs_isolation, right, wrong

pytestmark = pytest.mark.slow


@pytest.fixture
def page():
    with chromium() as page:
        yield page


def test_a_student_reads_a_diagnosis_and_mends_it(page, tmp_path):
    folder = shutil.copytree(ROOT / "release/prelab", tmp_path / "prelab")

    def select(id):
        page.evaluate(
            "id => { const book = jupyterapp.shell.currentWidget.content;"
            "book.activeCellIndex = book.widgets.findIndex(cell => cell.model.id === id);"
            "return book.scrollToItem(book.activeCellIndex, 'center') }",
            id,
        )

    def answer(source):
        select("cost_lin")
        page.locator(".jp-Cell.jp-mod-active .cm-content").click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(source)
        page.keyboard.press("Shift+Enter")
        expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text('check("cost_lin")')
        page.keyboard.press("Shift+Enter")

    with jupyter_lab(folder, tmp_path) as url:
        page.goto(f"{url}/lab/tree/prelab.ipynb?token=test")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        select("summary")
        expect(page.get_by_text("Points: 0 of 2 earned")).to_be_visible()
        answer(HALF_MISSING)
        expect(page.get_by_text("That is exactly twice the cost")).to_be_visible()
        answer(answer_set("prelab")["base"]["cost_lin"])
        expect(page.get_by_text("Passed: cost_lin")).to_be_visible()


@needs_isolation
def test_an_instructor_autogrades_and_changes_a_mark_in_formgrader(page, course, tmp_path):
    course.run("grade", "prelab", course.put("in", hostile()), status=1)
    course.put("submitted/ben/prelab", {"prelab.ipynb": wrong(), "timestamp.txt": "2027-02-01 10:00:00.000000 UTC"})
    with jupyter_lab(course.root, tmp_path) as url:
        page.goto(f"{url}/lab?token=test")
        page.get_by_text("Nbgrader", exact=True).click()
        page.get_by_role("menuitem", name="Formgrader").first.click()
        expect(page.frame_locator("iframe").get_by_text("homework")).to_be_visible()
        page.goto(f"{url}/formgrader/manage_submissions/prelab")
        row = page.locator("tr", has_text="ben")
        row.locator(".autograde a").click()
        expect(page.get_by_text("Successfully autograded")).to_be_visible()
        expect(row.locator(".status")).to_have_text("graded")
        expect(row.locator(".score")).to_have_text("1.75 / 2")
        with course.gradebook() as book:
            ids = {each.student.id: each.id for each in book.notebook_submissions("prelab", "prelab")}

        page.goto(f"{url}/formgrader/submissions/{ids.pop('ben')}/")
        expect(page.locator("#test_cost_lin")).to_have_attribute("placeholder", "0")
        for field, value, api in (
            ("#test_cost_lin", "0.2", "grade"),
            ("#cost_lin-comment", "Nearly there", "comment"),
        ):
            with page.expect_response(f"**/api/{api}/*"):
                page.fill(field, value)
                page.locator(field).blur()

        ((student, id),) = ids.items()
        for path in (
            f"submissions/{id}/",
            "manage_students",
            f"manage_students/{student}",
            "gradebook/prelab/prelab",
        ):
            page.goto(f"{url}/formgrader/{path}")
            page.wait_for_load_state("networkidle")
            assert "onerror" in page.content() or student in page.content()
            assert page.evaluate("window.attacked") is None
    course.run("feedback", "prelab")
    assert course.totals()["ben"] == 1.95
    assert "Nearly there" in course.page("ben")


def test_both_pages_work_offline_and_run_no_students_script(page, course):
    files = {
        "Ana Sample_5_assignsubmission_file/p.ipynb": right(),
        "Bén Sample_6_assignsubmission_file/p.ipynb": wrong(),
    }
    course.run("grade", "prelab", course.put("in", files | hostile()), status=1)
    page.context.set_offline(True)
    page.goto((course.root / "reports/prelab/index.html").as_uri())
    page.locator(".gallery img:visible").first.scroll_into_view_if_needed()
    expect(page.locator("details[open] img").first).not_to_have_js_property("naturalWidth", 0)
    totals = page.locator("#students tbody tr:visible td:nth-child(2)")
    page.get_by_role("button", name="total").click()
    expect(totals).to_have_text(["", "1.75", "2", "2"])
    page.fill("#search", "ben half")
    expect(totals).to_have_text(["1.75"])
    assert page.evaluate("window.attacked") is None
    page.locator("#students tbody tr:visible a").click()
    expect(page.locator(".total")).to_have_text("1.75 / 2")

    page.set_viewport_size({"width": 360, "height": 740})
    for path in course.root.glob("feedback/*/prelab/prelab.html"):
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("window.attacked") is None
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.outside == []
