"""The marking desk in Chromium, offline: by keyboard, behind Jupyter's login, and from JupyterLab."""

import json
import os
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest
from browsing import chromium, jupyter_lab
from marker import essay, with_essay
from office import canvas_sheet
from playwright.sync_api import expect
from support import hostile, right, wrong

from housefit.files import as_zip
from housefit.samples import as_file

pytestmark = pytest.mark.slow
LINKS = "[...document.querySelectorAll('a')].map(a => a.href).filter(a => /\\/(student|notebook|feedback)\\?/.test(a))"


@pytest.fixture
def page():
    with chromium() as page:
        errors = []
        page.on("pageerror", lambda error: "/housefit/" in page.url and errors.append(error))
        yield page
        assert (page.outside, errors) == ([], [])


@contextmanager
def review(course, name, home):
    """Gives the address that the command prints. When it is stopped, it finishes the feedback and reports."""
    command = course.command("housefit", "review", name, "--no-browser", "--no-isolation", "--port", 0)
    environment = os.environ | {"HOME": str(home)}
    with subprocess.Popen(command, cwd=course.root, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def press(page, *keys):
    """The last key leads to another page."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press(keys[-1])


def mark(page, score, comment):
    page.keyboard.type(score)
    page.keyboard.press("Tab")
    page.keyboard.type(comment)


def test_a_class_is_settled_by_keyboard(page, office, tmp_path):
    office.put("source/alpha", {"alpha.ipynb": as_file(with_essay())})
    names = ["ana", "ben", "cy", *(f"s{number}" for number in range(30))]
    sheet = canvas_sheet(*((f"{name} Sample", number, name) for number, name in enumerate(names, start=1)))
    handed_in = {"ana": b"%PDF", "ben": essay("No idea.", 1, "import only_at_home")}
    handed_in["cy"] = as_zip({"a.ipynb": essay("Because.", 900), "a final.ipynb": essay("Because.", 300)})
    files = {}
    for number, name in enumerate(names, start=1):
        path = f"sample{name}_{number}_9{number}_n.{'zip' if name == 'cy' else 'ipynb'}"
        files[path] = handed_in.get(name, essay("Because.", 0))
    office.grade(files, roster=sheet)
    with review(office, "alpha", tmp_path) as address:
        assert address.startswith("http://127.0.0.1:")
        page.goto(address)
        assert "token" not in page.url
        expect(page.locator(".reason")).to_contain_text("is a PDF")
        press(page, "s", "5", "0", "Enter")
        expect(page.locator(".reason")).to_contain_text("only_at_home")
        press(page, "a")
        expect(page.locator(".reason")).to_contain_text("Several notebooks")
        press(page, "u")
        expect(page.locator(".reason")).to_contain_text("only_at_home")
        press(page, "a")
        press(page, "n", "Enter")
        expect(page.locator("h1")).to_have_text("No flag is left")

        press(page, "2")
        page.get_by_label("Mark test_alpha").click()
        expect(page.get_by_text("30 students gave")).to_be_visible()
        page.keyboard.press("s")
        mark(page, "40%", "Half of $x^2$")
        expect(page.locator(".preview msup")).to_be_visible()
        press(page, "Control+Enter")
        expect(page.locator("#done")).to_contain_text("30 students")

        press(page, "2")
        with page.expect_navigation():
            page.get_by_label("Mark why").click()
        expect(page.locator("[name=score]")).to_be_focused()
        press(page, "h")
        expect(page.locator("body")).not_to_contain_text("Sample")
        expect(page.locator("[name=score]")).to_be_focused()
        mark(page, "500", "Say more.")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#error")).to_contain_text("from 0 to 100")
        page.fill("[name=score]", "50")
        press(page, "Enter")
        press(page, "Alt+1", "Enter")
        expect(page.locator("h1")).to_have_text("Every answer to why is marked")

        press(page, "6")
        page.set_input_files("[name=sheet]", office.file("sheet.csv", sheet))
        page.get_by_text("Fill it in").click()
        with page.expect_download() as download:
            page.get_by_text("upload.csv ↓").click()
        assert "cy Sample,3,cy,A,863.64" in download.value.path().read_text()
    assert office.totals() == {"ana": 50, "ben": 51, "cy": 950} | dict.fromkeys(names[3:], 450)
    assert "Say more." in office.page("ben", "alpha")


def test_the_second_of_two_people_keeps_what_they_typed(page, office, tmp_path):
    office.grade({"ana.ipynb": essay("", 1)})
    with review(office, "alpha", tmp_path) as address:
        page.goto(address.replace("?", "student?id=ana&"))
        office.by_hand("ana", 10)
        page.keyboard.type("s20\n")
        with page.expect_navigation():
            page.get_by_text("keep what I typed").click()
        expect(page.locator(".total")).to_have_text("10 / 1000")
        press(page, "s", "Enter")
        expect(page.locator(".total")).to_have_text("20 / 1000")


def test_without_the_login_nothing_is_read_or_changed(page, office, tmp_path):
    def answer(address, form=None, **headers):
        request = urllib.request.Request(address, form and json.dumps(form).encode(), headers)
        try:
            with urllib.request.urlopen(request) as response:
                return response.url, response.status
        except urllib.error.HTTPError as error:
            return error.url, error.code

    office.grade({"ana.ipynb": b"%PDF"})
    with review(office, "alpha", tmp_path) as address:
        base = address.partition("?")[0]
        page.goto(address)
        form = page.evaluate("Object.fromEntries(new FormData(document.querySelector('main form')))") | {"total": "9"}
        for path in ("", "student?id=ana", "grades.csv", "feedback?id=ana", "?token=wrong", "../term.csv"):
            assert "/login" in answer(base + path)[0]
        assert answer(base + "outright", form)[1] == 403
        cookies = "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())
        assert answer(base + "outright", form, Cookie=cookies)[1] == 403  # as a form on another site would be sent
        assert answer(base + "grades.csv", Cookie=cookies) == (base + "grades.csv", 200)
    assert office.totals() == {"ana": None}


def test_from_jupyterlab_the_desk_and_the_report_work_and_no_students_script_does(page, course, tmp_path):
    files = {
        "Ana Sample_5_assignsubmission_file/p.ipynb": right(),
        "Ben Sample_6_assignsubmission_file/p.ipynb": wrong(),
    }
    course.run("grade", "prelab", course.put("in", files | hostile()), status=1)
    with jupyter_lab(course.root, tmp_path) as url:
        page.goto(f"{url}/lab?token=test")
        with page.expect_popup() as opened:
            page.locator(".jp-LauncherCard", has_text="Marking desk").click()
        desk = opened.value
        desk.get_by_role("link", name="prelab").click()
        addresses = {f"{url}/housefit/prelab/{each}" for each in ("", "students", "plots?cell=prelab/test_scatter")}
        seen = set()
        while addresses - seen:
            seen.add(address := min(addresses - seen))
            desk.goto(address)
            addresses |= set(desk.evaluate(LINKS))
            assert desk.evaluate("window.attacked") is None
            assert desk.locator("[onerror], [onload], iframe, svg, [href^=javascript]").count() == 0
        assert len(seen) > 10

        page.evaluate(
            "jupyterapp.commands.execute('docmanager:open', {path: 'reports/prelab/index.html'}).then(() => 0)"
        )
        report = page.frame_locator(".jp-HTMLViewer iframe")
        expect(report.locator("details[open] img").first).not_to_have_js_property("naturalWidth", 0)
        expect(report.locator("#students tbody tr:visible")).to_have_count(4)
        expect(report.locator("#no-script")).to_be_visible()
        page.get_by_text("Trust HTML", exact=True).click()
        report.locator("#search").fill("half-missing")
        expect(report.locator("#students tbody tr:visible")).to_have_count(1)
        expect(report.locator("[href]:not(base)")).to_have_count(0)


def test_the_table_of_everyone_fits_a_laptop(page, course):
    notebook = (course.root / "source/homework/homework.ipynb").read_text()
    course.run("grade", "homework", course.put("in", {"ana.ipynb": notebook.replace("return ", "return not ")}))
    page.goto((course.root / "reports/homework/index.html").as_uri())
    assert page.locator("#students .lost").count() > 5
    assert page.locator("#students").bounding_box()["width"] < 1200
