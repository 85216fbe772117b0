"""The numbers of `overfitting` show what its text claims. They are worked out again here without scikit-learn."""

import json
import runpy
import tomllib
from contextlib import chdir
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from support import ROOT, answer_set, handout, lost, said

from housefit.samples import answers_in, filled_in

NAME = "overfitting"
SOURCE = ROOT / "source" / NAME
FEATURES = ["GrLivArea", "GarageArea", "YearBuilt"]
ALPHAS = [0.03, 0.3, 3, 30, 300, 3000]
HOUSES, SALES = pd.read_csv(SOURCE / "houseds.csv"), pd.read_csv(SOURCE / "ames_clean.csv")
SAMPLES = tomllib.loads((ROOT / "solutions" / f"{NAME}.samples.toml").read_text(encoding="utf-8"))


def split(rows):
    shuffled = rows.iloc[np.random.RandomState(3).permutation(len(rows))]
    return shuffled.iloc[500:], shuffled.iloc[:500]


REST, TEST = split(SALES)
TRAIN, VALIDATION = split(REST)
SMALL = TRAIN.head(100)


def design(fitted_on, rows, degree, features):
    """The standardized powers and products of the standardized features."""
    known = fitted_on[features].to_numpy(float)

    def powers(table):
        z = (table[features].to_numpy(float) - known.mean(0)) / known.std(0)
        places = range(len(features))
        terms = [term for size in range(1, degree + 1) for term in combinations_with_replacement(places, size)]
        return np.column_stack([z[:, term].prod(1) for term in terms])

    return (powers(rows) - powers(fitted_on).mean(0)) / powers(fitted_on).std(0)


def error(fitted_on, measured_on, degree, alpha=0, features=FEATURES):
    X, y = design(fitted_on, fitted_on, degree, features), fitted_on["SalePrice"].to_numpy()
    stacked = np.vstack([X, np.sqrt(alpha) * np.eye(X.shape[1])])
    assert np.linalg.cond(stacked) < 1e4, "another solver could give another fit"
    weights = np.linalg.lstsq(stacked, np.append(y - y.mean(), np.zeros(X.shape[1])), rcond=None)[0]
    misses = design(fitted_on, measured_on, degree, features) @ weights + y.mean() - measured_on["SalePrice"]
    return np.sqrt(np.mean(misses**2))


def cross_validated(alpha):
    folds = [SMALL.iloc[start : start + 20] for start in range(0, 100, 20)]
    return np.mean([error(SMALL.drop(fold.index), fold, 4, alpha) for fold in folds])


@pytest.fixture(scope="module")
def reference():
    with chdir(SOURCE):
        return runpy.run_path(str(ROOT / "solutions" / f"{NAME}.py"))


def test_the_clean_file_is_what_the_first_task_makes(reference):
    pd.testing.assert_frame_equal(reference["clean"](HOUSES, 4000).reset_index(drop=True), SALES)
    assert (len(HOUSES), len(SALES), len(TRAIN)) == (2930, 2412, 1412)
    assert HOUSES[SALES.columns].notna().all(axis=None)


def test_three_of_the_five_largest_houses_were_cheap_and_unusual():
    largest = HOUSES.query("GrLivArea > 4000")
    cheap = largest.query("SalePrice < 200_000")
    assert (len(largest), len(cheap)) == (5, 3)
    assert "Normal" not in set(cheap["SaleCondition"])


def test_most_prices_are_moderate_and_a_few_are_high():
    assert TRAIN["SalePrice"].between(100_000, 250_000).mean() > 0.75
    assert 0 < (TRAIN["SalePrice"] > 400_000).mean() < 0.02


def test_standardizing_changes_which_weight_is_largest():
    weights = np.linalg.lstsq(design(SALES, SALES, 1, FEATURES), SALES["SalePrice"], rcond=None)[0]
    assert FEATURES[weights.argmax()] == "GrLivArea"
    assert (weights / SALES[FEATURES].std(ddof=0)).idxmax() == "YearBuilt"


def test_a_curve_through_twelve_houses_overfits_until_it_has_a_penalty():
    shuffled = SALES.sample(frac=1, random_state=16)
    few, others = shuffled.iloc[:12], shuffled.iloc[12:]
    new = others[others["GrLivArea"].between(few["GrLivArea"].min(), few["GrLivArea"].max())].head(150)
    fits = [(1, 0), (9, 0), (9, 1), (9, 100_000)]
    line, free, moderate, flat = (error(few, few, *fit, ["GrLivArea"]) for fit in fits)
    assert 3 * free < min(line, moderate) and flat > 0.99 * few["SalePrice"].std(ddof=0)
    line, free, moderate, flat = (error(few, new, *fit, ["GrLivArea"]) for fit in fits)
    assert free > 2 * max(line, moderate) and flat > 1.2 * moderate


