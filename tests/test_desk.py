"""Settling a class at the desk: flags, groups of answers, several people at once, and what follows each change."""

import base64
import threading

import pytest
from bs4 import BeautifulSoup
from marker import COMMENT, ESSAYS, SCORE, WRONG, Marker, essay, in_nbgrader, with_essay
from office import canvas_sheet, table, work
from support import tree

from housefit import deadlines
from housefit.course import Course
from housefit.desk import publisher
from housefit.errors import HousefitError
from housefit.files import as_zip
from housefit.samples import as_file

SHEET = canvas_sheet(("Ana Sample", 1, "ana"), ("Ben Sample", 2, "ben"), ("Cy Sample", 3, "cy"))


@pytest.fixture
def sam(office, monkeypatch):
    monkeypatch.setattr(publisher, "QUIET_SECONDS", 0)
    marker = Marker.at(office)
    yield marker
    marker.site.desk.publisher.wait()
    assert marker.site.desk.publisher.failures == {}


def two_notebooks(student, used, other):
    return {f"{student}/alpha final.ipynb": work(used), f"{student}/alpha.ipynb": work(other)}


def report(office):
    return BeautifulSoup((office.root / "reports/alpha/index.html").read_text(), "html.parser")


def test_a_flag_is_agreed_on_one_screen_and_stays_so_until_the_work_changes(office, sam):
    office.grade(two_notebooks("ana", 300, 900) | {"ben.ipynb": essay("", 0, "import only_at_home")})
    assert list(office.flagged()) == ["ana", "ben"]
    for words in ("only_at_home", "alpha = 0", "The reference alpha = 0 alpha = 1000"):
        assert words in sam.open().reads()
    assert in_nbgrader(office, "ben") == (0, True)
    sam.agree()
    assert in_nbgrader(office, "ben") == (0, False)
    assert "Several notebooks" in sam.open().reads()
    assert "No flag is left" in sam.agree().open().reads()
    assert office.flagged() == {}
    office.put("source/alpha", {"data.txt": "A new file, so that everyone is run again"})
    office.grade()
    assert office.outcome.ran == 2
    assert office.flagged() == {}
    office.grade(two_notebooks("ana", 301, 900))
    assert list(office.flagged()) == ["ana"]
    sam.undo(which=1)
    assert (list(office.flagged()), in_nbgrader(office, "ben")) == (["ana", "ben"], (0, True))


def test_everyone_with_the_same_flag_is_agreed_at_once(office, sam):
    office.grade(two_notebooks("ana", 1, 2) | two_notebooks("ben", 3, 4) | {"cy.ipynb": b"%PDF"})
    button = sam.open("student?id=ana").page.select_one("[data-key=A]")
    assert "all 2" in button.text
    sam.send("agree-with-all", {"flags": button["value"]})
    assert sam.open().reads("aside b") == "cy"


@pytest.mark.slow
def test_another_notebook_or_attempt_is_chosen_with_its_own_time(office, sam):
    office.grade({"ana/alpha.ipynb": work(800), "ana/timestamp.txt": b"2027-02-01 10:00"})
    office.run("due", "alpha", "2027-02-01 23:59", "--per-day", "10%")
    assert office.grade(two_notebooks("ana", 300, 900) | {"ana/timestamp.txt": b"2027-02-02 10:00"}) == {"ana": 200}
    sam.open().send("pick", which=1)
    assert (office.totals(), office.flagged()) == ({"ana": 800}, {})
    assert "late" in office.page("ana", "alpha")
    sam.open("student?id=ana").send("pick", which=-1)
    assert office.grade() == {"ana": 800}
    assert "late" not in office.grades()["ana"]["notes"].lower()
    sam.undo().undo()
    assert (office.totals(), list(office.flagged())) == ({"ana": 200}, ["ana"])
    sam.open().send("pick", which=-1)
    assert office.grade({"ana/alpha.ipynb": work(5), "ana/timestamp.txt": b"2027-02-02 11:00"}) == {"ana": 0}


def test_someone_without_a_notebook_gets_a_mark_until_one_comes(office, sam):
    office.grade({"sampleana_1_11_n.pdf": b"%PDF", "sampleben_2_12_n.ipynb": work(5)}, roster=SHEET)
    sam.open().send("outright", {"total": "60%", "comment": "From the *PDF*"})
    sam.open("student?id=cy").send("outright", {"total": "250"})
    assert office.grade() == {"ana": 600, "ben": 5, "cy": 250}
    assert in_nbgrader(office, "cy") == (250, False)
    assert "From the <em>PDF</em>" in office.page("ana", "alpha")
    assert [row["Alpha (7)"] for row in office.export(SHEET)[0][-3:]] == ["600.00", "5.00", "250.00"]
    sam.undo()
    assert office.grades()["cy"]["status"] == "missing"
    with office.gradebook() as book:
        assert {each.student.id for each in book.assignment_submissions("alpha")} == {"ana", "ben"}
    assert office.grade({"sampleana_1_13_n.ipynb": work(400)})["ana"] == 400
    assert "replaces a mark" in office.flagged()["ana"]


