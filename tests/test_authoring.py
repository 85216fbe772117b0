"""Assignments written with the authoring API: what they accept, and what a release refuses."""

import io
import zipfile

import pytest
from author import API, IMPORTS, Authored
from support import lost, needs_review, said

from housefit.errors import HousefitError
from housefit.handout.bundle import gradescope_bundle

HOMES = b"town,area,price\nAsh,50,120\nAsh,80,190\nElm,65,210\nElm,120,380\nOak,95,260\n"
GIVEN = f"{IMPORTS}homes = pd.read_csv('homes.csv')\n"
MODULE = f"""{GIVEN}{API}
from collections import Counter
from sklearn.linear_model import LinearRegression

def clean(word):
    return word.strip().lower()

@function
def counts(words):
    return dict(Counter(map(clean, words)))

@function
def kinds(words):
    return set(counts(words))

@counts.cases
@kinds.cases
def _(rng):
    for size in (3, 8):
        yield {{"words": rng.choice(["a", " A", "b", "c "], size).tolist()}}

@function
def is_dear(prices):
    return np.mean(list(prices.values())) > 5

@is_dear.cases
def _(rng):
    for least in (0, 6):
        yield {{"prices": {{"tea": least + rng.random(), "milk": least + rng.random()}}}}

@function
def totals(table):
    return pd.DataFrame({{"low": table.min(), "high": table.max()}})

@totals.cases
def _(rng):
    yield {{"table": pd.DataFrame(rng.random((4, 2)), columns=["a", "b"])}}

@value
def model():
    return LinearRegression().fit(homes[["area"]], homes["price"])

@value
def cheap():
    return homes.query("price < 200")

@cheap.mistake("Those are the dear homes.", credit=0.25)
def dear():
    return homes.query("price >= 200")

@value
def cheap_area():
    return cheap()["area"].sum()

@plot
def prices():
    plt.hist(homes["price"], bins=4)

best = choice("b")
"""
ANSWERS = {
    "counts": "def counts(words):\n    words = [w.strip().lower() for w in words]\n"
    "    return {w: words.count(w) for w in words}",
    "kinds": "def kinds(words):\n    return set(counts(words))",
    "is_dear": "def is_dear(prices):\n    return sum(prices.values()) / len(prices) > 5",
    "totals": "def totals(table):\n    return table.agg(['min', 'max']).T.set_axis(['low', 'high'], axis=1)",
    "model": "from sklearn.linear_model import LinearRegression\n"
    "model = LinearRegression().fit(homes[['area']].to_numpy(), homes['price'])",
    "cheap": "cheap = homes[homes['price'] < 200]",
    "cheap_area": "cheap_area = int(cheap['area'].sum())",
    "prices": "plt.hist(homes['price'], histtype='stepfilled')",
    "best": "best = 'B'",
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory, plain_runner):
    asserts = {"counts": "assert counts([]) == {}"}
    return Authored(tmp_path_factory.mktemp("lab"), plain_runner, MODULE, ANSWERS, GIVEN, {"homes.csv": HOMES}, asserts)


@pytest.fixture(scope="module")
def released(lab):
    return lab.release()


def test_right_answers_in_other_styles(lab):
    assessment = lab.assess()
    assert (lost(assessment), needs_review(assessment)) == (set(), [])


@pytest.mark.parametrize(
    ("task", "answer", "words"),
    [
        ("counts", "def counts(words): return {}", "lacks the key"),
        ("kinds", "def kinds(words): return set()", "set()"),
        ("is_dear", "def is_dear(prices): return np.False_", "`False` where `True` is right"),
        ("model", "from sklearn.linear_model import LinearRegression\nmodel = LinearRegression()", "not fitted"),
        ("model", ANSWERS["model"].replace("Regression()", "Regression(fit_intercept=False)"), "predicts other values"),
        ("totals", ANSWERS["totals"].replace("'low', 'high'", "'high', 'low'"), "column 'low', row 'a'"),
        ("counts", ANSWERS["counts"].replace("in words}", "in words} or None"), "further tests"),
        ("cheap", "cheap = homes.head(1)", "has 1 rows where 2"),
        ("prices", "plt.hist(homes['area'])", "does not show the data"),
        ("best", "best = 'c'", "not the right choice"),
    ],
)
def test_a_wrong_answer_loses_only_its_own_task(lab, task, answer, words):
    assessment = lab.assess(**{task: answer})
    assert lost(assessment) == {task}
    assert words in said(assessment, task).message