def test_training_error_falls_with_the_degree_and_validation_error_is_lowest_at_two():
    training, validation = ([error(SMALL, rows, degree) for degree in range(1, 6)] for rows in (SMALL, VALIDATION))
    assert training == sorted(training, reverse=True)
    assert sorted(validation)[1] > 1.05 * validation[1]
    assert (round(training[-1], -3), round(validation[-1], -3)) == (15_000, 594_000)


def test_one_penalty_wins_clearly_and_only_just_beats_the_line():
    errors = sorted((cross_validated(alpha), alpha) for alpha in ALPHAS)
    assert errors[0][1] == 30 and errors[1][0] > 1.1 * errors[0][0]
    final = error(SMALL, TEST, 4, 30)
    assert round(final, -3) == 35_000
    assert final < 0.25 * error(SMALL, TEST, 4)
    assert 0.95 < final / error(SMALL, TEST, 1) < 0.99


def test_the_reference_has_the_same_numbers(reference):
    line = error(TRAIN, VALIDATION, 1, features=["GrLivArea", "YearBuilt"])
    assert reference["validation_rmse"]() == pytest.approx(line)
    assert reference["cv_errors"]() == pytest.approx({alpha: cross_validated(alpha) for alpha in ALPHAS})
    assert reference["final_rmse"]() == pytest.approx(error(SMALL, TEST, 4, 30))


def test_more_houses_help_only_the_flexible_model(reference):
    curves, seen, unseen = reference["explorations"]()["learning_curves"], {}, {}
    for name, degree in (("A", 4), ("B", 1)):
        for size, *shown in curves[name]:
            rows = TRAIN.head(size)
            seen[name, size], unseen[name, size] = error(rows, rows, degree), error(rows, VALIDATION, degree)
            assert shown == pytest.approx([seen[name, size], unseen[name, size]], abs=1)
        assert abs(unseen[name, 1400] - seen[name, 1400]) < (unseen[name, 200] - seen[name, 200]) / 5
    assert unseen["A", 400] > 3 * seen["A", 400] and unseen["B", 400] < 1.2 * seen["B", 400]
    assert unseen["A", 1400] < 0.5 * unseen["A", 400] and unseen["B", 1400] > 0.95 * unseen["B", 400]
    assert unseen["A", 200] > unseen["B", 200] and unseen["A", 1400] < 0.95 * unseen["B", 1400]


def answered(**changes):
    return filled_in(handout(NAME), answers_in(json.loads((SOURCE / f"{NAME}.ipynb").read_bytes())) | changes)


def test_the_blank_handout_earns_nothing(assess):
    assert not any(mark.share for mark in assess(handout(NAME), NAME).marks)


@pytest.mark.parametrize(
    ("sample", "mistakes"),
    [
        ("pandas-style", {}),
        ("trusts-the-training-error", {"validation_rmse": "training-error", "degree_choice": "chose-d"}),
        ("forgot-ddof", {"standardize": "sample-deviation"}),
        ("negative-scores", {"cv_errors": "negative-scores"}),
        ("wrong-rows", {"clean": "dropped-early", "price_histogram": "all-the-sales"}),
    ],
)
def test_each_sample_loses_only_for_its_own_mistakes(assess, sample, mistakes):
    marked = assess(answered(**SAMPLES[sample]), NAME)
    assert {task: said(marked, task).mistake for task in lost(marked) - {"trust"}} == mistakes


# Labelled as wrong, but the lesson says that units, the words on an axis and whole dollars cost nothing.
FORGIVEN = {"hist-thousands", "val-rounded", "cv-rounded", "plot-no-axis-labels"}
FORGIVEN |= {"hist-no-ylabel", "hist-labels-after-show", "hist-labels-swapped"}


@pytest.mark.slow
@pytest.mark.parametrize("answer", answer_set(NAME)["answer"], ids=lambda answer: answer["name"])
def test_blind_answers_get_their_labelled_marks(assess, answer):
    assessment = assess(filled_in(handout(NAME), answer_set(NAME)["base"] | answer["cells"]), NAME)
    loses = set() if answer["name"] in FORGIVEN else set(answer["loses"])
    assert lost(assessment) - {"trust", *answer["unsure"]} == loses - set(answer["unsure"])
