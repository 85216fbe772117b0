"""The general plot judge: the same data in any library is right, and the usual faults are named."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns

from housefit.checking.compare.plots import fault_in
from housefit.checking.key import Options
from housefit.judge.keys.drawings import drawn_by

rng = np.random.default_rng(0)
df = pd.DataFrame(rng.normal(100, 20, (60, 3)), columns=["area", "price", "age"])
df["town"], df["day"] = rng.choice(["Ash", "Elm", "Oak"], 60), pd.date_range("2020-01-01", periods=60)
means, corr = df.groupby("town")["price"].mean(), df.corr(numeric_only=True)
NAMES = {"plt": plt, "np": np, "sns": sns, "df": df, "means": means, "corr": corr}

# For each reference, answers with the mistake that they show. None is right, and "" is wrong with no name.
ANSWERS = {
    "plt.scatter(df.area, df.price)": {
        "df.plot.scatter('area', 'price')": None,
        "sns.scatterplot(df, x='area', y='price', hue='town')": None,
        "sns.regplot(df, x='area', y='price', ci=None)": None,
        "sns.relplot(df, x='area', y='price', col='town')": None,
        "plt.plot(df.area, df.price / 1000, 'o'); plt.yscale('log')": None,
        "plt.scatter(df.price, df.area)": "axes-swapped",
        "plt.scatter(df.area[:40], df.price[:40])": "data-missing",
        "plt.scatter(sorted(df.area), sorted(df.price))": "pairs-broken",
        "plt.scatter(df.age, df.price)": "wrong-column",
        "plt.plot(df.area, df.price)": "line-not-scatter",
    },
    "plt.plot(df.day, df.price)": {
        "df.plot(x='day', y='price')": None,
        "sns.lineplot(df, x='day', y='price', marker='o')": None,
        "plt.plot(df.day, df.age)": "wrong-column",
        "plt.scatter(df.day, df.price)": "wrong-kind",
    },
    "plt.bar(means.index, means)": {
        "means.sort_values().plot.barh()": None,
        "sns.barplot(df, x='town', y='price', errorbar=None)": None,
        "plt.bar(range(3), means); plt.xticks(range(3), means.index)": None,
        "plt.bar(means.index, means[::-1])": "pairs-broken",
        "df.groupby('town').price.sum().plot.bar()": "wrong-values",
        "means[:2].plot.bar()": "data-missing",
        "plt.plot(means)": "wrong-kind",
    },
    "plt.hist(df.price, bins=12)": {
        "df.price.hist()": None,
        "plt.hist(df.price, histtype='stepfilled')": None,
        "plt.hist(df.price, 7, density=True, histtype='step')": None,
        "sns.histplot(df, y='price', stat='percent')": None,
        "plt.hist(df.price[:30])": "data-missing",
        "plt.hist(df.area)": "",
    },
    "plt.semilogy(df.area, df.price, 'o')": {
        "df.plot.scatter('area', 'price', logy=True)": None,
        "plt.loglog(df.area, df.price, '.')": None,
        "plt.scatter(df.area, df.price)": "other-scale",
        "plt.semilogx(df.area, df.price, 'o')": "other-scale",
    },
    "plt.bar(means.index, means, log=True)": {"means.plot.barh(logx=True)": None, "means.plot.bar()": "other-scale"},
    "plt.bar(means.index, means, yerr=df.groupby('town').price.std())": {
        "means.plot.barh(xerr=df.groupby('town').price.std(), capsize=4)": None,
        "(means / 1000).plot.bar(yerr=df.groupby('town').price.std() / 1000)": None,
        "sns.barplot(df, x='town', y='price', errorbar='sd', capsize=0.2)": None,
        "sns.barplot(df, x='town', y='price', errorbar='se')": "error-bars",
        "means.plot.bar()": "error-bars",
    },
    "sns.barplot(df, x='town', y='price')": {"means.plot.bar()": None},  # seaborn's own interval is decoration
    "sns.heatmap(corr)": {
        "plt.imshow(corr); plt.colorbar()": None,
        "plt.pcolormesh(corr)": None,
        "sns.heatmap(corr.iloc[::-1], annot=True)": None,
        "sns.heatmap(corr.abs())": "wrong-values",
    },
    "sns.boxplot(df, x='town', y='price')": {
        "df.boxplot('price', by='town')": None,
        "plt.boxplot([rows.price for _, rows in df.groupby('town')], tick_labels=means.index)": None,
        "sns.boxplot(df, y='town', x='price')": None,
        "sns.boxplot(df, x='town', y='area')": "wrong-values",
    },
}


def drawn(source):
    return drawn_by(lambda: exec(source, dict(NAMES)))


@pytest.mark.parametrize(
    ("reference", "answer"), [(reference, answer) for reference, answers in ANSWERS.items() for answer in answers]
)
def test_a_plot_is_judged_by_its_data(reference, answer):
    fault = fault_in(drawn(reference), drawn(answer), Options())
    assert (fault and fault.mistake) == ANSWERS[reference][answer]
