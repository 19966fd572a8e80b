"""The classifier beside a 20-leaf decision tree and wittgenstein's RIPPER: five-fold accuracy, and the time to fit."""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from harness import geometric_mean, row, table, times
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from xrm.sklearn import RuleClassifier

TUNED_ON = [
    "titanic",
    "australian",
    "banana",
    "bupa",
    "chess",
    "contraceptive",
    "hayes-roth",
    "heart",
    "iris",
    "led7digit",
    "phoneme",
    "segment",
    "tae",
    "tic-tac-toe",
    "vehicle",
    "wine",
]
"""The tables on which the search's constants were chosen. No constant was changed once another table had been tried."""

RACED = ["mushrooms", "titanic", "breast", "crx", "german", "housevotes", "pima", "wdbc"]
"""Tables of two classes, which is all that wittgenstein takes. More would take too long."""

SEED = 0


def tables(data, keel):
    """Give each table's name, its columns and its classes."""
    mushrooms = pd.read_csv(data / "baskets/mushrooms.csv")
    yield "mushrooms", mushrooms.iloc[:, 1:], mushrooms.iloc[:, 0]
    titanic = pd.read_csv(data / "baskets/titanic.csv").drop(columns=["PassengerId", "Name", "Ticket", "Cabin"])
    yield "titanic", titanic.drop(columns="Survived"), titanic["Survived"]
    for path in sorted(keel.glob("*.dat")):
        if path.stem not in ("mushroom", "titanic"):  # other versions of the two tables above
            frame = pd.read_csv(path, header=None, skipinitialspace=True).add_prefix("c")
            yield path.stem, frame.iloc[:, :-1], frame.iloc[:, -1]


def cross_validated(fit, columns, classes):
    """Give the mean accuracy over five folds, the median seconds of a fit, and the models."""
    accuracies = []
    seconds = []
    models = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=SEED).split(columns, classes):
        start = time.perf_counter()
        model = fit(columns.iloc[train], classes.iloc[train])
        seconds.append(time.perf_counter() - start)
        accuracies.append(np.mean(np.asarray(model.predict(columns.iloc[test])) == classes.iloc[test].to_numpy()))
        models.append(model)
    return float(np.mean(accuracies)), float(np.median(seconds)), models


def fit_rules(columns, classes):
    return RuleClassifier().fit(columns, classes)


def fit_tree(columns, classes):
    return DecisionTreeClassifier(max_leaf_nodes=20, random_state=SEED).fit(columns, classes)


def fit_ripper(columns, is_positive):
    from wittgenstein import RIPPER

    model = RIPPER(random_state=SEED)
    with warnings.catch_warnings(action="ignore"):
        model.fit(columns, is_positive, pos_class=True)
    return model


def beside_the_tree(all_tables):
    table("Table", "Rows", "Classes", "Rules", "xrm", "Tree")
    results = {}
    for name, columns, classes in all_tables:
        ours, seconds, models = cross_validated(fit_rules, columns, classes)
        theirs, _, _ = cross_validated(fit_tree, pd.get_dummies(columns), classes)
        rule_count = round(np.mean([model.n_rules_ for model in models]))
        label = f"{name}*" if name in TUNED_ON else name
        row(label, len(classes), classes.nunique(), rule_count, f"{ours:.3f}", f"{theirs:.3f}")
        results[name] = ours, theirs, seconds

    table("Tables", "Number", "xrm", "Tree", "xrm better", "Tree better")
    for label, is_tuned_on in ("Not tuned on", False), ("Tuned on (*)", True):
        chosen = [figures for name, figures in results.items() if (name in TUNED_ON) == is_tuned_on]
        ours, theirs, _ = np.array(chosen).T
        wins = int(np.sum(ours > theirs))
        losses = int(np.sum(ours < theirs))
        row(label, len(chosen), f"{ours.mean():.3f}", f"{theirs.mean():.3f}", wins, losses)
    return results


def beside_ripper(all_tables, results):
    table("Table", "xrm", "RIPPER", "xrm, s", "RIPPER, s", "Faster by")
    ratios = []
    for name, columns, classes in all_tables:
        if name in RACED:
            # RIPPER learns rules for one class, which by custom is the rarer.
            is_rarer = classes == classes.value_counts().idxmin()
            theirs, their_seconds, _ = cross_validated(fit_ripper, columns, is_rarer)
            ours, _, our_seconds = results[name]
            ratios.append(their_seconds / our_seconds)
            row(name, f"{ours:.3f}", f"{theirs:.3f}", our_seconds, their_seconds, times(ratios[-1]))
    print(f"\nGeometric mean: {times(geometric_mean(ratios))}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets; see docs/performance.md")
    parser.add_argument("keel", type=Path, help="a folder of KEEL's tables as .dat files, without their headers")
    arguments = parser.parse_args()
    all_tables = list(tables(arguments.data, arguments.keel))
    beside_ripper(all_tables, beside_the_tree(all_tables))


if __name__ == "__main__":
    main()
