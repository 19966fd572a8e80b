"""Structure and datatypes, by libxml2 and the XSD. Keys span pieces, so they are left to the checks."""

import re
import threading
from collections import Counter
from dataclasses import dataclass, field

from lxml import etree

from xrm.base.messages import clipped, counted, quoted, suggestion
from xrm.checks.findings import FIELDS, Finding, Findings, Place
from xrm.model.schema import IDENTITY_CONSTRAINTS, NAMESPACE, VERSION, schema_text
from xrm.model.tags import QUERY, RULE
from xrm.xml.parsing import NAMESPACES, Element, local_name, parse, qualified, token
from xrm.xml.refusals import Refusal
from xrm.xml.xml_file import XmlFile

ROOT = Place(".", 0)
ANY_CHILD = "*"
"""The kind of a place that counts all the root's children, whatever their tags."""
TAGS = frozenset({kind.partition("[")[0] for kind in FIELDS} | {QUERY, RULE})
"""The tags that may stand under the root."""

_VERSION_SHOWN = 20  # characters; a real version has three
_MESSAGE_SHOWN = 400  # characters; libxml2 quotes a faulty value whole, however long

_FUNCTIONS = etree.XPath("*[not(self::x:extension)]/descendant::x:function[@arity]", namespaces=NAMESPACES)
_VERSION = re.compile(r"(?P<major>\d{1,9})(?:\.(?P<minor>\d{1,9}))?[.\d]*")
_STEP = re.compile(r"([^/\[]+)(?:\[(\d+)\])?")
_ATTRIBUTE = re.compile(r"Element '[^']*', attribute '([^']*)'")
_ABSENT_OR_UNKNOWN = {"SCHEMAV_CVC_COMPLEX_TYPE_3_2_1", "SCHEMAV_CVC_COMPLEX_TYPE_3_2_2", "SCHEMAV_CVC_COMPLEX_TYPE_4"}
_PLAINER = [
    (re.compile(r"\{urn:xrm:1\}|\[facet '\w+'\] "), ""),
    (re.compile(r"(is not accepted by the pattern '\[\+.*|must be \w+ than '-?INF'\.)"), "is not a finite number."),
    (re.compile(r"is not a valid value of the atomic type '(Prob-number|Ratio|Finite-number)'"), "is not a number"),
    (re.compile(r"is not a valid value of the atomic type 'Count'"), "is not a whole number of 0 or more"),
    (re.compile(r"The value ('' )?has a length of '0'.*"), "The value is empty."),
]

# A schema keeps its last errors, so each thread has its own; and libxml2 can crash if two are built at once.
_per_thread = threading.local()
_building = threading.Lock()


def _schema() -> etree.XMLSchema:
    """Give this thread's copy of the XSD, without the keys."""
    if not hasattr(_per_thread, "schema"):
        with _building:
            tree = parse(schema_text().encode())
            etree.strip_elements(tree, *IDENTITY_CONSTRAINTS)
            _per_thread.schema = etree.XMLSchema(tree)
    schema: etree.XMLSchema = _per_thread.schema
    return schema


def is_valid(root: Element) -> bool:
    """Tell whether the XSD, without its keys, accepts a piece."""
    return _schema().validate(root)


def require_xrm(file: XmlFile) -> None:
    """Refuse another language, or a later XRM, with one problem."""
    fault = _root_fault(file.root_name, file.root_attributes)
    if fault:
        code, message = fault
        raise Refusal(code, message, file.line_at(file.root_offset), file.excerpt(file.root_offset))


def _root_fault(tag: str, attributes: dict[str, str]) -> tuple[str, str] | None:
    """Give a code and a message, if the root is not that of an XRM that this xrm reads."""
    prefix, _, name = tag.rpartition(":")
    if name != "XRM":
        return "schema", f"this is not an XRM document: its root is {quoted(name)}"

    namespace = attributes.get(f"xmlns:{prefix}" if prefix else "xmlns", "")
    if namespace != NAMESPACE:
        if re.fullmatch(r"urn:xrm:\d+", namespace):
            return "unsupported-version", f"the namespace is {quoted(namespace)}, and this xrm reads {NAMESPACE}"
        return "schema", f'the root needs xmlns="{NAMESPACE}", but its namespace is {quoted(namespace)}'

    version = token(attributes.get("version"))
    if _version_number(version) > _version_number(VERSION):
        message = f"the document is XRM {clipped(version, _VERSION_SHOWN)}, and this xrm reads up to {VERSION}"
        return "unsupported-version", f"{message}; upgrade xrm"
    return None


def _version_number(version: str) -> tuple[int, int]:
    """Give a version's major and minor number. Any other text counts as 0.0, and is for the XSD to reject."""
    numbers = _VERSION.fullmatch(version)
    if not numbers:
        return 0, 0
    return int(numbers["major"]), int(numbers["minor"] or 0)


@dataclass
class Vetting:
    """What the schema made of one piece. Places count the piece's children, of any kind."""

    findings: Findings = field(default_factory=Findings)
    rejected: dict[int, str] = field(default_factory=dict)
    """The tag of each child that was taken out, by its position."""
    names: set[str] = field(default_factory=set)
    """The names that the rejected children may have declared. A reference to one is no second problem."""
    nameless: Counter[str] = field(default_factory=Counter)
    """How many children of each tag were rejected without a name."""

    def report(self, place: Place, message: str) -> None:
        """Add a finding against the schema."""
        self.findings.add(Finding("schema", place, message))

    def reject(self, child: Element, position: int) -> None:
        """Note that a child of the root has to be taken out."""
        if position in self.rejected:
            return
        tag = local_name(child)
        self.rejected[position] = tag
        possible_names = [child.get("id"), child.findtext(qualified("symbol")), child.text]
        names = set(map(token, possible_names)) - {""}
        self.names |= names
        if not names:
            self.nameless[tag] += 1


