"""The example notebook and the rest of the API in a real Jupyter kernel, where libraries behave otherwise."""

import shutil
import sys

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from tests.conftest import EXAMPLES

WITHOUT_IPYWIDGETS = 'import sys; sys.modules["ipywidgets"] = None'

CHECKS = """
assert problems == []
assert [fault.code for fault in faults] == ["missing-rule", "wrong-count"]
assert xrm.read("rules.xrm") == document
assert xrm.validate("rules.xrm") == []
assert xrm.diff(document, xrm.recount(document, "bike-shop.csv")).height == 0
assert xrm.explain(document, 1, "bike-shop.csv").supporting.height == document.rules["count"][0]
assert xrm.verify("professors.xrm", "shop") == []

import duckdb
with duckdb.connect("shop.duckdb") as connection:
    connection.execute("CREATE TABLE P AS FROM range(5) t(n)")
assert xrm.count("r(x) :- P(x)\\nquery x > 2", "shop.duckdb").queries["count"][0] == 2
document
"""


def test_the_notebook_runs_in_a_kernel_without_ipywidgets(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    # A Unix socket needs no port, but its path must be short.
    monkeypatch.chdir(tmp_path)
    manager = AsyncKernelManager(transport="ipc", ip="kernel")
    manager.kernel_spec.argv[0] = sys.executable
    notebook = nbformat.read("tour.ipynb", as_version=4)
    notebook.cells = [new_code_cell(WITHOUT_IPYWIDGETS), *notebook.cells, new_code_cell(CHECKS)]
    NotebookClient(notebook, manager, startup_timeout=120).execute(cleanup_kc=True)
    assert "<table>" in notebook.cells[-1].outputs[-1].data["text/html"]
