"""GraphML, for Gephi and networkx.

Each rule is a node, with arrows from its antecedent's items and to its consequent's. An arrow straight from item to
item could not say that a rule needs several items together.
"""

from typing import IO

import polars as pl

from xrm.formats.common import exporting, flat
from xrm.formats.common.plugins import Format
from xrm.model.document import Document
from xrm.model.pruning import is_of_rules
from xrm.model.tables import SIDES, has_values
from xrm.xml.value_markup import ESCAPES

_START = '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
_OWN_ATTRIBUTES = ("label", "kind")
_DRAWING_ATTRIBUTES = ("x", "y", "z", "size", "r", "g", "b", "color")  # Gephi would draw by a measure of such a name


class Graphml(Format):
    endings = (".graphml",)

    def write(self, document: Document, file: IO[bytes]) -> None:
        results = flat.flat(document, "GraphML", with_queries=not is_of_rules(document))
        if results.rules is not None:
            kind = "rule"
            table = results.rules
            incoming, outgoing = (flat.memberships(table[side]) for side in SIDES)
            label = pl.concat_str(pl.col(SIDES).replace("", "true"), separator=" => ")
        else:
            assert results.queries is not None  # A document that is not of rules lists queries.
            kind = "itemset" if results.is_of_baskets else "query"
            table = results.queries
            incoming = flat.memberships(table["items"])
            outgoing = incoming.clear()
            label = pl.col("items").replace("", "true")

        table = flat.renamed_apart(flat.with_sets_as_text(table), (*_OWN_ATTRIBUTES, *_DRAWING_ATTRIBUTES))
        filled = [column.name for column in table if has_values(column)]
        result_nodes = table.select(label.alias("label"), pl.lit(kind).alias("kind"), *filled).head(table.height)
        items = pl.concat([incoming["item"], outgoing["item"]]).unique(maintain_order=True)
        item_nodes = items.to_frame("label").with_columns(kind=pl.lit("item"))

        file.write(_START.encode())
        _write_keys(file, result_nodes)
        description = "\n".join(f"{name}: {value}" for name, value in results.facts)
        file.write(f'<graph edgedefault="directed">\n<desc>{_escaped_text(description)}</desc>\n'.encode())
        _write_nodes(file, item_nodes, "item")
        _write_nodes(file, result_nodes, kind)
        item_numbers = items.to_frame().with_row_index("item_number", 1)
        of_item = pl.format("item{}", "item_number")
        of_result = pl.format(kind + "{}", "number")
        for edges, start, end in (incoming, of_item, of_result), (outgoing, of_result, of_item):
            numbered = edges.join(item_numbers, on="item", maintain_order="left")
            exporting.write_lines(file, numbered, '<edge source="', start, '" target="', end, '"/>')
        file.write(b"</graph>\n</graphml>\n")


def _escaped_text(text: str) -> str:
    return text.translate(str.maketrans(ESCAPES))


def _key(position: int, name: str) -> str:
    """Give the id of an attribute. Gephi finds a node's label by the id, and a measure's name may be unfit for one."""
    return name if name in _OWN_ATTRIBUTES else f"attribute{position}"


def _type_of(column: pl.Series) -> str:
    if column.dtype.is_float():
        return "double"
    if column.dtype.is_integer():
        return "long"
    return "boolean" if column.dtype == pl.Boolean else "string"


def _write_keys(file: IO[bytes], nodes: pl.DataFrame) -> None:
    for position, column in enumerate(nodes):
        described = f'attr.name="{_escaped_text(column.name)}" attr.type="{_type_of(column)}"'
        file.write(f'<key id="{_key(position, column.name)}" for="node" {described}/>\n'.encode())


def _write_nodes(file: IO[bytes], nodes: pl.DataFrame, id_prefix: str) -> None:
    elements = []
    for position, column in enumerate(nodes):
        value = pl.nth(position).cast(pl.String)
        if column.dtype == pl.String:
            value = value.str.replace_many(ESCAPES)
        elif column.dtype.is_float():
            value = value.str.replace("inf", "Infinity")  # the one spelling that both Java and Python read
        elements.append(pl.lit(f'<data key="{_key(position, column.name)}">') + value + pl.lit("</data>"))
    # The number comes last and has no name, so that the attributes keep their positions and can have any name.
    numbered = nodes.hstack([pl.int_range(1, nodes.height + 1, eager=True).alias("")])
    exporting.write_lines(file, numbered, f'<node id="{id_prefix}', pl.last(), '">', *elements, "</node>")
