"""Checking FDs, keys and inclusions on a million rows, from the files, against Desbordante's own verifiers."""

import argparse
import tempfile
from pathlib import Path

import desbordante
import numpy as np
import polars as pl
from harness import XRM, best, command, row, table, times

import xrm

ORDERS_PER_CUSTOMER = 10
CITIES = 5000
COLUMNS = {"orders": ["id", "customer", "city", "country", "day", "price"], "customers": ["customer", "city"]}

# Each case has its claims: the kind, the left columns of orders, and the right columns. All but the spoilt ones hold.
HOLDING = {
    "FD": [("fd", ["customer"], ["city"])],
    "FD of two columns": [("fd", ["customer", "day"], ["country"])],
    "key": [("key", ["id"], [])],
    "key of two columns": [("key", ["id", "customer"], [])],
    "inclusion": [("inclusion", ["customer"], ["customer"])],
    "inclusion of two columns": [("inclusion", ["customer", "city"], ["customer", "city"])],
}
FAILING = {
    "FD that fails": [("fd", ["customer"], ["day"])],
    "key that fails": [("key", ["customer", "day"], [])],
    "inclusion that fails": [("inclusion", ["id"], ["customer"])],
}
TOGETHER = {"all nine at once": [claim for case in (HOLDING | FAILING).values() for claim in case]}


def write_tables(folder, height):
    random = np.random.default_rng(0)
    numbers = pl.DataFrame({"number": np.arange(height // ORDERS_PER_CUSTOMER)})
    customers = numbers.select(
        customer=pl.format("C{}", "number"),
        city=pl.format("City {}", pl.col("number") % CITIES),
        country=pl.format("Country {}", pl.col("number") % CITIES % 50),
    )
    orders = customers[random.integers(customers.height, size=height)].with_columns(
        id=random.permutation(height),
        day=np.datetime64("2024-01-01") + random.integers(730, size=height),
        price=random.integers(100, 10_000, size=height) / 100,
    )
    orders.select(COLUMNS["orders"]).write_csv(folder / "orders.csv")
    customers.select(COLUMNS["customers"]).write_csv(folder / "customers.csv")


def document_of(claims):
    lines = [f"table {name}({', '.join(columns)})" for name, columns in COLUMNS.items()]
    for kind, left, right in claims:
        sides = {
            "fd": f"orders({', '.join(left)} -> {', '.join(right)})",
            "key": f"orders({', '.join(left)})",
            "inclusion": f"orders({', '.join(left)}) in customers({', '.join(right)})",
        }
        lines.append(f"{kind} {sides[kind]} missing equal")
    return xrm.parse("\n".join(lines))


def failures_by_desbordante(claims, folder):
    """Count the claims that fail. The verifiers of FDs and of keys each load the table once."""
    files = {name: (str(folder / f"{name}.csv"), ",", True) for name in COLUMNS}
    modules = {
        "fd": desbordante.fd_verification,
        "key": desbordante.ucc_verification,
        "inclusion": desbordante.ind_verification,
    }
    verifiers = {}
    failures = 0
    for kind, left, right in claims:
        # The verifier of inclusions reads the files for each claim anyway, and takes no second claim of another length.
        if kind not in verifiers or kind == "inclusion":
            verifiers[kind] = modules[kind].algorithms.Default()
            tables = {"tables": list(files.values())} if kind == "inclusion" else {"table": files["orders"]}
            verifiers[kind].load_data(**tables)
        verifier = verifiers[kind]
        left_positions = [COLUMNS["orders"].index(name) for name in left]
        right_columns = COLUMNS["customers" if kind == "inclusion" else "orders"]
        right_positions = [right_columns.index(name) for name in right]
        if kind == "key":
            verifier.execute(ucc_indices=left_positions)
            failures += not verifier.ucc_holds()
        else:
            verifier.execute(lhs_indices=left_positions, rhs_indices=right_positions)
            failures += not (verifier.fd_holds() if kind == "fd" else verifier.ind_holds())
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    height = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "tables")
        folder.mkdir()
        write_tables(folder, height)
        table(f"{height:,} rows", "Desbordante, s", "xrm.verify, s", "Faster by", "Whole command, s", "MB")
        for name, claims in (HOLDING | FAILING | TOGETHER).items():
            path = Path(scratch, "claims.xrm")
            document_of(claims).write(path)
            theirs, failures = best(lambda: failures_by_desbordante(claims, folder), runs=2)
            ours, problems = best(lambda: xrm.verify(path, folder), runs=2)
            if len(problems) != failures:
                raise SystemExit(f"{name}: xrm finds {len(problems)} failures, and Desbordante {failures}")
            whole = command(*XRM, "verify", path, folder, runs=1, status=int(failures > 0))
            row(name, theirs, ours, times(theirs / ours), whole.seconds, whole.megabytes)


if __name__ == "__main__":
    main()
