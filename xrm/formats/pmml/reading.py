"""From each AssociationModel of a PMML file to a listing."""

import io
import logging

import polars as pl
from lxml import etree

from xrm.base.messages import clipped, quoted
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.pmml.elements import Model, Parsed
from xrm.formats.pmml.segments import conditions_of
from xrm.kinds.itemsets import BASKET_VIEW, item_atom
from xrm.logic.formulas import Formula, conjunction
from xrm.model.declarations import View
from xrm.model.schema import MAX_COUNT
from xrm.model.tables import SIDES
from xrm.xml.refusals import Refusal, explain
from xrm.xml.xml_file import xml_file_of

log = logging.getLogger("xrm")

_DIGITS_SHOWN = 20  # as many as any true number has
_IN_SEGMENT = "\0"  # marks the ids that are made up here; no XML attribute can hold this character


def read(source: Input) -> list[Listing]:
    """Give a listing for each model."""
    parsed = _parse(source)
    root = etree.QName(parsed.root)
    if not parsed.models or root.localname != "PMML":
        raise source.error("there is no PMML AssociationModel here")
    for model in parsed.models:
        line = model.element.sourceline
        if etree.QName(model.element).namespace != root.namespace:
            raise source.error(
                "this is a GUHA model: its formulas and four-fold tables are not association rules", line
            )
        if model.is_of_version_1:
            raise source.error("this model is of PMML 1.1, whose elements are others; 2.0 and later are read", line)
    source.line_of = parsed.line_of
    return [_listing(source, model, number) for number, model in enumerate(parsed.models, 1)]


def _parse(source: Input) -> Parsed:
    try:
        with xml_file_of(io.BytesIO(source.content)) as vetted:
            data = vetted.read(0, vetted.size)
        return Parsed(data)
    except Refusal as refusal:
        raise source.error(str(refusal), refusal.line) from None
    except etree.XMLSyntaxError as error:
        raise source.error(explain(error)[1], error.lineno) from None


def _listing(source: Input, model: Model, number: int) -> Listing:
    items = model.table("Item")
    itemsets = model.table("Itemset")
    rules = model.table("AssociationRule")
    _check_references(source, items, itemsets, rules)
    _check_lengths(source, itemsets)
    _point_out_other_numbers(source, model, {"numberOfItemsets": itemsets.height, "numberOfRules": rules.height})
    names = _item_names(items, has_group_field=model.has_group_field)
    queries = _queries(itemsets, rules)

    sets = itemsets.select("id", "references")
    conditions = conditions_of(source, model.element)
    if conditions:
        # The view gives the figures their meaning. In the antecedents, the conditions also show, and hold in `apply`.
        condition_names = {_IN_SEGMENT + condition: condition for condition in conditions}
        names |= condition_names
        rules = rules.with_columns(antecedent=_IN_SEGMENT + pl.col("antecedent"))
        with_conditions = pl.col("references").list.concat(pl.lit(list(condition_names)))
        sets = pl.concat([sets, sets.select(id=_IN_SEGMENT + pl.col("id"), references=with_conditions)])

    size = _number(source, model, "numberOfTransactions")
    minconf = _number(source, model, "minimumConfidence") or None
    algorithm = model.element.get("algorithmName")
    return Listing(
        lambda ids: ids.to_frame("id").join(sets, "id", "left", maintain_order="left")["references"],
        rules=rules if rules.height or minconf else None,
        queries=queries,
        atom_of=lambda id: item_atom(names[id]),
        view=_segment_view(number, conditions) if conditions else BASKET_VIEW,
        size=int(size) if size and 0 < size <= MAX_COUNT else None,
        minsup=_number(source, model, "minimumSupport"),
        minconf=minconf,
        parameters=(("source-algorithm", algorithm),) if algorithm else (),
    )


def _check_references(source: Input, items: pl.DataFrame, itemsets: pl.DataFrame, rules: pl.DataFrame) -> None:
    """Check what PMML's schema does not: that ids are distinct, and that each reference finds its element."""
    id = pl.col("id")
    for table, tag in (items, "Item"), (itemsets, "Itemset"):
        source.refuse(table, ~id.is_first_distinct() | id.is_null(), f"is not an {tag} id of its own", "id")
    source.refuse(items, pl.col("value").is_null(), "is an Item without a value", "id")
    references = itemsets.select("line", id="references").explode("id", empty_as_null=False)
    source.refuse(references, ~id.is_in(items["id"].implode()), "is not the id of an Item", "id")
    for side in SIDES:
        is_known = pl.col(side).is_in(itemsets["id"].implode()).fill_null(False)
        source.refuse(rules, ~is_known, "is not the id of an Itemset", side)


def _check_lengths(source: Input, itemsets: pl.DataFrame) -> None:
    """Refuse an itemset that has more or fewer items than the itemset states, since its meaning is then in doubt."""
    stated = pl.col("numberOfItems").str.strip_chars().cast(pl.Float64, strict=False)
    differs = pl.col("numberOfItems").is_not_null() & stated.ne_missing(pl.col("references").list.len())
    source.refuse(itemsets, differs, "is an Itemset whose numberOfItems is not the number of its items", "id")


def _point_out_other_numbers(source: Input, model: Model, found: dict[str, int]) -> None:
    """Warn where the model has fewer elements than an attribute states, since results may have been lost."""
    for attribute, number in found.items():
        stated = model.element.get(attribute, "").strip()
        if stated.isdecimal() and float(stated) > number:
            log.warning(
                f"{source.name}: {attribute} is {clipped(stated, _DIGITS_SHOWN)}, but the model has only {number:,}"
            )


def _item_names(items: pl.DataFrame, *, has_group_field: bool) -> dict[str, str]:
    """Name each item, by its id. An item with a field says that the field has a category; its value is a label."""
    field = pl.col("field")
    value = pl.col("value")
    category = pl.col("category")
    if has_group_field and items["field"].drop_nulls().n_unique() <= 1:  # the one field holds the items themselves
        name = category.fill_null(value)
    else:
        is_whole_name = category.is_null() & ((value == field) | value.str.starts_with(field + "="))
        name = pl.when(field.is_null() | is_whole_name).then(value).otherwise(field + "=" + category.fill_null(value))
    return dict(items.select("id", name=name).iter_rows())


def _queries(itemsets: pl.DataFrame, rules: pl.DataFrame) -> pl.DataFrame:
    """Give the itemsets. A side is auxiliary if the side has no support, or if the model lists nothing but sides."""
    is_side = itemsets["id"].is_in(pl.concat(rules.select(SIDES).get_columns()).implode())
    is_auxiliary = pl.lit(is_side) & (pl.col("support").is_null() | is_side.all())
    return itemsets.select("line", "support", items="id", auxiliary=pl.when(is_auxiliary).then(True))


def _segment_view(number: int, conditions: list[str]) -> View:
    all_baskets: Formula = BASKET_VIEW.query  # type: ignore[assignment]
    return View(f"segment{number}", BASKET_VIEW.variables, conjunction([all_baskets, *map(item_atom, conditions)]))


def _number(source: Input, model: Model, attribute: str) -> float | None:
    text = model.element.get(attribute)
    try:
        return None if text is None else float(text)
    except ValueError:
        raise source.error(f"{attribute} is {quoted(str(text))}, which is no number") from None
