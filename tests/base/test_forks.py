"""A forked worker gets its result or a refusal, and never hangs."""

import subprocess
import sys

import pytest

from tests.conftest import EXAMPLES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and a list of threads")

START = """
import multiprocessing
def in_worker(job, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(job, arguments).get(60)
        except Exception as error:
            assert 'get_context("spawn")' in str(error), repr(error)
            return "refused"
"""

AFTER_A_RUN = """
import dataclasses, inspect
import polars as pl
import xrm
from xrm import mine

def mined():
    return mine("apriori", "bike-shop.csv", minsup=0.03, minconf=0.8)

early = in_worker(mined)  # polars has no threads yet
document = mined()
assert early == document and document.rule_table.height > 0
assert in_worker(mined) == "refused"
assert in_worker(xrm.read, "baskets.xrm") == "refused"
assert in_worker(xrm.xpath, "baskets.xrm", "count(for $a in //atom/@id return $a)") == 3

def unrefused():
    jobs = {name: getattr(xrm, name) for name in xrm.__all__ if inspect.isfunction(getattr(xrm, name))}
    for name in "format_formula", "parse_formula", "xquery", "transform":
        del jobs[name]
    jobs["xpath"] = lambda: document.xpath("1")
    jobs["write"] = lambda: document.write("/nowhere/out.xrm")
    jobs["rules"] = lambda: document.rules
    jobs["queries"] = lambda: document.queries
    jobs["replace"] = lambda: dataclasses.replace(document)
    for name, job in list(jobs.items()):
        try:
            job()
        except xrm.XrmError as error:
            if "forked" in str(error):
                del jobs[name]
    return list(jobs)
assert in_worker(unrefused) == []

def inherited():
    return document
assert in_worker(inherited) == document
table = document.query_table
in_chunks = pl.concat([table[:5], table[5:]], rechunk=False).with_columns(table["id"])
document = dataclasses.replace(document, query_table=in_chunks)
assert in_worker(inherited) in ("refused", document)
"""

XRM_ONLY_IN_THE_WORKER = """
import polars as pl
def read():
    import xrm
    return xrm.read("baskets.xrm").rule_table.height

assert in_worker(read) == 1
pl.LazyFrame({"a": [1, 2, 1]}).group_by("a").len().collect()
assert in_worker(read) == "refused"
"""


@pytest.mark.parametrize("script", [AFTER_A_RUN, XRM_ONLY_IN_THE_WORKER], ids=["after a run", "imported in the worker"])
def test_a_forked_worker_never_hangs(script):
    done = subprocess.run([sys.executable, "-c", START + script], cwd=EXAMPLES, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