def vet(root: Element) -> Vetting:
    """Report what the schema rejects and take that out of the tree, so that the rest can be read and checked."""
    vetting = Vetting()
    schema = _schema()
    if schema.validate(root):
        _check_function_arities(root, vetting)
        return vetting

    children = list(root)
    for position, child in enumerate(children):
        _drop_stray_text(child, position, vetting)
        _replace_if_unknown(child, position, vetting)
    if vetting.findings.total:
        schema.validate(root)
    _report_errors(root, schema.error_log, vetting)

    # The rejected children are emptied first and removed last, since findings count positions among all children.
    for position in vetting.rejected:
        children[position].clear()
    _check_function_arities(root, vetting)
    for position in vetting.rejected:
        root.remove(children[position])
    return vetting


def plainer(message: str) -> str:
    """Give libxml2's message without its jargon."""
    for pattern, replacement in _PLAINER:
        message = pattern.sub(replacement, message)
    return clipped(message.strip(), _MESSAGE_SHOWN)


def _drop_stray_text(child: Element, position: int, vetting: Vetting) -> None:
    text = token(child.tail)
    if text:
        vetting.report(Place(ANY_CHILD, position), f"the text {quoted(text)} after this element belongs to none")
        child.tail = None


def _replace_if_unknown(child: Element, position: int, vetting: Vetting) -> None:
    """Let an empty extension stand in for a child of an unknown tag, since libxml2 would read no further."""
    tag = local_name(child)
    if tag in TAGS:
        return
    is_foreign = tag.startswith("{")
    hint = "; other namespaces go inside an extension" if is_foreign else suggestion(tag, sorted(TAGS))
    vetting.report(Place(ANY_CHILD, position), f"{quoted(tag)} cannot stand under XRM{hint}")
    vetting.reject(child, position)
    child.clear()
    child.tag = qualified("extension")


def _report_errors(root: Element, errors: etree._ListErrorLog, vetting: Vetting) -> None:
    """Report each cause of libxml2's errors once, and reject the children that cannot be read."""
    walker = _PathWalker(root)
    children = list(root)
    causes: set[tuple[str, str]] = set()
    for error in errors:
        named = _ATTRIBUTE.match(error.message)
        attribute = named[1] if named else ""
        path = error.path or ""
        element, positions = walker.follow(path)

        # One value can break several facets, and a misspelt attribute is both unknown and absent.
        cause = (path, "?" if error.type_name in _ABSENT_OR_UNKNOWN else attribute)
        if cause not in causes:
            causes.add(cause)
            vetting.report(_place(positions, attribute), error.message)

        is_row = len(positions) == 1 and local_name(element) in (QUERY, RULE)
        if is_row and attribute not in ("", "id"):
            element.attrib.pop(attribute, None)  # every other attribute of a row is optional, so the row can stay
        elif positions:
            vetting.reject(children[positions[0]], positions[0])


def _place(positions: list[int], attribute: str = "") -> Place:
    """Give the place that is reached from the root by taking the child at each position in turn."""
    if not positions:
        return ROOT
    child, *inner = positions
    steps = [f"*[{position + 1}]" for position in inner]
    if attribute and "{" not in attribute:  # an XPath without prefixes cannot name a foreign attribute
        steps.append(f"@{attribute}")
    return Place(ANY_CHILD, child, "/".join(steps))


class _PathWalker:
    """Follows the paths in libxml2's errors, such as /*/*[5]/*[2] or /p:XRM/p:atom[3], without a scan for each."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._children: dict[tuple[Element, str], list[tuple[int, Element]]] = {}

    def follow(self, path: str) -> tuple[Element, list[int]]:
        """Give the element at a path, and the position of each element on the way among its siblings."""
        element = self._root
        positions = []
        for name, number in _STEP.findall(path)[1:]:
            namesakes = self._children_named(element, name)
            index = int(number or 1) - 1
            if index >= len(namesakes):  # libxml2 shortens very long names
                break
            position, element = namesakes[index]
            positions.append(position)
        return element, positions

    def _children_named(self, parent: Element, name: str) -> list[tuple[int, Element]]:
        if (parent, name) not in self._children:
            namesakes = [(position, child) for position, child in enumerate(parent) if _is_named(child, name)]
            self._children[parent, name] = namesakes
        return self._children[parent, name]


def _is_named(element: Element, name: str) -> bool:
    if name in ("*", element.tag):
        return True
    return bool(element.prefix) and name == f"{element.prefix}:{etree.QName(element).localname}"


def _check_function_arities(root: Element, vetting: Vetting) -> None:
    """The model keeps a function's terms and not the arity that was claimed, so this check belongs to reading."""
    if next(root.iter(qualified("function")), None) is None:  # far quicker than the XPath
        return
    for function in _FUNCTIONS(root):
        claimed = int(function.get("arity").strip().lstrip("+0"))  # int() refuses thousands of leading zeros
        if claimed != len(function):
            terms = counted(len(function), "term")
            message = f"the function {quoted(function.get('symbol'))} states arity {claimed} but has {terms}"
            vetting.findings.add(Finding("arity-mismatch", _place(_positions_of(function)), message))


def _positions_of(element: Element) -> list[int]:
    """Give the position among its siblings of each element on the way down from the root to this element."""
    parent = element.getparent()
    if parent is None:
        return []
    return [*_positions_of(parent), parent.index(element)]
