"""The plugin for knowledge graphs: closed Horn rules, with AMIE's measures.

A rule is a shape, which says what variables each atom joins, and a label for each atom (shapes.py). For each shape, one
pass over the facts of a head finds every labelling that predicts enough of those facts (supports.py). Each distinct
body is then walked once, for the confidences of all its rules (bodies.py).
"""

import csv
from collections.abc import Sequence
from pathlib import Path

import xrm
from xrm.plugin import FileOptions, Miner, option

from .options import MAX_ATOMS, HornOptions


class Horn(HornOptions, Miner):
    """Horn rules of a knowledge graph, as AMIE finds them.

    DATA is triples: a table, N-Triples or Turtle.

    Example:
        >>> facts = [("ann", "spouse", "bo"), ("bo", "spouse", "ann"), ("cy", "spouse", "di")]
        >>> xrm.mine(xrm_miners.Horn(min_count=2, max_atoms=2), facts).rules.select("antecedent", "count").rows()
        [(['spouse(y, x)'], 2)]
    """

    reading = FileOptions

    def mine(self, data: object) -> xrm.Document:
        if self.max_atoms > MAX_ATOMS:
            raise xrm.InputError(f"{option('max_atoms', self.max_atoms)}: expected at most {MAX_ATOMS}")
        if (self.max_atoms_with_constants or 0) > self.max_atoms:
            given = option("max_atoms_with_constants", self.max_atoms_with_constants)
            raise xrm.InputError(f"{given} is more than {option('max_atoms', self.max_atoms)}, which bounds every rule")

        from .mining import mine  # has kernels, which --help can do without

        return mine(data, self)

    @classmethod
    def sample(cls, folder: Path, names: Sequence[str]) -> tuple[Path, Sequence[str]]:
        path = folder / "triples.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            for number, name in enumerate(names):
                for person in f"elder{number}", f"younger{number}":
                    writer.writerow([person, "bornIn", name])
                    writer.writerow([person, "livesIn", name])
                writer.writerow([f"elder{number}", "parentOf", f"younger{number}"])
        return path, ["--min-count", "2", "--constants", "--no-header", "--separator", ","]
