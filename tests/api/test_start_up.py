"""A job imports only the libraries and the packages that the job needs."""

import subprocess
import sys
from pathlib import Path

import pytest

import xrm
import xrm.plugin

EXAMPLES = Path(__file__).parents[2] / "examples"

# One process takes the steps in turn, so each step must do without whatever the later steps do without.
STEPS = """
import contextlib, sys

def assert_absent(*modules):
    loaded = [module for module in modules if module in sys.modules]
    assert not loaded, loaded

import xrm.cli, xrm.plugin

with contextlib.suppress(SystemExit):
    xrm.cli.main(["--help"])
assert_absent("numpy", "polars", "lxml")

xrm.read("baskets.xrm")
assert_absent("xrm.compiling", "xrm.kinds", "xrm.analysis.diffing", "urllib.request")

with contextlib.suppress(SystemExit):
    xrm.cli.main(["mine", "apriori", "--help"])
assert_absent("llvmlite", "xrm_miners.sets")

xrm.mine("apriori", "baskets.csv", min_count=2)
assert_absent("duckdb", "pandas", "pyarrow", "xrm.sql", "xrm.graphs", "xrm.matching", "xrm.reporting.job")
"""


def test_no_job_waits_for_the_imports_of_another():
    run = subprocess.run([sys.executable, "-c", STEPS], cwd=EXAMPLES, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("module", [xrm, xrm.plugin])
def test_every_public_name_is_listed_and_loads_as_one_object(module):
    assert set(module.__all__) <= set(dir(module))
    for name in module.__all__:
        assert getattr(module, name) is getattr(module, name)


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match=r"'xrm\.plugin' has no attribute 'Minor'"):
        _ = xrm.plugin.Minor
