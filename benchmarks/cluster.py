"""Mining on dask beside Spark's FPGrowth, and on more data than the workers' memory holds."""

import os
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

MINSUP = 0.001
SPARK = """
import sys
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import SparkSession, functions

cores, files, minsup, expected = sys.argv[1:]
spark = (
    SparkSession.builder.master(f"local[{cores}]").config("spark.driver.memory", "12g").config("spark.ui.enabled", False)
    .config("spark.driver.host", "127.0.0.1").config("spark.sql.shuffle.partitions", 4 * int(cores)).getOrCreate()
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


def beside_spark(scratch):
    table("Baskets", "Itemsets", "Rules", "Spark, s", "`--scheduler local`, s", "Lead", "No scheduler, s")
    files, output = write_parts(scratch / "five", 5_000_000), scratch / "out.xrm"
    mine = [*XRM, "mine", "apriori", files, "--minsup", MINSUP, "-o", output]
    alone, expected = command(*mine, runs=1), xrm.read(output)
    ours = command(*mine, "--scheduler", "local", runs=1)
    assert xrm.read(output) == expected
    sizes = expected.query_table.height, expected.rule_table.height
    theirs = command(sys.executable, "-c", SPARK, xrm.thread_count(), files, MINSUP, "{},{}".format(*sizes), runs=1)
    row(
        expected.referentials[0].size,
        *sizes,
        theirs.seconds,
        ours.seconds,
        times(theirs.seconds / ours.seconds),
        alone.seconds,
    )


def beyond_memory(scratch, baskets=50_000_000, megabytes=700):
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
