"""Real worker processes, on loopback."""

import os
import random
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import psutil
import pytest
from distributed import Client, LocalCluster

import xrm
from tests.conftest import EXAMPLES
from tests.oracles.audits import assert_flips_are_found, assert_gaps_are_found
from tests.samples.claims import random_baskets
from xrm.base.front_end import CommandLine, option, speaking_as
from xrm.cluster import baskets as cluster_baskets
from xrm.cluster.connecting import spread
from xrm.cluster.tasks import Workers

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", silence_logs=50
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def orders():
    lists = xrm.read_baskets(EXAMPLES / "bike-shop.csv").lists
    return lists.to_frame("item").with_row_index("order").explode("item")


def partitioned(folder, orders, how):
    rows = np.arange(orders.height)
    frame, part = {
        "sorted by item": (orders.sort("item"), rows * 5 // len(rows)),
        "skewed": (orders, np.minimum(rows, 3)),
        "shuffled, with repeats": (
            pl.concat([orders, orders.head(99)]).sample(fraction=1, shuffle=True, seed=1),
            np.arange(len(rows) + 99) % 3 * 2 + 1,
        ),
    }[how]
    for number in range(7):  # some stay empty
        own = frame.filter(part == number)
        (own.cast({"order": pl.String}) if number == 3 else own).write_parquet(folder / f"{number}.parquet")
    return str(folder / "*.parquet")


@pytest.mark.parametrize(
    ("how", "options"),
    [
        ("sorted by item", {"min_count": 2, "max_consequent": 2}),
        ("skewed", {"minsup": 0.01, "target": "closed"}),
        ("skewed", {"min_count": 999}),
        ("skewed", {"min_count": 3, "consequent_has": "chain", "antecedent_lacks": "cassette", "max_consequent": 2}),
        ("shuffled, with repeats", {"min_count": 3, "target": "maximal", "max_length": 3, "rules": False}),
        ("shuffled, with repeats", {"top_k": 20}),
    ],
)
def test_it_equals_one_machine(client, tmp_path, orders, how, options):
    pattern = partitioned(tmp_path, orders, how)
    document = xrm.mine("apriori", pattern, client=client, **options)
    assert document == xrm.mine("apriori", pattern, **options)
    whole = xrm.mine("apriori", EXAMPLES / "bike-shop.csv", **options)
    assert document.query_table.equals(whole.query_table)
    assert document.rule_table.equals(whole.rule_table)


def test_a_claim_of_the_workers_is_checked_by_the_workers(client, tmp_path, orders):
    pattern = partitioned(tmp_path, orders, "skewed")
    document = xrm.mine("apriori", pattern, client=client, minsup=0.03, target="closed")
    assert xrm.verify(document, pattern, client=client).coverage.completeness == "itemsets and rules complete"
    damaged = replace(document, rule_table=document.rule_table[1:])
    assert [problem.code for problem in xrm.verify(damaged, pattern, client=client)] == ["missing-rule"]


@pytest.mark.parametrize("seed", range(2))
def test_the_workers_find_the_gaps_and_flags_that_brute_force_finds(client, tmp_path, seed):
    rng = random.Random(seed)
    baskets = random_baskets(rng)
    path = tmp_path / "baskets.parquet"
    pl.DataFrame({"items": baskets}).write_parquet(path)
    with spread(path, None, client) as data:
        assert_flips_are_found(rng, baskets, data)
        for _ in range(4):
            assert_gaps_are_found(rng, baskets, data)


def test_counting_in_many_blocks(client, tmp_path, orders, monkeypatch):
    pattern = partitioned(tmp_path, orders, "sorted by item")
    monkeypatch.setattr("xrm.cluster.regrouping._CELLS_A_BUCKET", 300)
    monkeypatch.setattr("xrm.cluster.regrouping._MOST_WAYS", 3)
    for name, value in ("_SETS_A_TASK", 90), ("_PAIRS_A_TASK", 200):
        monkeypatch.setattr(cluster_baskets, name, value)
    monkeypatch.setattr("xrm_miners.sets.levels._CANDIDATES_AT_ONCE", 200)
    assert xrm.mine("apriori", pattern, client=client, min_count=4) == xrm.mine("apriori", pattern, min_count=4)


def test_text_files_and_verify(client, file, cli):
    lines = (EXAMPLES / "bike-shop.csv").read_text().splitlines(keepends=True)
    for n, part in enumerate([[], lines[:390], lines[390:]]):
        pattern = file("".join(part), f"parts/{n}.csv").with_name("*.csv")
    document = xrm.mine("adaptive", pattern, client=client, top_k=30)
    assert document.rules.equals(xrm.mine("adaptive", EXAMPLES / "bike-shop.csv", top_k=30).rules)
    document.write(path := file("", "rules.xrm"))
    assert cli("verify", path, pattern, "--scheduler", client.scheduler.address).status == 0
    assert xrm.verify(path, file("".join(lines).replace(",", ";"), "other.csv"), client=client) == []
    file("chain,caviar\n", "parts/3.csv")
    assert xrm.verify(path, pattern, client=client) == xrm.verify(path, pattern) != []
    assert "also an input" in cli("mine", "apriori", pattern, "-o", pattern.with_name("1.csv")).err
    negated = xrm.add_query(document, xrm.parse_formula('not item(t, "chain")'))
    problems = xrm.verify(negated, pattern, client=client)
    assert any("a cluster can recount only itemsets" in problem.message for problem in problems)


def test_a_bad_file_is_named(client, tmp_path, orders):
    pattern = partitioned(tmp_path, orders, "skewed")
    orders.rename({"item": "sku"}).write_parquet(tmp_path / "8.parquet")
    for options in {}, {"client": client}:
        with pytest.raises(xrm.InputError, match=r"8\.parquet: there is no column 'item'"):
            xrm.mine("apriori", pattern, **options)
        with pytest.raises(xrm.InputError, match="no file matches"):
            xrm.mine("apriori", pattern + "x", **options)


def test_workers_name_options_as_their_caller_does(client):
    def message_from_a_worker():
        return Workers(client).submit(option, "min_count", 2).result()

    assert message_from_a_worker() == "min_count=2"
    with speaking_as(CommandLine()):
        assert message_from_a_worker() == "--min-count 2"


def test_ranges_must_be_given_for_several_files(tmp_path):
    for n in 0, 1:
        pl.DataFrame({"age": range(20 * n, 20 * n + 20), "plan": str(n)}).write_parquet(tmp_path / f"{n}.parquet")
    with pytest.raises(xrm.InputError, match="Give cuts="):
        xrm.read_baskets(tmp_path / "*.parquet", layout="table")
    assert len(xrm.read_baskets(tmp_path / "*.parquet", layout="table", cuts="age=20").items) == 4


def test_killing_a_worker_changes_nothing(client, tmp_path, orders, monkeypatch):
    pattern, count, killed = partitioned(tmp_path, orders, "sorted by item"), cluster_baskets.SpreadBaskets.count, []

    def count_after_a_kill(baskets, itemsets):
        if not killed:
            holder = next(iter(client.who_has(baskets._parts[:1]).values()))[0]
            killed.append(client.run(os.getpid, workers=[holder])[holder])
            os.kill(killed[0], signal.SIGKILL)
        return count(baskets, itemsets)

    monkeypatch.setattr(cluster_baskets.SpreadBaskets, "count", count_after_a_kill)
    assert xrm.mine("apriori", pattern, client=client, min_count=3) == xrm.mine("apriori", pattern, min_count=3)
    assert killed


def test_an_unreachable_scheduler_is_a_prompt_error(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        command = [sys.executable, "-m", "xrm", "mine", "apriori", EXAMPLES / "bike-shop.csv", "--scheduler", address]
        run = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1), run.stderr
    assert f"no dask scheduler answers at '{address}'" in run.stderr


def test_a_local_cluster_listens_on_loopback_only():
    def listening():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return {
            each.laddr
            for process in processes
            if process.status() != "zombie"
            for each in process.net_connections()
            if each.status == "LISTEN"
        }

    before = listening()
    with spread(EXAMPLES / "bike-shop.csv", "local", None):
        assert {address.ip for address in listening() - before} == {"127.0.0.1"}
