"""A PMML file's items, itemsets and rules as tables. Elements are taken as they arrive, so that the tree stays small.

libxml2's line numbers stop at 65,535. So a table's `line` holds an element's place instead: its number among the
elements with its tag, and that tag. `Parsed.line_of` turns a place into a line, if a message needs one.
"""

from collections import Counter, defaultdict
from contextlib import suppress
from functools import cached_property
from xml.parsers import expat

import numpy as np
import polars as pl
from lxml import etree

from xrm.base.lists import nested
from xrm.formats.pmml.plain_runs import Condensed, condensed
from xrm.xml.parsing import SAFE, Element

_ATTRIBUTES = {
    "Item": ("id", "value", "field", "category"),
    "Itemset": ("id", "support", "numberOfItems"),
    "AssociationRule": ("id", "antecedent", "consequent", "support", "confidence", "lift", "leverage", "affinity"),
}
_TAGS = list(_ATTRIBUTES)
_CHUNK_BYTES = 2**20


class Model:
    """One AssociationModel. `element` keeps its attributes and its place in the tree, but loses its children."""

    def __init__(self, element: Element, taken: Counter[str], runs: dict[str, pl.DataFrame]) -> None:
        self.element = element
        self.has_group_field = False
        """Whether the data had a row for each item of a transaction, and not a row for each case."""
        self.is_of_version_1 = False
        self._taken = taken  # how many elements of each tag all the file's models have taken
        self._runs = runs  # by their stand-ins' ids, the runs that no model has taken yet
        self._pieces: dict[str, list[pl.DataFrame]] = defaultdict(list)

    def table(self, tag: str) -> pl.DataFrame:
        """Give a row for each child with this tag. Itemsets also have `references`, the ids of their items."""
        return pl.concat(self._pieces[tag], how="diagonal")

    def take_children(self, *, is_last_unfinished: bool) -> None:
        """Move the children that the parser has finished from the tree into the tables."""
        element = self.element
        finished = max(len(element) - is_last_unfinished, 0)
        unfinished = element[-1] if finished < len(element) else None
        self.has_group_field |= bool(self._select("~MiningSchema/~MiningField[@usageType='group']"))
        self.is_of_version_1 |= bool(self._select("~AssocInputStats"))
        for tag in _TAGS:
            self._copy_children(tag, unfinished)
        # lxml frees an element quickly only if Python no longer refers to the element, as is the case by now.
        del element[:finished]

    def _copy_children(self, tag: str, unfinished: Element | None) -> None:
        """Add the finished children that have this tag to the tag's table."""
        namespace = etree.QName(self.element).namespace or ""
        children = list(self.element.iterchildren(f"{{{namespace}}}{tag}"))
        columns = {name: self._attribute(tag, name, children) for name in _ATTRIBUTES[tag]}
        if tag == "Itemset":
            columns["references"] = self._references(children)
        height = len(children) - bool(children and children[-1] is unfinished)
        table = self._with_runs(pl.DataFrame(columns).head(height))
        places = len(_TAGS) * (self._taken[tag] + np.arange(table.height)) + _TAGS.index(tag)
        self._pieces[tag].append(table.with_columns(line=pl.Series(places)))
        self._taken[tag] += table.height

    def _with_runs(self, table: pl.DataFrame) -> pl.DataFrame:
        """Replace the row of each stand-in by the rows of its run."""
        if not self._runs:
            return table
        parts = []
        start = 0
        for row in table["id"].is_in(list(self._runs)).arg_true():
            parts += [table[start:row], self._runs.pop(table["id"][row])]
            start = row + 1
        return pl.concat([*parts, table[start:]], how="diagonal").select(table.columns)

    def _select(self, path: str) -> list[str]:
        """Evaluate an XPath in which ~ stands for the model's namespace."""
        namespace = etree.QName(self.element).namespace
        path = path.replace("~", "p:" if namespace else "")
        return list(self.element.xpath(path, namespaces={"p": namespace} if namespace else {}, smart_strings=False))

    def _attribute(self, tag: str, name: str, children: list[Element]) -> pl.Series:
        # One XPath is far faster than a call for each child, but tells who has a value only if all or none have one.
        values = self._select(f"~{tag}/@{name}") if children else []
        if not values:
            return pl.Series(dtype=pl.String).clear(len(children))
        if len(values) == len(children):
            return pl.Series(values, dtype=pl.String)
        return pl.Series([child.get(name) for child in children], dtype=pl.String)

    def _references(self, itemsets: list[Element]) -> pl.Series:
        references = self._select("~Itemset/~ItemRef/@itemRef")
        lengths = list(map(len, itemsets))
        if len(references) != sum(lengths):  # some itemset has other children too
            lists = [[each.get("itemRef", "") for each in itemset.iterchildren("{*}ItemRef")] for itemset in itemsets]
            references = [reference for own in lists for reference in own]
            lengths = list(map(len, lists))
        return nested(pl.Series(references, dtype=pl.String), np.array(lengths, np.int64))


class Parsed:
    """A PMML file's `root` and its `models`. Raises XMLSyntaxError if the file is not well-formed."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        short = condensed(data)
        if short.runs:
            with suppress(etree.XMLSyntaxError):
                self._parse(short)
                are_all_in_models = not short.runs
                if are_all_in_models:
                    return
        self._parse(Condensed(data, {}))

    def _parse(self, source: Condensed) -> None:
        """Make the root and the models. Each run that a model takes is removed from the source."""
        data = source.content
        self.models: list[Model] = []
        taken = Counter[str]()
        parser = etree.XMLPullParser(("start",), tag="{*}AssociationModel", remove_blank_text=True, **SAFE)
        for start in range(0, len(data), _CHUNK_BYTES):
            parser.feed(data[start : start + _CHUNK_BYTES])
            for _, element in parser.read_events():
                self._take_from_latest(is_finished=True)
                self.models.append(Model(element, taken, source.runs))
            self._take_from_latest(is_finished=False)
        self.root: Element = parser.close()
        self._take_from_latest(is_finished=True)

    def _take_from_latest(self, *, is_finished: bool) -> None:
        if self.models:
            self.models[-1].take_children(is_last_unfinished=not is_finished)

    def line_of(self, place: int) -> int:
        """Give the line of the element at a place."""
        number, tag_number = divmod(place, len(_TAGS))
        return self._lines_by_tag[_TAGS[tag_number]][number]

    @cached_property
    def _lines_by_tag(self) -> dict[str, list[int]]:
        lines = defaultdict(list)
        parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler = lambda tag, _: lines[tag.rpartition(":")[2]].append(parser.CurrentLineNumber)
        parser.Parse(self._data, True)
        return lines
