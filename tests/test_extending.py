"""A new kind, data source or check needs only its own code and an entry in a list, as docs/architecture.md says."""

from importlib.metadata import EntryPoint

import polars as pl
import pytest

import xrm
from xrm import kinds
from xrm.checks import registry
from xrm.checks.findings import Finding, Place
from xrm.errors import PluginError
from xrm.formats.common import plugins
from xrm.model.tags import QUERY
from xrm.sql import sources

BASKETS = [["tea", "jam"], ["tea", "jam"], ["tea"]]


def test_a_listed_kind_names_the_results(monkeypatch):
    class Shouting(kinds.Kind):
        def recognises(self, referential):
            return True

        def label(self, formula):
            return formula.terms[-1].value.upper()

    monkeypatch.setattr(kinds, "KINDS", (Shouting, *kinds.KINDS))
    rules = xrm.mine("apriori", BASKETS, min_count=2, minconf=1).rules
    assert rules.select("antecedent", "consequent").rows() == [(["JAM"], ["TEA"])]


def test_a_listed_source_is_counted(monkeypatch):
    class Numbers(sources.DataSource):
        names = ("N",)

        @classmethod
        def open(cls, request):
            if not isinstance(request.data, range):
                return None
            source = cls("the numbers")
            source.numbers = request.data
            return source

        def rows(self, predicate):
            return sources.Relation(pl.DataFrame({"c0": [str(number) for number in self.numbers]}))

    monkeypatch.setattr(sources, "SOURCES", (Numbers, *sources.SOURCES))
    document = xrm.count("r(x) :- N(x)\nover r\nquery N(x), x < 3", range(10))
    assert document.referentials[0].size == 10
    assert document.query_table["count"].to_list() == [3]


def test_a_listed_check_is_run(monkeypatch):
    def check_nothing_is_allowed(scope, findings):
        findings.add(Finding("forbidden", Place(QUERY, 0), "no query is allowed"))

    monkeypatch.setattr(registry, "OF_DECLARATIONS", (*registry.OF_DECLARATIONS, check_nothing_is_allowed))
    assert [problem.code for problem in xrm.validate("examples/baskets.xrm")] == ["forbidden"]


def install_missing_format(monkeypatch, module):
    broken = EntryPoint("broken", f"{module}:Broken", plugins.GROUP)
    entries = {**plugins._FORMATS.installed(), "broken": broken}
    monkeypatch.setattr("xrm.base.registry._entry_points", lambda group, path: entries)


def test_a_broken_format_of_another_package_does_not_stop_the_rest(monkeypatch):
    install_missing_format(monkeypatch, "no_such_package")
    assert "pmml" in plugins.able_to("read")


def test_a_broken_format_of_our_own_is_reported(monkeypatch):
    install_missing_format(monkeypatch, "xrm.formats.no_such_module")
    with pytest.raises(PluginError, match="the format 'broken' cannot be loaded"):
        plugins.able_to("read")