def test_a_mistake_earns_its_credit(lab):
    mark = said(lab.assess(cheap="cheap = homes[homes.price >= 200]"), "cheap")
    assert (mark.share, mark.mistake, mark.message) == (0.25, "dear", "Those are the dear homes.")


def test_a_figure_that_we_cannot_read_goes_to_a_person(lab, caplog):
    assessment = lab.assess(prices=f"{ANSWERS['prices']}\nplt.gca().get_xlabel = None")
    assert "The grader failed on a figure" in needs_review(assessment)[0]
    assert "A figure could not be read" in caplog.text


def test_its_libraries_reach_the_handout_and_the_bundle(lab, released):
    answers, files = released.answers, released.files
    bundle = zipfile.ZipFile(io.BytesIO(gradescope_bundle(lab.assignment, answers, "visible")))
    assert all(b"scikit-learn" in text for text in (files["requirements.txt"], bundle.read("requirements.txt")))


def test_the_handout_holds_no_value(released):
    key = released.files["selfcheck/key.json"].decode()
    assert '"town"' in key
    assert not any(secret in key for secret in ('"Ash"', ":130", '"b"}', "dear homes"))


MEAN = """
@function
def mean(values):
    return sum(values) / len(values)

@mean.cases
def _(rng):
    yield {"values": rng.random(3).tolist()}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "line", "words"),
    [
        (MEAN + "@maen.mistake('No.')\ndef wrong(values): return 0", 10, "name 'maen' is not defined"),
        (MEAN + "def broken(:", 10, "SyntaxError"),
        (MEAN + "import absent", 10, "No module named 'absent'"),
        (MEAN + "@mean.mistake('No.')\ndef same(values): return mean(values)", 10, "never caught"),
        (MEAN + "@value\ndef median(): return 1", 10, "no test cell for median"),
        (MEAN.replace("sum(values) / len(values)", "iter(values)"), 3, "cannot be compared"),
        (MEAN.replace("return sum", "sum"), 3, "Add `return`"),
        (MEAN.replace('{"values"', '{"numbers"'), 3, "takes values, but a case gives numbers"),
        (MEAN.partition("@mean.cases")[0], 3, "has no cases"),
        (MEAN.replace("@function", "@function(tolerence=1)"), 3, "no option 'tolerence'"),
        (MEAN.replace("sum(values) /", "__import__('random').random() /"), 3, "another result each time"),
    ],
    ids=lambda each: each if isinstance(each, str) and "\n" not in each else "",
)
def test_an_authors_slip_is_named_with_its_line(tmp_path, plain_runner, module, line, words):
    lab = Authored(tmp_path, plain_runner, API + module, {"mean": "mean = lambda xs: sum(xs) / len(xs)"}, given="")
    with pytest.raises(HousefitError, match=f"solutions/lab.py, line {line}: .*{words}"):
        lab.release()


def test_a_slip_in_a_public_rule_is_named_with_its_line(tmp_path, plain_runner):
    module = API + MEAN.replace("@function", "@function(rule='rules.judge')")
    lab = Authored(
        tmp_path, plain_runner, module, {"mean": ""}, given="", files={"selfcheck/rules.py": b"\ndef judge(:"}
    )
    with pytest.raises(HousefitError, match=r"source/lab/selfcheck/rules.py, line 2: SyntaxError"):
        lab.release()


def test_a_handout_that_earns_a_mark_untouched_is_refused(tmp_path, plain_runner):
    given = "def mean(xs): return sum(xs) / len(xs)"
    with pytest.raises(HousefitError, match="untouched handout earns test_mean"):
        Authored(tmp_path, plain_runner, API + MEAN, {"mean": "pass"}, given).release()


def test_cases_that_miss_a_small_change_get_a_warning(tmp_path, plain_runner):
    module = API + MEAN.replace("return sum", "return 0 if len(values) < 2 else sum")
    released = Authored(tmp_path, plain_runner, module, {"mean": "mean = lambda xs: sum(xs) / 3"}, "").release()
    assert "line 5: mean passes all its cases with" in released.answers.warnings[0]


@pytest.mark.slow
def test_debug_shows_the_traceback_and_version_the_version(course):
    course.run("new", "quiz")
    assert "exists already" in course.run("new", "quiz", status=2)
    course.put("solutions", {"quiz.py": "1 / 0"})
    assert "solutions/quiz.py, line 1" in course.run("release", "quiz", status=2)
    assert "Traceback" in course.run("release", "quiz", "--debug", status=2, shows_tracebacks=True)
    assert course.run("--version").startswith("housefit 0.")
