"""The relational plugin: frequent conjunctive queries over a referential, and rules between them.

The options and the data settle which queries may be asked (task.py, language.py). A query is a set of parts, and a part
is a set of atoms that existential variables link (skeletons.py, parts.py). Only parts need joins: each gives a bit set
of the individuals that it holds of, and queries and rules are counted from those bit sets (queries.py, rules.py).
By default only the rules that are worth reading are then kept (choosing.py).
"""

import csv
from collections.abc import Sequence
from pathlib import Path

import xrm
from xrm.plugin import FileOptions, Miner, option

from .options import MAX_ATOMS, RelationalOptions

# The sample's numbers share no factor, so that buyers differ in what they buy.
_SAMPLE_SALES = 20
_SAMPLE_BUYERS = 7
_SAMPLE_PRODUCTS = 6


class Relational(RelationalOptions, Miner):
    """Frequent queries that join tables, and rules between them.

    DATA is a folder of tables, a database, or triples.

    Without a threshold, a query must hold of 10% of the individuals.

    Example:
        >>> miner = xrm_miners.Relational(referential="customer(x) :- Cust(cid: x)", minsup="50%", max_atoms=1)
        >>> xrm.verify(xrm.mine(miner, "examples/shop"), "examples/shop")
        []
    """

    reading = FileOptions

    def mine(self, data: object) -> xrm.Document:
        from .mining import mine  # has kernels, which --help can do without

        if self.max_atoms > MAX_ATOMS:
            raise xrm.InputError(f"{option('max_atoms', self.max_atoms)}: expected at most {MAX_ATOMS}")
        return mine(data, self)

    @classmethod
    def sample(cls, folder: Path, names: Sequence[str]) -> tuple[Path, Sequence[str]]:
        sale_numbers = range(_SAMPLE_SALES if names else 0)
        sales = [(f"b{n % _SAMPLE_BUYERS}", f"p{n * n % _SAMPLE_PRODUCTS}") for n in sale_numbers]
        products = [(f"p{n}", name) for n, name in enumerate(names)]
        tables = {"Sale": [("buyer", "product"), *sales], "Product": [("product", "kind"), *products]}
        for table, rows in tables.items():
            with (folder / f"{table}.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows)
        return folder, ["--referential", "r(x) :- Sale(buyer: x)", "--constant", "kind", "--header", "--separator", ","]
