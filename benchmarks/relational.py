"""The relational miner beside counting each query with its own SQL statement."""

import random
import sqlite3
import tempfile
import time
from pathlib import Path

import duckdb
import polars as pl
from harness import XRM, best, command, data_folder, row, table, times

import xrm

SAMPLE = 300
ENDS_OF_RANGES = (">=", "<")
# A larger Chinook has more customers, sales and music, but the same genres, media, playlists and staff.
CHINOOK_IDS = ["CustomerId", "InvoiceId", "InvoiceLineId", "TrackId", "AlbumId", "ArtistId"]


def as_sql(document, atom_rows, table_name, column):
    atoms = [document.atoms[each].atom for each in atom_rows]
    about_tables = [atom for atom in atoms if atom.symbol not in ENDS_OF_RANGES]
    cell_of_variable = {"x": f'r."{column}"'}
    tests = []
    for n, atom in enumerate(about_tables):
        for term in atom.terms:
            cell = f't{n}."{term.attribute}"'
            if isinstance(term, xrm.plugin.Variable):
                value = cell_of_variable.setdefault(term.name, cell)
            else:
                value = "'{}'".format(term.value.replace("'", "''"))
            tests.append(f"{cell} = {value}")
    for atom in atoms:
        if atom.symbol in ENDS_OF_RANGES:
            variable, end = atom.terms
            tests.append(f"CAST({cell_of_variable[variable.name]} AS DOUBLE) {atom.symbol} {end.value}")
    tables = ", ".join(f'"{atom.symbol}" t{n}' for n, atom in enumerate(about_tables))
    return f'SELECT count(*) FROM "{table_name}" r WHERE EXISTS (SELECT 1 FROM {tables} WHERE {" AND ".join(tests)})'


def by_sql(folder, document, *individuals):
    """The faster of SQLite, with every column indexed, and DuckDB: seconds for a sample, scaled to all the queries."""
    engines = sqlite3.connect(":memory:"), duckdb.connect()
    for path in folder.glob("*.csv"):
        frame = pl.read_csv(path, infer_schema=False)
        frame.to_pandas().to_sql(path.stem, engines[0], index=False)
        engines[1].execute(f'CREATE TABLE "{path.stem}" AS FROM frame')
        for name in frame.columns:
            engines[0].execute(f'CREATE INDEX "{path.stem}.{name}" ON "{path.stem}" ("{name}")')
    engines[0].execute("ANALYZE")
    sample, seconds = random.Random(1).sample(document.query_table.select("atoms", "count").rows(), SAMPLE), []
    for engine in engines:
        start = time.perf_counter()
        for atoms, count in sample:
            assert engine.execute(as_sql(document, atoms, *individuals)).fetchone() == (count,)
        seconds.append(time.perf_counter() - start)
    return min(seconds) * document.query_table.height / SAMPLE


def enlarged(folder, copies, ids, scratch):
    """Write a database whose tables with any of the `ids` columns are repeated, with new ids in each copy."""
    larger = Path(scratch, f"{folder.name} × {copies}")
    larger.mkdir()
    for path in folder.glob("*.csv"):
        frame = pl.read_csv(path, infer_schema=False)
        if frame.select(ids).width:
            frame = pl.concat(frame.with_columns(ids + f"/{copy}") for copy in range(copies))
        frame.write_csv(larger / path.name)
    return larger


def main(data):
    table("Database", "Queries", "SQL for each, s", "Queries alone, s", "Lead", "Rules", "Whole command, s", "MB")
    with tempfile.TemporaryDirectory() as scratch:
        chinook = data / "relational/chinook"
        mutagenesis = data / "relational/mutagenesis"
        chinook_ids = pl.selectors.by_name(CHINOOK_IDS, require_all=False)
        mutagenesis_ids = pl.selectors.starts_with("molecule", "atom")
        for folder, *individuals in [
            (chinook, "Customer", "CustomerId"),
            (enlarged(chinook, 100, chinook_ids, scratch), "Customer", "CustomerId"),
            (mutagenesis, "molecule", "molecule"),
            (enlarged(mutagenesis, 10, mutagenesis_ids, scratch), "molecule", "molecule"),
        ]:
            referential = "r(x) :- {}({}: x)".format(*individuals)
            ours, document = best(
                lambda: xrm.mine("relational", folder, referential=referential, max_atoms=3, rules=False)
            )
            theirs, output = by_sql(folder, document, *individuals), Path(scratch, "out.xrm")
            whole = command(
                *XRM, "mine", "relational", folder, "--referential", referential, "--max-atoms", 3, "-o", output
            )
            row(
                folder.name,
                document.query_table.height,
                theirs,
                ours,
                times(theirs / ours),
                xrm.read(output).rule_table.height,
                *whole,
            )


if __name__ == "__main__":
    main(data_folder(__doc__))