def test_lateness_is_stated_in_days_or_as_a_time(office, sam):
    office.grade({"sampleana_LATE_1_11_n.ipynb": work(900)}, roster=SHEET)
    with Course(office.root).locked():
        deadlines.change(office.assignment(), "2027-02-01 23:59", {"per_day": 0.1})
    assert list(office.flagged()) == ["ana"]
    for typed, total in (("2", 700), ("2027-02-02 08:00", 800), ("0", 900)):
        sam.open("student?id=ana").send("lateness", {"late": typed})
        assert (office.totals()["ana"], office.flagged()) == (total, {})
        with office.gradebook() as book:
            assert book.find_submission("alpha", "ana").late_submission_penalty == 900 - total
    for typed in ("-1", "soon", "nan"):
        sam.open("student?id=ana").send("lateness", {"late": typed}, status=400)
    office.grade({"sampleana_LATE_1_12_n.ipynb": work(901)})
    assert list(office.flagged()) == ["ana"]


def test_one_form_covers_a_group_and_those_who_join_it(office, sam):
    office.grade({"ana.ipynb": work(0), "ben.ipynb": work(0), "cy.ipynb": work(0), "dee.ipynb": work(7)})
    (loss, rest) = report(office).select("#losses tr")[1:]
    assert ("ana, ben, cy" in loss.text, "dee" in rest.text) == (True, True)
    sam.open(WRONG).send("group", {"score": "400", "comment": r"Use $\frac{a}{b}$, **not** <b>"})
    assert office.grade({"eve.ipynb": work(0)}) == {"ana": 400, "ben": 400, "cy": 400, "dee": 7, "eve": 400}
    with office.gradebook() as book:
        assert book.find_submission("alpha", "eve").score == 400
        assert "**not**" in book.find_comment("alpha", "alpha", "alpha", "eve").comment
    for page in (BeautifulSoup(office.page("eve", "alpha"), "html.parser"), report(office)):
        assert page.select(".comment mfrac") and page.select(".comment strong")
        assert "not <b>" in page.select_one(".comment").text

    largest = sam.open(WRONG).page.select_one("aside a")["href"]
    taken = sam.open(largest).reads(".members [aria-current]")
    sam.send("place")
    assert [id for id, total in office.totals().items() if total == 0] == [taken]
    assert "mfrac" not in office.page(taken, "alpha")
    sam.undo().open("student?id=ana").send("scores", {SCORE: "450"})
    assert office.grade({"ben.ipynb": work(1)}) == {"ana": 450, "ben": 1, "cy": 400, "dee": 7, "eve": 400}
    sam.undo(which=1)
    assert office.totals() == {"ana": 450, "ben": 1, "cy": 0, "dee": 7, "eve": 0}


def test_the_same_code_is_another_answer_if_what_it_uses_differs(office, sam):
    above = {"ana": "n = 0", "ben": "n = 0", "cy": "n = 1 - 1", "dee": "n = 0"}
    office.grade({f"{id}.ipynb": essay("", "n", line) for id, line in above.items()})
    assert sorted(sam.open(WRONG).reads(".members a").split()) == ["ana", "ben", "dee"]


def test_essays_have_their_own_queue_and_an_unfinished_total_is_not_exported(office, sam):
    office.put("source/alpha", {"alpha.ipynb": as_file(with_essay())})
    texts = {"ana_1": "It is  so.", "ben_2": "It is so.\n", "cy_3": "It is *so*. ![](attachment:a.png)"}
    office.grade({f"sample{who}_9_n.ipynb": essay(words) for who, words in texts.items()}, roster=SHEET)
    assert "No flag is left" in sam.open().reads()
    assert report(office).h2.text == "Needs a person (0)"
    blind = Marker(sam.site, "Tess", hides_names=True).open(ESSAYS)
    assert "2 students gave this answer" in blind.reads()
    assert "Sample" not in str(blind.page) and "=ana" not in str(blind.page)
    assert "marked alone" in sam.open(ESSAYS).reads()  # Tess has the first
    blind.send("group", {"score": "80", "comment": "Say why."})
    assert (in_nbgrader(office, "ben"), in_nbgrader(office, "cy")) == ((1080, False), (1000, True))

    rows, feedback = office.export(SHEET)
    assert ([row["ID"] for row in rows if row["ID"]], len(feedback)) == (["1", "2"], 2)
    assert [names for why, names in office.exported.lists.items() if "written" in why] == [["Cy Sample"]]
    term = office.root / "reports/term.csv"
    assert term.read_text().splitlines()[::3] == ["student,alpha,beta,total", "cy,,,"]
    assert sam.open(ESSAYS).page.select_one("[data-phrase='Say why.']")["data-score"] == "80"
    sam.send("scores", {"manual_score:alpha/why": "0"})
    assert term.read_text().splitlines()[3] == "cy,1000.0,,1000.0"
    sam.open("returns").send("export", {"sheet": base64.b64encode(SHEET.encode()).decode()})
    assert "upload-feedback.zip" in sam.answer["html"] and ": 3." in sam.answer["html"]
    sam.undo(which=1)
    assert in_nbgrader(office, "ben") == (1000, True)


