"""Writing Horn rules as AMIE's table: a header, and then each rule as triples, with its figures."""

from typing import IO

import polars as pl

from xrm.base.front_end import option
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.formats.amie import atoms
from xrm.formats.amie.reading import NAME_OF_TITLE
from xrm.formats.common import exporting
from xrm.formats.common.horn import of_horn
from xrm.kinds.horn import FUNCTIONAL_POSITION
from xrm.kinds.itemsets import lists_baskets
from xrm.logic.formulas import Atom, Truth
from xrm.model.document import Document
from xrm.model.tables import has_values, measure_column

_LIMITS = "it holds only Horn rules over binary relations, with names that have no <, > or line break"


def write(document: Document, file: IO[bytes]) -> None:
    """Write the rules. Raises InputError for a rule that AMIE cannot state."""
    document = completed(of_horn(document, "AMIE", atoms.can_spell, _LIMITS))
    if not all(lists_baskets(document, view.symbol) for view in document.views):
        raise InputError(f"AMIE has no views, so it would count other individuals; {option('to', 'prolog')} keeps them")
    texts = exporting.side_texts(document, (_spelling(declared.atom) for declared in document.atoms), "  ")
    bodies = texts.gather(document.antecedents)
    heads = texts.gather(document.consequents)

    is_sampled = any(referential.counting == "estimated" for referential in document.referentials)
    columns = _columns(document, heads, is_sampled=is_sampled)
    kept = set(NAME_OF_TITLE.values())
    exporting.say_dropped("AMIE", document, kept - {"count"} if is_sampled else kept)

    file.write(("\t".join(["Rule", *columns]) + "\n").encode())
    parts: list[pl.Expr | str] = [pl.col("body"), "   => ", pl.col("head")]
    for title in columns:
        parts += ["\t", pl.col(title).cast(pl.String).str.strip_suffix(".0").fill_null("NA")]
    exporting.write_lines(file, pl.DataFrame({"body": bodies, "head": heads, **columns}), *parts)


def _spelling(atom: Atom | Truth) -> str | None:
    return atoms.spell(atom) if isinstance(atom, Atom) and atoms.can_spell(atom) else None


def _columns(document: Document, heads: pl.Series, *, is_sampled: bool) -> dict[str, pl.Series]:
    """Give the figures by their titles. A column without values is left out, except the one that shows the format."""
    rules = document.rule_table
    figures = {name: measure_column(rules, name) for name in NAME_OF_TITLE.values()}
    figures["confidence"] = rules["confidence"]
    if not is_sampled:  # AMIE's counts are exact
        figures["count"] = rules["count"]
        figures["antecedent_count"] = document.query_table["count"].gather(document.antecedents)

    variables = heads.str.extract_all(rf"(?:^|  ){atoms.VARIABLE}")
    positions = figures[FUNCTIONAL_POSITION].cast(pl.Int64, strict=False)
    figures[FUNCTIONAL_POSITION] = variables.list.get(positions - 1, null_on_oob=True).str.strip_chars()
    return {
        title: figures[name] for title, name in NAME_OF_TITLE.items() if has_values(figures[name]) or name == "count"
    }
