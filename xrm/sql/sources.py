"""Where predicates get their rows: a folder, a database, triples, frames, the document's facts, or a miner's input."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from xrm.base.messages import counted, printable, quoted, suggestion
from xrm.cluster.baskets import SpreadBaskets, read_spread
from xrm.cluster.connecting import Spread
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.reading import Baskets
from xrm.data.baskets.replaying import options_for, overridden, reread
from xrm.data.tables.databases import ForeignKey, catalogue_of
from xrm.data.tables.options import FileOptions
from xrm.data.tables.sheet import as_text, listing
from xrm.data.tables.table import Table, read_table
from xrm.errors import InputError
from xrm.kinds.itemsets import item_names
from xrm.logic.formulas import COMPARISONS, Atom, Constant
from xrm.mining import plugins
from xrm.model.declarations import Predicate, Provenance, Source
from xrm.model.document import Document
from xrm.model.forms import in_form

_ENDINGS = (".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".arff")
_ONLY_ITEMSETS = "a cluster can recount only itemsets and the rules between them"


class CannotEvaluate(InputError):
    """A formula has no definite answer on this data."""


class Rows(NamedTuple):
    """Text columns c0, c1, ... With a `tag`, only the rows whose column `tag` holds it."""

    frame: pl.DataFrame
    tag: str | None = None
    header: tuple[str, ...] | None = None


@dataclass
class Data:
    """Tables by name, each read when it is first needed."""

    name: str
    readers: Mapping[str, Callable[[tuple[str, ...]], Table]] = field(default_factory=dict)
    triples: pl.DataFrame | None = None
    sources: list[Source] = field(default_factory=list)
    frames: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    """Facts that xrm or a plugin made: by position, and exactly as they are."""
    baskets: Baskets | SpreadBaskets | None = None
    foreign_keys: Callable[[], list[ForeignKey]] = list
    _tables: dict[str, Table] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return sorted({*self.readers, *self._relations, *self.frames})

    def attributes(self, symbol: str) -> tuple[str, ...]:
        """A table's header, or else names for its columns."""
        if self.triples is not None:
            return "subject", "object"
        width = self.frames[symbol].width if symbol in self.frames else self._table(symbol).width
        if symbol not in self.frames and (header := self._table(symbol).header) and not self.columns(symbol):
            twice = max(header, key=header.count)
            raise self._table(symbol).error(
                f"several columns are called {quoted(twice)}; rename them, or leave the table out"
            )
        return self.columns(symbol) or tuple(f"column{n + 1}" for n in range(width))

    def _table(self, symbol: str, expected: tuple[str, ...] = ()) -> Table:
        names = (
            [symbol]
            if symbol in self.readers
            else [name for name in self.readers if name.casefold() == symbol.casefold()]
        )
        if len(names) != 1:
            raise CannotEvaluate(f"{self.name} has no table {quoted(symbol)}{suggestion(symbol, self.readers)}")
        if names[0] not in self._tables:
            self._tables[names[0]] = self.readers[names[0]](expected)
            self.sources += self._tables[names[0]].sources
        return self._tables[names[0]]

    def columns(self, symbol: str, expected: tuple[str, ...] = ()) -> tuple[str, ...] | None:
        """A table's header, as attribute names."""
        is_there = symbol.casefold() in map(str.casefold, self.readers)
        header = self._table(symbol, expected).header if is_there else None
        names = tuple(" ".join(name.split()) for name in header or ())
        return names if len(set(names)) == len(names) > 0 else None

    def rows(self, predicate: Predicate) -> Rows:
        symbol, attributes = predicate.symbol, predicate.attributes
        if isinstance(self.baskets, SpreadBaskets):
            raise CannotEvaluate(_ONLY_ITEMSETS)
        if self.baskets is not None and not self.frames:
            self.frames = self.baskets.facts()
        if symbol in self.frames and self.frames[symbol].width == predicate.arity:
            return Rows(pl.DataFrame({f"c{n}": as_text(column) for n, column in enumerate(self.frames[symbol])}))
        if self.triples is not None:
            if predicate.arity != 2 or symbol not in self._relations:
                raise CannotEvaluate(
                    f"{self.name} has no binary relation {quoted(symbol)}{suggestion(symbol, self._relations)}"
                )
            return Rows(self.triples, symbol)
        table = self._table(symbol, attributes)
        header = [" ".join(name.split()).casefold() for name in table.header or ()]
        found = [name for name in attributes if name.casefold() in header]
        if attributes and len(found) == len(attributes):
            exact = self.columns(symbol) or ()
            positions = [exact.index(name) if name in exact else header.index(name.casefold()) for name in attributes]
        elif found:
            lacking = next(name for name in attributes if name not in found)
            raise CannotEvaluate(
                str(table.error(f"there is no column {quoted(lacking)} among {listing(table.header or ())}"))
            )
        elif table.width in (0, predicate.arity):
            positions = list(range(predicate.arity))
        else:
            raise CannotEvaluate(
                str(table.error(f"{counted(table.width, 'column')}, but {quoted(symbol)} has arity {predicate.arity}"))
            )
        columns = {
            f"c{n}": table.column(at) if table.width else pl.Series(dtype=pl.String) for n, at in enumerate(positions)
        }
        return Rows(pl.DataFrame(columns), header=table.header and tuple(table.header[at] for at in positions))

    @cached_property
    def _relations(self) -> set[str]:
        return set() if self.triples is None else set(self.triples["tag"].unique().drop_nulls())


