"""The estimators, against scikit-learn's own checks and against `xrm.apply`."""

import doctest

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import xrm
from tests.conftest import EXAMPLES
from xrm.sklearn import RuleClassifier, RuleFeatures


def members(name):
    frame = pd.read_csv(EXAMPLES / name, index_col="member")
    return frame.drop(columns="renewed"), frame["renewed"]


@pytest.mark.parametrize("estimator", [RuleClassifier, RuleFeatures])
def test_scikit_learns_checks(estimator):
    check_estimator(estimator(max_rules=3), on_skip=None)
    check_dataframe_column_names_consistency(estimator.__name__, estimator(max_rules=1))


def test_a_frame_with_texts_and_gaps_gives_the_miners_list():
    model = RuleClassifier().fit(*members("members.csv"))
    assert model.document_.rules.equals(xrm.mine("classifier", EXAMPLES / "members.csv", class_="renewed").rules)
    new, _ = members("members-test.csv")
    new.iloc[0] = None
    applied = xrm.apply(model.document_, new)
    assert model.predict(new).tolist() == applied["class"].to_list()
    assert model.predict_proba(new).max(axis=1) == pytest.approx(applied["probability"].to_numpy())
    assert model.rules_["rule"].gather(model.apply(new)).equals(applied["rule"])


@pytest.mark.parametrize("labels", [[True, False], [2.0, 10.0], ["a", " a"], ["", "NA"]])
def test_classes_come_back_as_they_were_given(labels):
    rows = [["x", 1], ["y", 1]] * 6
    assert RuleClassifier().fit(rows, labels * 6).predict(rows[:2]).tolist() == labels


def test_a_missing_class_is_refused():
    with pytest.raises(ValueError, match="y has a missing value"):
        RuleClassifier().fit([[1], [2]], ["a", None])


def test_features_are_the_rules_antecedents():
    columns, classes = members("members.csv")
    pipeline = make_pipeline(RuleFeatures().set_output(transform="pandas"), LogisticRegression()).fit(columns, classes)
    features = pipeline[0].transform(columns)
    rules = pipeline[0].document_.rules
    assert features.columns.tolist() == [*rules["antecedent"].list.join(", "), "otherwise"]
    assert np.allclose(features.sum()[:-1], rules["count"] / rules["confidence"])
    assert pipeline.score(*members("members-test.csv")) > 0.75


def test_the_docstrings_examples_run():
    outcome = doctest.testmod(xrm.sklearn)
    assert outcome.attempted > 0
    assert outcome.failed == 0
