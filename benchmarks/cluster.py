"""Mining on dask beside Spark's FPGrowth, and on more data than the workers' memory holds."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
import psutil
from distributed import Client, LocalCluster
from harness import XRM, command, row, table, times
from samples import long_table

import xrm

MINSUP, PATIENCE = 0.001, 120
SPARK = """
import sys
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import SparkSession, functions

cores, files, minsup, expected = sys.argv[1:]
spark = (
    SparkSession.builder.master(f"local[{cores}]").config("spark.driver.memory", "12g")
    .config("spark.ui.enabled", False)
    .config("spark.driver.host", "127.0.0.1").config("spark.sql.shuffle.partitions", int(cores)).getOrCreate()
)
baskets = spark.read.parquet(files).groupBy("order").agg(functions.collect_set("item").alias("items")).cache()
model = FPGrowth(minSupport=float(minsup), minConfidence=0.5).fit(baskets)
model.freqItemsets.cache()
assert f"{len(model.freqItemsets.collect())},{len(model.associationRules.collect())}" == expected
"""


def write_parts(folder, baskets, each=250_000):
    """Every basket's rows lie in two files."""
    folder.mkdir()
    for number in range(baskets // each):
        rows = long_table(each, part=number).with_columns(pl.col("order") + number * each)
        for half in 0, 1:
            rows.gather_every(2, half).write_parquet(folder / f"{number}-{half}.parquet")
    return str(folder / "*.parquet")


def by_spark(files, minsup, document):
    """Seconds, or None if it takes longer than its patience."""
    sizes, start = f"{document.query_table.height},{document.rule_table.height}", time.perf_counter()
    arguments = [sys.executable, "-c", SPARK, str(xrm.plugin.thread_count()), files, str(minsup), sizes]
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"}
    with subprocess.Popen(arguments, env=environment, stderr=subprocess.DEVNULL, start_new_session=True) as spark:
        try:
            assert spark.wait(PATIENCE) == 0
        except subprocess.TimeoutExpired:
            os.killpg(spark.pid, signal.SIGKILL)
            return None
    return time.perf_counter() - start


def beside_spark(scratch):
    table("Minsup", "Itemsets", "Rules", "Spark, s", "`--scheduler local`, s", "Lead", "No scheduler, s")
    files, output = write_parts(scratch / "five", 5_000_000), scratch / "out.xrm"
    for minsup in 0.08, MINSUP:
        mine = [*XRM, "mine", "apriori", files, "--minsup", minsup, "-o", output]
        alone, expected = command(*mine, runs=1), xrm.read(output)
        ours = command(*mine, "--scheduler", "local", runs=1).seconds
        assert xrm.read(output) == expected
        theirs = by_spark(files, minsup, expected)
        lead = times(theirs / ours) if theirs else f"over {times(PATIENCE / ours)}"
        sizes = expected.query_table.height, expected.rule_table.height
        row(f"{minsup:.1%}", *sizes, theirs or f"stopped at {PATIENCE}", ours, lead, alone.seconds)


def beyond_memory(scratch, baskets=30_000_000, megabytes=1000):
    table("Baskets", "As a frame, MB", "Workers' limits, MB", "Seconds", "Peak of a worker, MB", "Client, MB")
    files = write_parts(scratch / "many", baskets)
    size = sum(pl.read_parquet(path).estimated_size("mb") for path in (scratch / "many").iterdir())
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    environment = {"XRM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
    with (
        LocalCluster(
            n_workers=2, memory_limit=f"{megabytes}MB", env=environment, local_directory=scratch, **settings
        ) as cluster,
        Client(cluster) as client,
    ):
        workers, start = client.run(os.getpid), time.perf_counter()
        document = xrm.mine("apriori", files, client=client, minsup=MINSUP)
        seconds = time.perf_counter() - start
        assert client.run(os.getpid) == workers, "a worker was restarted"
        peak = max(
            int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
            for pid in workers.values()
        )
    row(
        document.referentials[0].size,
        size,
        f"2 × {megabytes}",
        seconds,
        peak,
        psutil.Process().memory_info().rss / 2**20,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for job in beside_spark, beyond_memory:
            if sys.argv[1:] in ([], [job.__name__]):
                job(Path(folder))
