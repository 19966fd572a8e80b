"""AMIE's rules over a knowledge graph, as triples or in its datalog notation."""

import re
from collections.abc import Iterator
from typing import IO

import polars as pl

from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.formats.common import exporting
from xrm.formats.common.horn import by_head_variables, of_horn
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import SIDES, Listing
from xrm.formats.common.plugins import Format
from xrm.kinds.itemsets import lists_baskets
from xrm.logic.formulas import COMPARISONS, Atom, Constant, Function, Term, Variable
from xrm.model.document import Document
from xrm.model.tables import has_values, measure_column

_COLUMNS = {
    "Head Coverage": "head-coverage",
    "Std Confidence": "confidence",
    "PCA Confidence": "pca-confidence",
    "Positive Examples": "count",
    "Body size": "antecedent_count",
    "PCA Body size": "pca-body-size",
    "Functional variable": "functional-position",
}
_NAMES = {title.lower(): name for title, name in _COLUMNS.items()} | {
    "standard confidence": "confidence",
    "support": "count",
}
_BOUNDS = ["std.-lower-bound", "pca-lower-bound", "pca-conf-estimation"]
_WITHOUT_HEADER = {
    7: list(_COLUMNS.values()),
    10: [*_COLUMNS.values(), *_BOUNDS],
    5: [name for name in _COLUMNS.values() if name not in ("confidence", "antecedent_count")],
}
_TERM = r'"[^"]*"\S*|<[^<>]*>|\S+'
_TRIPLE = rf"(?:{_TERM}) +(?:{_TERM}) +(?:{_TERM})"
_CALL = r"\S+?\((?:\?\w+,\S+|\S+,\?\w+)\)"
_LOG = r"^(?:Using \d+ threads|Mining done|Total time|\d+ rules mined|Used Memory)"


class Amie(Format):
    def recognises(self, source: Input) -> bool:
        return bool(
            re.search(
                r"(?m)^(?=.*\?\w).* => [^\t\n]*\t|\bRule\t(?:Head Coverage|Std Confidence|Positive Ex)", source.head
            )
        )

    def read(self, source: Input) -> Iterator[Listing]:
        lines, text = source.lines(), pl.col("text")
        is_rule, is_header = text.str.contains("=> ", literal=True), text.str.contains("Rule\t", literal=True)
        source.refuse(lines, ~is_rule & (is_rule.cum_sum() > 0) & ~text.str.contains(_LOG), "is not a rule")
        source.refuse(lines, ~is_rule & ~is_header & (text.str.count_matches("\t") > 2), "is not a rule")
        if not lines.select((is_rule | is_header | text.str.contains(_LOG)).any()).item():
            raise source.error("there is no rule here, and nothing of AMIE's log")
        rows, log = lines.filter(is_rule), lines.filter(~is_rule)
        for line, total in log.select("line", text.str.extract(r"^(\d{1,15}) rules mined")).drop_nulls().rows():
            if int(total) != rows.height:
                raise source.error(f"{total} rules were mined, but the file has {rows.height:,}", line)
        cells = rows["text"].str.split("\t")
        names = _WITHOUT_HEADER.get(len(cells[0]) - 1 if rows.height else 7)
        for header in log.filter(is_header)["text"].head(1):
            titles = header.partition("Rule\t")[2].lower().split("\t")
            names = list(dict.fromkeys(_NAMES.get(title.strip(), "-".join(title.split())) for title in titles))
        if names is None:
            raise source.error("without AMIE's header, it is not clear what these columns are", rows["line"][0])
        source.refuse(rows, cells.list.len() != len(names) + 1, f"does not have {len(names) + 1} cells between tabs")
        sides = (
            (" " + cells.list.first())
            .str.splitn(" => ", 2)
            .struct.rename_fields(SIDES)
            .struct.unnest()
            .select(pl.all().str.strip_chars())
        )
        source.refuse(rows, sides["consequent"].is_null(), "is not a rule")
        table = pl.DataFrame({name: cells.list.get(n) for n, name in enumerate(names, 1)}).hstack(
            [rows["line"], *sides]
        )
        if "functional-position" in table:
            variable = pl.col("functional-position").replace({"-1": "?a", "-2": "?b"})
            table = table.with_columns(
                pl.when(variable == pl.col("consequent").str.extract(r"(\?\w+)", 0))
                .then(1)
                .when(variable != "")
                .then(2)
                .alias("functional-position")
            )
        return by_head_variables(source, Listing(_atoms, rules=table, atom_of=_atom, least_decimals=6))

    def write(self, document: Document, file: IO[bytes]) -> None:
        reason = "it holds only Horn rules over binary relations, with names that have no <, > or line break"
        document = completed(of_horn(document, "AMIE", _can_spell, reason))
        rules, queries = document.rule_table, document.query_table
        if not all(lists_baskets(document, view.symbol) for view in document.views):
            raise InputError("AMIE has no views, so it would count other individuals; --to prolog keeps them")
        texts = exporting.side_texts(
            document,
            (
                _spelt(each.atom) if isinstance(each.atom, Atom) and _can_spell(each.atom) else None
                for each in document.atoms
            ),
            "  ",
        )
        left, right = (texts.gather(rules[side]) for side in SIDES)
        own = {
            "confidence": rules["confidence"],
            "count": rules["count"],
            "antecedent_count": queries["count"].gather(rules["antecedent"]),
        }
        if is_sampled := any(each.counting == "estimated" for each in document.referentials):
            own |= dict.fromkeys(["count", "antecedent_count"], rules["count"].clear(rules.height))  # AMIE's are exact
        columns = {title: own[name] if name in own else measure_column(rules, name) for title, name in _COLUMNS.items()}
        variables, position = (
            right.str.extract_all(r"(?:^|  )\?\w+"),
            columns["Functional variable"].cast(pl.Int64, strict=False),
        )
        columns["Functional variable"] = variables.list.get(position - 1, null_on_oob=True).str.strip_chars()
        columns = {
            title: column for title, column in columns.items() if has_values(column) or title == "Positive Examples"
        }
        exporting.say_dropped("AMIE", document, set(_COLUMNS.values()) - ({"count"} if is_sampled else set()))
        file.write(("\t".join(["Rule", *columns]) + "\n").encode())
        cells = [
            part
            for title in columns
            for part in ("\t", pl.col(title).cast(pl.String).str.strip_suffix(".0").fill_null("NA"))
        ]
        exporting.write_lines(
            file,
            pl.DataFrame({"left": left, "right": right, **columns}),
            pl.col("left"),
            "   => ",
            pl.col("right"),
            *cells,
        )


