"""What 1,000 groups cost, beside one run on the whole file that has as many results, and beside a loop in pandas.

python benchmarks/groups.py DATA_FOLDER
"""

import tempfile
from pathlib import Path

import polars as pl
from harness import XRM, command, data_folder, row, statement, table, times

import xrm

GROUPS = 1000
LONG = ["--id", "order", "--item", "item"]
MINSUP = "4%"
COUNTS_TRIED = range(18, 25)

PANDAS_LOOP = """
for _, lines in pandas.read_csv({path!r}).groupby("store"):
    baskets = lines.groupby("order")["item"].apply(tuple).tolist()
    efficient_apriori.apriori(baskets, min_support=0.04, min_confidence=0.5)
"""


def write_lines(source, path):
    """Write the baskets as order lines. Neighbouring baskets are of the same store."""
    baskets = xrm.read_baskets(source).lists.to_frame("item").with_row_index("order")
    stores = pl.col("order") * GROUPS // baskets.height
    baskets.with_columns(store=stores).explode("item").write_csv(path)


def results(document):
    return document.query_table.height + document.rule_table.height


def count_with_as_many_results(lines, wanted):
    """Give the least count at which the whole file has the nearest number of itemsets and rules."""
    baskets = xrm.read_baskets(lines, id="order", item="item")
    return min(COUNTS_TRIED, key=lambda count: abs(results(xrm.mine("apriori", baskets, min_count=count)) - wanted))


def main():
    source = data_folder(__doc__) / "fimi" / "retail.dat"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lines = folder / "lines.csv"
        write_lines(source, lines)
        grouped = folder / "grouped.xrm"
        whole = folder / "whole.xrm"

        mine = [*XRM, "mine", "apriori", lines, *LONG]
        in_groups = command(*mine, "--group-by", "store", "--minsup", MINSUP, "-o", grouped)
        count = count_with_as_many_results(lines, results(xrm.read(grouped)))
        in_one = command(*mine, "--min-count", count, "-o", whole)

        table("Command", f"{GROUPS:,} groups", "One run", "Ratio")
        row("Itemsets and rules", results(xrm.read(grouped)), results(xrm.read(whole)), "")
        row("`mine`", in_groups.seconds, in_one.seconds, times(in_groups.seconds / in_one.seconds))
        for job, *arguments in [
            ["validate"],
            ["show"],
            ["filter", "--where", "confidence > 0.6", "-o", folder / "kept.xrm"],
            ["apply", lines, "--top", 1, "-o", folder / "offers.csv"],
            ["verify", lines],
            ["drift", lines],
        ]:
            many, one = (command(*XRM, job, path, *arguments, runs=2).seconds for path in (grouped, whole))
            row(f"`{job}`", many, one, times(many / one))
        row("`compare`", command(*XRM, "compare", grouped, runs=1).seconds, "", "")
        row("`compare --data`", command(*XRM, "compare", grouped, "--data", lines, runs=1).seconds, "", "")
        loop = statement("import efficient_apriori, pandas", PANDAS_LOOP.format(path=str(lines)), runs=1)
        row("pandas and efficient-apriori, for `mine`", loop.seconds, "", "")


if __name__ == "__main__":
    main()
