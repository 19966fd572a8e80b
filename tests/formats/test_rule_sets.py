"""A decision list as PMML's RuleSetModel, against a real scorer."""

import json

import numpy as np
import polars as pl
import pytest
from lxml import etree

import xrm
from tests.conftest import need

AWKWARD = 'a <b> & "c"'


@pytest.fixture(scope="module")
def table():
    """Rows whose class depends on every kind of test."""
    random = np.random.default_rng(0)
    size = 400
    table = pl.DataFrame(
        {
            "n": random.choice([np.nan, 1.5, 2, 30], size),
            "the text": random.choice([AWKWARD, "b", "c", "d", None], size).tolist(),
            "flag": random.random(size) < 0.5,
            "zip": random.choice([10, 20, 30], size),
        },
        nan_to_null=True,
    )
    n = pl.col("n")
    text = pl.col("the text")
    cases = [n.is_null(), text.is_null(), (n > 2) & (text != AWKWARD), (n <= 1.5) & pl.col("flag"), pl.col("zip") == 20]
    return table.with_columns(y=pl.coalesce(*(pl.when(case).then(number) for number, case in enumerate(cases)), 9))


@pytest.fixture(scope="module")
def exported(table, tmp_path_factory):
    document = xrm.mine("classifier", table, class_="y", categorical="zip")
    path = tmp_path_factory.mktemp("pmml") / "list.pmml"
    document.write(path)
    return document, path


def test_the_model_is_valid(exported, public_data):
    etree.XMLSchema(file=public_data / "interchange/schema/pmml-4-4.xsd").assertValid(etree.parse(exported[1]))


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_pypmml_predicts_the_same(table, exported):
    need("java")
    from pypmml import Model

    document, path = exported
    operators = {each.get("operator") for each in etree.parse(path).iter("{*}SimplePredicate")}
    assert operators == {"equal", "notEqual", "lessOrEqual", "greaterThan", "isMissing"}
    new = table.drop("y").with_columns(pl.col("the text").replace("d", "unseen")).unique(maintain_order=True)
    try:
        theirs = json.loads(Model.fromFile(str(path)).predict(json.dumps(new.to_dicts())))
    finally:
        Model.close()
    ours = xrm.apply(document, new).select(predicted_y="class", confidence_y="probability")
    assert theirs == ours.to_dicts()