def _atoms(texts: pl.Series) -> pl.Series:
    atom = _CALL if texts.str.contains(rf"^{_CALL}$").any() else _TRIPLE
    return pl.select(
        pl.when(texts.str.contains(rf"^(?:(?:{atom})(?: +|$))*$")).then(texts.str.extract_all(atom))
    ).to_series()


def _bare(name: str) -> str:
    return name[1:-1] if name.startswith("<") and name.endswith(">") else name


def _atom(text: str) -> Atom:
    if found := re.fullmatch(rf"({_TERM}) +({_TERM}) +({_TERM})", text):
        left, relation, right = found.groups()
    elif found := re.fullmatch(r"(\S+?)\((\?\w+),(\S+)\)", text) or re.fullmatch(r"(\S+?)\((\S+),(\?\w+)\)", text):
        relation, left, right = found.groups()
    else:
        raise ValueError("is not an atom such as ?a <relation> ?b")
    if relation.startswith("?") or not (symbol := " ".join(_bare(relation).split())):
        raise ValueError("has no name for its relation")
    return Atom(
        symbol,
        tuple(Variable(each[1:]) if re.fullmatch(r"\?\w+", each) else Constant(_bare(each)) for each in (left, right)),
    )


def _can_spell(atom: Atom) -> bool:
    def is_plain(term: Term) -> bool:
        if isinstance(term, Function) or term.attribute is not None:
            return False
        return (
            bool(re.fullmatch(r"\w+", term.name))
            if isinstance(term, Variable)
            else is_name(term.value) and not term.is_number
        )

    def is_name(name: str) -> bool:
        return name.isprintable() and not re.search("[<>]|  | =$", name)

    return (
        len(atom.terms) == 2
        and atom.symbol not in COMPARISONS
        and is_name(atom.symbol)
        and all(map(is_plain, atom.terms))
    )


def _spelt(atom: Atom) -> str:
    left, right = (
        f"?{term.name}" if isinstance(term, Variable) else f"<{getattr(term, 'value', '')}>" for term in atom.terms
    )
    return f"{left}  <{atom.symbol}>  {right}"
