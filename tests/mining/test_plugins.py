import os
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import EntryPoint

import polars as pl
import pytest

import xrm
from tests.conftest import EXAMPLES
from xrm.mining import plugins

GOOD = xrm.read(EXAMPLES / "baskets.xrm")
RESULTS = {
    "confidence-mismatch": lambda: replace(GOOD, rule_table=GOOD.rule_table.with_columns(confidence=0.9)),
    "dangling-reference": lambda: replace(GOOD, rule_table=GOOD.rule_table.with_columns(antecedent=99)),
    "duplicate-key": lambda: replace(GOOD, query_table=GOOD.query_table.with_columns(id=pl.lit("q"))),
    "schema": lambda: replace(GOOD, rule_table=GOOD.rule_table.with_columns(lift=float("nan"))),
    "Element 'minsup'": lambda: replace(GOOD, minsups=[xrm.plugin.Threshold(-1)]),
    "not an xrm.Document": lambda: "rules",
    "ZeroDivisionError": lambda: 1 / 0,
}


class Faulty(xrm.Miner):
    fault: str

    def mine(self, data):
        return RESULTS[self.fault]()


@pytest.mark.parametrize("fault", RESULTS)
def test_the_gate_names_the_plugin_and_writes_nothing(fault, cli, monkeypatch, tmp_path):
    monkeypatch.setattr(plugins, "find", lambda name: EntryPoint(name, f"{__name__}:Faulty", plugins.GROUP))
    status, _, err = cli("mine", "faulty", "data", "--fault", fault, "-o", tmp_path / "out.xrm")
    assert (status, list(tmp_path.iterdir())) == (3, [])
    assert "the miner 'faulty'" in err
    assert fault in err
    with pytest.raises(xrm.PluginError):
        xrm.mine("faulty", "data", fault=fault)


def test_a_plugin_installed_from_its_own_folder(tmp_path):
    source, site = shutil.copytree(EXAMPLES / "plugin", tmp_path / "source"), tmp_path / "site"
    install = ["pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--target", site, source]
    subprocess.run([sys.executable, "-m", *install], check=True)

    def run(*arguments):
        command = [sys.executable, "-m", "xrm", *arguments]
        return subprocess.run(command, env={**os.environ, "PYTHONPATH": str(site)}, capture_output=True, text=True)

    assert (
        run("mine", "bestsellers", EXAMPLES / "baskets.csv", "--top", "2", "-o", tmp_path / "out.xrm").returncode == 0
    )
    document = xrm.read(tmp_path / "out.xrm")
    assert document.queries.select("items", "count").rows() == [(["milk"], 9), (["bread"], 8)]
    assert (document.provenance[0].tool, document.provenance[0].parameters[0]) == ("xrm-bestsellers", ("top", "2"))
    assert run("conformance", "--miner", "bestsellers").returncode == 0

    module = site / "bestsellers.py"
    careless = module.read_text().replace('best["items"]', '[f"{item[:4]}{hash(item)}" for item in best["items"]]')
    module.write_text(careless.replace("        counts =", "        baskets.items[0]\n        counts ="))
    assert [line.split(":")[0] for line in run("conformance", "--miner", "bestsellers").stdout.splitlines()] == [
        "pass valid output",
        "FAIL the same bytes twice",
        "FAIL empty input",
        "FAIL awkward item names",
    ]
    module.write_text("import no_such_module")
    assert "'bestsellers' cannot be loaded" in run("mine", "bestsellers", "data").stderr
    assert "apriori" in run("mine", "--help").stdout