def open_source(data: object, document: Document, step: Provenance | None, given: Mapping[str, Any]) -> Data:
    """`step` is the provenance that says how the data was read, and `given` the reading options that override it."""
    if data is None:
        return _of_facts(document)
    parameters, name = overridden(step, BasketOptions.of(given)), "the data"
    entry = plugins.installed().get(step.algorithm or "") if step else None
    miner = plugins.load(entry) if entry else plugins.Miner
    # What was recorded of one file of baskets says nothing of a folder of tables.
    options = FileOptions.from_parameters(
        parameters if miner.reading is FileOptions else BasketOptions.of(given).parameters()
    )
    if isinstance(data, Mapping) and data and all(map(_is_table, data.values())):
        return _of_tables(name, data, options)
    if isinstance(data, str | os.PathLike):
        name, path = os.fspath(data), Path(data)
        if path.is_dir():
            return _of_tables(name, _files_in(path), options)
        if path.is_file() and (catalogue := catalogue_of(path)) is not None:
            readers = {symbol: partial(_fetched, fetch) for symbol, fetch in catalogue.tables.items()}
            with path.open("rb") as file:
                source = Source(printable(path.name), hashlib.file_digest(file, "sha256").hexdigest())
            return Data(name, readers, sources=[source], foreign_keys=catalogue.foreign_keys)
    if not isinstance(data, Spread) and (facts := miner.facts(data, parameters)) is not None:
        return Data(name, frames=facts)
    base = [each for each in document.predicates if each.symbol not in (*COMPARISONS, *document.views_by_symbol)]
    if base and {(each.symbol, each.arity) for each in base} <= {("transaction", 1), ("item", 2)}:
        reading, items = BasketOptions.of(given), item_names(in_form(document, "short"))
        baskets = (
            read_spread(data, partial(options_for, step=step, given=reading, items=items))
            if isinstance(data, Spread)
            else reread(data, step, reading, items)
        )
        return Data(name, baskets=baskets, sources=list(baskets.sources))
    if isinstance(data, Spread):
        raise InputError(_ONLY_ITEMSETS)
    stem = Path(name).name.partition(".")[0]
    if len(base) == 1 and (base[0].arity != 2 or base[0].symbol.casefold() == stem.casefold() or base[0].attributes):
        return _of_tables(name, {base[0].symbol: data}, options)
    return _of_triples(name, read_table(data, replace(options, header=bool(options.header))))


def _is_table(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or hasattr(value, "schema") or hasattr(value, "columns")


def _fetched(fetch: Callable[[], pl.DataFrame], expected: tuple[str, ...]) -> Table:
    return read_table(fetch())


def _of_triples(name: str, table: Table) -> Data:
    if table.width != 3:
        raise table.error("one file must hold triples: subject, relation, object. For tables, give their folder")
    triples = pl.DataFrame({"c0": table.column(0), "tag": table.column(1), "c1": table.column(2)})
    if triples["tag"].str.contains("^<.*>$").all():  # as AMIE reads them; its rules are read without the brackets too
        triples = triples.with_columns(pl.all().str.replace("^<(.*)>$", "$1"))
    return Data(name, triples=triples, sources=list(table.sources))


def _of_tables(name: str, tables: Mapping[str, object], options: FileOptions) -> Data:
    return Data(name, {str(symbol): partial(read_table, table, options) for symbol, table in tables.items()})


def _files_in(folder: Path) -> dict[str, Path]:
    """The document's names only ever select from this listing, so they cannot lead out of the folder."""
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        name = Path(path.name[:-3] if path.suffix.lower() == ".gz" else path.name)
        if name.suffix.lower() in _ENDINGS and files.setdefault(name.stem, path) != path:
            raise InputError(f"{files[name.stem]} and {path} would both be the table {quoted(name.stem)}; remove one")
    return files


def _of_facts(document: Document) -> Data:
    if not document.facts and document.query_table.height:
        raise InputError("the document has no facts of its own, so give the data to count on")
    rows = defaultdict(list)
    for fact in document.facts:
        if isinstance(fact, Atom):
            if not all(isinstance(term, Constant) for term in fact.terms):
                raise InputError(f"a fact of {quoted(fact.symbol)} has a function, so the facts cannot be the data")
            rows[fact.symbol].append(
                {term.attribute or n: term.value for n, term in enumerate(fact.terms) if isinstance(term, Constant)}
            )
    frames = {}
    for predicate in document.predicates:
        if predicate.symbol in rows:
            names = predicate.attributes or tuple(map(str, range(predicate.arity)))
            cells = {
                name: [row.get(name, row.get(n)) for row in rows[predicate.symbol]] for n, name in enumerate(names)
            }
            frames[predicate.symbol] = pl.DataFrame(cells, dict.fromkeys(names, pl.String))
    return Data("the document, whose facts are the data,", frames=frames)
