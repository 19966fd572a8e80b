"""Spark's FPGrowth, where pyspark is installed. It is large and slow to start, so only the benchmarks need it."""

import sys

import pytest

import xrm
from tests.oracles.plain_counts import BASKETS, assert_true

pytest.importorskip("pyspark", reason="pyspark comes with the benchmarks extra")


@pytest.fixture
def spark(monkeypatch, tmp_path):
    from pyspark.sql import SparkSession

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(tmp_path),
    }
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.mark.filterwarnings("ignore")  # Spark leaves its sockets to the garbage collector
def test_the_model_its_frames_and_their_rows(spark):
    from pyspark.ml.fpm import FPGrowth
    from pyspark.mllib import fpm

    baskets = spark.createDataFrame([(basket,) for basket in BASKETS], "items array<string>")
    model = FPGrowth(minSupport=0.2, minConfidence=0.5).fit(baskets)
    mined = xrm.mine("apriori", BASKETS, minsup=0.2, minconf=0.5)
    rules = mined.rule_table.height
    itemsets = mined.query_table.height

    assert_true(xrm.read(model), rules=rules, itemsets=itemsets, size=40)
    assert xrm.diff(model, mined).is_empty()
    for frame in model.associationRules, model.associationRules.collect():
        assert_true(xrm.read(frame), rules=rules, itemsets=0, size=None)
    of_rdd = fpm.FPGrowth.train(spark.sparkContext.parallelize(BASKETS), minSupport=0.2)
    for frame in model.freqItemsets, model.freqItemsets.collect(), of_rdd:
        assert_true(xrm.read(frame), rules=0, itemsets=itemsets, size=None)
    assert xrm.diff(model.associationRules.toPandas(), mined).is_empty()
    assert xrm.diff(model.freqItemsets.toPandas(), mined).is_empty()
    assert xrm.read(model.associationRules.limit(0)).rule_table.is_empty()
    with pytest.raises(xrm.InputError, match="expected FPGrowth's columns"):
        xrm.read(baskets)
