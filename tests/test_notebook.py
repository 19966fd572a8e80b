"""The Python API in a real Jupyter kernel, where libraries behave otherwise than in a script."""

import sys

from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from tests.conftest import EXAMPLES

CELL = """
import sys
sys.modules["ipywidgets"] = None  # as if it were not installed
import duckdb, xrm

baskets = examples + "/bike-shop.csv"
document = xrm.mine("apriori", baskets, minsup=0.1, minconf=0.8)
document.write("rules.xrm")
assert xrm.read("rules.xrm") == document
assert xrm.validate("rules.xrm") == xrm.verify(document, baskets) == []
assert xrm.diff(document, xrm.recount(document, baskets)).height == 0
assert xrm.explain(document, 1, baskets).supporting.height == document.rules["count"][0]
assert xrm.measures(xrm.filter(document, top=1)).height == 1
assert xrm.verify(examples + "/professors.xrm", examples + "/shop") == []

with duckdb.connect("shop.duckdb") as connection:
    connection.execute("CREATE TABLE P AS FROM range(5) t(n)")
assert xrm.count("r(x) :- P(x)\\nquery x > 2", "shop.duckdb").queries["count"][0] == 2
document
"""


def test_the_api_runs_in_a_kernel_without_ipywidgets(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    # A Unix socket needs no port, but its path must be short.
    monkeypatch.chdir(tmp_path)
    manager = AsyncKernelManager(transport="ipc", ip="kernel")
    manager.kernel_spec.argv[0] = sys.executable
    notebook = new_notebook(cells=[new_code_cell(f"examples = {str(EXAMPLES)!r}\n{CELL}")])
    NotebookClient(notebook, manager, startup_timeout=120).execute(cleanup_kc=True)
    assert "<table>" in notebook.cells[0].outputs[-1].data["text/html"]