def test_a_cell_with_a_marked_group_is_not_dropped(office, sam):
    office.put("source/alpha", {"alpha.ipynb": as_file(with_essay())})
    office.grade({"ana.ipynb": essay("So.")})
    sam.open(ESSAYS).send("group", {"score": "80"})
    office.set_points(1000)  # which writes the notebook without its essay
    with pytest.raises(HousefitError, match="given by hand"):
        office.grade()


def test_nobody_overwrites_anybody(office, sam):
    office.grade({"ana.ipynb": work(0), "ben.ipynb": work(0)})
    tess = Marker(Marker.at(office).site, "Tess")  # with a server of her own, as on a hub
    for each in (sam, tess):
        each.open("student?id=ana").site.desk.publisher.wait()
    sam.send("scores", {SCORE: "10"})
    assert "Sam: test_alpha scored 10" in tess.send("scores", {SCORE: "20", COMMENT: "Lost"}, 409).answer["error"]
    tess.send("scores", {COMMENT: "Hers"})
    assert (office.totals()["ana"], office.grades()["ana"]["notes"]) == (10, "Comment on alpha: Hers")

    for each in (sam, tess):
        each.open(WRONG)
    tess.send("group", {"score": "1"})
    sam.send("group", {"score": "2"}, 409).open("student?id=ana")
    office.by_hand("ana", 30)
    assert "Formgrader" in sam.send("scores", {SCORE: "40"}, 409).answer["error"]
    assert "alpha score 30" in sam.open("changes").reads()
    sam.undo(which=3, status=409).undo().open("student?id=ben")
    office.grade({"ben.ipynb": work(3)})
    assert "Other work" in sam.send("scores", {SCORE: "50"}, 409).answer["error"]
    for typed in ("1001", "-1", "inf", "ten"):
        sam.open("student?id=ben").send("scores", {SCORE: typed}, 400)
    assert office.totals() == {"ana": 10, "ben": 3}


def test_a_team_is_settled_together(office, sam):
    office.grade(two_notebooks("ana", 1, 2), groups=table(["id", "Group"], ["ana", "Red"], ["ben", "Red"]))
    sam.open().send("scores", {SCORE: "10", "agree": "yes"})
    assert (office.totals(), office.flagged()) == ({"ana": 10, "ben": 10}, {})
    sam.open("student?id=ben").send("scores", {SCORE: "20", "only_this_member": "on"})
    assert office.totals() == {"ana": 10, "ben": 20}


def test_a_change_waits_for_a_command_and_pages_still_open(office, sam):
    office.grade({"ana.ipynb": work(1)})
    sam.open("student?id=ana").site.desk.publisher.wait()
    with Course(office.root).locked():
        saving = threading.Thread(target=sam.send, args=("scores", {SCORE: "10"}))
        saving.start()
        office.by_hand("ana", comment="Meanwhile")
        assert "will wait" in Marker(sam.site).open("students").reads(".banner")
        Marker.at(office).open(status=503)
        assert saving.is_alive()
    saving.join()
    assert (office.totals(), "Meanwhile" in office.page("ana", "alpha")) == ({"ana": 10}, True)


def test_no_link_is_a_dead_end(office, sam):
    sam.open("/").open(status=404)
    assert not (office.root / "gradebook.db").exists()
    files = {"é &#?.ipynb": work(0), "ben.ipynb": work(0), "cy.zip": as_zip({"a.pdf": b"%PDF"})}
    office.grade(files | two_notebooks("dee", 1, 2), roster="id\nben\neve\n")
    sam.open(WRONG).send("group", {"score": "1"})
    before, seen, waiting = tree(office.root / "reports"), set(), {"/"}
    while waiting:
        address = waiting.pop()
        seen.add(address)
        response = sam.get(address)
        assert response.status == 200, address
        if not response.file_name:
            links = BeautifulSoup(response.body, "html.parser").select("a[href^='/']")
            waiting |= {link["href"] for link in links} - seen
    assert len(seen) > 25
    assert tree(office.root / "reports") == before
    for address in ("nowhere", "student?id=nobody", "file?id=cy&folder=..&path=../gradebook.db", "/../"):
        assert sam.open(address, status=404).page.select("main a")
