"""The conditions under which a model inside a MiningModel's Segment holds."""

from collections.abc import Iterator

from lxml import etree

from xrm.errors import InputError
from xrm.formats.common.inputs import Input
from xrm.xml.parsing import Element

_PREDICATES = ("True", "False", "SimplePredicate", "SimpleSetPredicate", "CompoundPredicate")


def conditions_of(source: Input, model: Element) -> list[str]:
    """Give the `field=value` items that each basket of the model has. Raises InputError if no items can say that."""
    conditions: list[tuple[str, str]] = []
    for segment in model.iterancestors("{*}Segment"):
        own = _equations_of(source, segment)
        conditions += own
        segmentation = segment.getparent()
        if segmentation is not None and segmentation.get("multipleModelMethod") == "selectFirst":
            for earlier in segment.itersiblings("{*}Segment", preceding=True):
                if not _exclude_each_other(own, _equations_of(source, earlier)):
                    raise _not_read(source, segment, "holds only where no earlier segment does")
    return [f"{field}={value}" for field, value in dict.fromkeys(conditions)]


def _equations_of(source: Input, segment: Element) -> list[tuple[str, str]]:
    return [equation for predicate in _predicates_in(segment) for equation in _equations(source, predicate)]


def _predicates_in(element: Element) -> Iterator[Element]:
    return element.iterchildren(*(f"{{*}}{tag}" for tag in _PREDICATES))


def _equations(source: Input, predicate: Element) -> list[tuple[str, str]]:
    tag = etree.QName(predicate).localname
    if tag == "True":
        return []
    if tag == "SimplePredicate" and predicate.get("operator") == "equal":
        return [(predicate.get("field", ""), predicate.get("value", ""))]
    if tag == "CompoundPredicate" and predicate.get("booleanOperator") == "and":
        return _equations_of(source, predicate)
    raise _not_read(source, predicate, f"is chosen by a {tag} that is more than fields equal to values")


def _exclude_each_other(ours: list[tuple[str, str]], theirs: list[tuple[str, str]]) -> bool:
    their_values = dict(theirs)
    return any(their_values.get(field, value) != value for field, value in ours)


def _not_read(source: Input, element: Element, cause: str) -> InputError:
    return InputError(
        f"{source.name}, line {element.sourceline}: this segment {cause}. "
        "No set of items says so, and without the condition the rules would mean something else"
    )
