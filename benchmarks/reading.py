"""Reading a long table into baskets, beside pandas."""

import tempfile
from pathlib import Path

from harness import row, statement, table, times
from samples import long_table

PANDAS = "frame.groupby('order')['item'].apply(list)"

if __name__ == "__main__":
    table("Rows", "Input", "`read_baskets`", "Peak MB", "pandas", "Peak MB", "Lead")
    with tempfile.TemporaryDirectory() as folder:
        for baskets in 100_000, 1_000_000:
            path, frame = str(Path(folder, "long.csv")), long_table(baskets)
            frame.write_csv(path)
            load, both = f"frame = pandas.read_csv({path!r})", "import pandas; from xrm import read_baskets"
            ours = statement("from xrm import read_baskets", f"read_baskets({path!r})")
            theirs = statement("import pandas", f"{load}; {PANDAS}")
            row(frame.height, "CSV", *ours, *theirs, times(theirs.seconds / ours.seconds))
            ours, theirs = statement(f"{both}; {load}", "read_baskets(frame)"), statement(f"{both}; {load}", PANDAS)
            row(frame.height, "pandas frame", *ours, *theirs, times(theirs.seconds / ours.seconds))
