"""The relational plugin: frequent conjunctive queries over a referential, and rules between them."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import xrm
from xrm.plugin import FileOptions, Miner, Option, Share, Texts, default, option

from ..thresholds import SupportOptions

MAX_ATOMS = 8


class Relational(SupportOptions, FileOptions, Miner):
    """Frequent queries that join tables, and rules between them. DATA is a folder of tables, a database, or triples.

    Without a threshold, a query must hold of 10% of the individuals.

    Example:
        >>> miner = xrm_miners.Relational(referential="customer(x) :- Cust(cid: x)", minsup="50%", max_atoms=1)
        >>> xrm.verify(xrm.mine(miner, "examples/shop"), "examples/shop")
        []
    """

    referential: Annotated[str, Option("Who is counted, such as 'buyer(x) :- Sale(cid: x)'.")]
    max_atoms: Annotated[int, Option("The most atoms in a query.", least=1)] = 2
    max_rule_atoms: Annotated[
        int | None,
        Option("The most atoms in a rule's two sides. By default, as many as give few enough rules.", least=2),
    ] = None
    minconf: Annotated[Share, Option("The least confidence: 0.5 or 50%.", share=True)] = default(0.5)
    minlift: Annotated[float | None, Option("The least lift.", least=0)] = None
    consequent: Annotated[str | None, Option("The one consequent, such as 'Cust(cid: x, job: \"nurse\")'.")] = None
    join: Annotated[Texts, Option("Columns that join, as Sale.pid=Prod.id; 'auto' for those assumed.")] = default(())
    constant: Annotated[Texts, Option("A column that supplies constants; 'auto' for those assumed.")] = default(())
    max_values: Annotated[int, Option("By default, columns with at most N values supply constants.", least=0)] = 50
    ignore: Annotated[Texts, Option("Leave this table, or this Table.column, out.")] = default(())
    rules: Annotated[bool, Option("Find rules as well as queries.")] = True

    reading = FileOptions

    def unused_options(self) -> dict[str, str]:
        unused = {}
        if self.consequent is not None:
            unused["max_rule_atoms"] = f"with {option('consequent')}, where {option('max_atoms')} bounds the antecedent"
        if self.constant and "auto" not in self.constant:
            unused["max_values"] = f"where {option('constant')} names the columns, and none is 'auto'"
        if not self.rules:
            about_rules = ["minconf", "minlift", "max_rule_atoms", "consequent"]
            unused |= dict.fromkeys(about_rules, f"with {option('rules', False)}")
        return unused

    def mine(self, data: object) -> xrm.Document:
        from .mining import mine

        if self.max_atoms > MAX_ATOMS:
            raise xrm.InputError(f"--max-atoms {self.max_atoms}: expected at most {MAX_ATOMS}")
        return mine(data, self)

    @classmethod
    def sample(cls, folder: Path, names: Sequence[str]) -> tuple[Path, Sequence[str]]:
        tables = {
            "Sale": [("buyer", "product"), *((f"b{n % 7}", f"p{n * n % 6}") for n in range(20 if names else 0))],
            "Product": [("product", "kind"), *((f"p{n}", name) for n, name in enumerate(names))],
        }
        for table, rows in tables.items():
            with (folder / f"{table}.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows)
        return folder, ["--referential", "r(x) :- Sale(buyer: x)", "--constant", "kind", "--header", "--separator", ","]
