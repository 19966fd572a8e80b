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
from xrm.xml.source import Refusal, Source

ROOT = Place(".", 0)
ANY_CHILD = "*"
TAGS = frozenset({kind.partition("[")[0] for kind in FIELDS} | {QUERY, RULE})

_FUNCTIONS = etree.XPath("*[not(self::x:extension)]/descendant::x:function[@arity]", namespaces=NAMESPACES)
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
_per_thread, _building = threading.local(), threading.Lock()


def _schema() -> etree.XMLSchema:
    if not hasattr(_per_thread, "schema"):
        with _building:
            tree = parse(schema_text().encode())
            etree.strip_elements(tree, *IDENTITY_CONSTRAINTS)
            _per_thread.schema = etree.XMLSchema(tree)
    schema: etree.XMLSchema = _per_thread.schema
    return schema


def require_xrm(source: Source) -> None:
    """Refuse another language, or a later XRM, with one problem."""
    prefix, _, name = source.root_name.rpartition(":")
    namespace = source.root_attributes.get(f"xmlns:{prefix}" if prefix else "xmlns", "")
    version = token(source.root_attributes.get("version"))
    is_newer = re.fullmatch(r"(\d{1,9})(?:\.(\d{1,9}))?[.\d]*", version)
    code = "unsupported-version"
    if name != "XRM":
        code, message = "schema", f"this is not an XRM document: its root is {quoted(name)}"
    elif namespace != NAMESPACE and re.fullmatch(r"urn:xrm:\d+", namespace):
        message = f"the namespace is {quoted(namespace)}, and this xrm reads {NAMESPACE}"
    elif namespace != NAMESPACE:
        code, message = "schema", f'the root needs xmlns="{NAMESPACE}", but its namespace is {quoted(namespace)}'
    elif is_newer and (int(is_newer[1]), int(is_newer[2] or 0)) > tuple(map(int, VERSION.split("."))):
        message = f"the document is XRM {clipped(version, 20)}, and this xrm reads up to {VERSION}; upgrade xrm"
    else:
        return
    raise Refusal(code, message, source.line_at(source.root_offset), source.excerpt(source.root_offset))


@dataclass
class Vetting:
    """What the schema made of one piece. Places count the piece's children, of any kind."""

    findings: Findings = field(default_factory=Findings)
    rejected: dict[int, str] = field(default_factory=dict)
    """The tag of each child that was taken out, by its position."""
    names: set[str] = field(default_factory=set)
    nameless: Counter[str] = field(default_factory=Counter)


def vet(root: Element) -> Vetting:
    """Report what the schema rejects and take it out of the tree, so that the rest can be read and checked."""
    vetting = Vetting()
    schema = _schema()
    if schema.validate(root):
        _check_function_arities(root, vetting)
        return vetting
    children = list(root)
    for position, child in enumerate(children):
        if child.tail and token(child.tail):
            message = f"the text {quoted(token(child.tail))} after this element belongs to none"
            vetting.findings.add(Finding("schema", Place(ANY_CHILD, position), message))
            child.tail = None
        if (tag := local_name(child)) not in TAGS:
            # libxml2 reads no further than an unexpected child, so something harmless stands in for it.
            hint = "; other namespaces go inside an extension" if tag[0] == "{" else suggestion(tag, sorted(TAGS))
            message = f"{quoted(tag)} cannot stand under XRM{hint}"
            vetting.findings.add(Finding("schema", Place(ANY_CHILD, position), message))
            _reject(child, position, vetting)
            child.clear()
            child.tag = qualified("extension")
    if vetting.findings.total:
        schema.validate(root)
    _report_errors(root, schema.error_log, vetting)
    for position in vetting.rejected:
        children[position].clear()
    _check_function_arities(root, vetting)
    for position in vetting.rejected:
        root.remove(children[position])
    return vetting


def _reject(child: Element, position: int, vetting: Vetting) -> None:
    if position not in vetting.rejected:
        vetting.rejected[position] = local_name(child)
        names = {token(text) for text in (child.get("id"), child.findtext(qualified("symbol")), child.text)} - {""}
        vetting.names |= names
        vetting.nameless[local_name(child)] += not names


def _report_errors(root: Element, errors: etree._ListErrorLog, vetting: Vetting) -> None:
    walker, seen = _PathWalker(root), set[tuple[str, str]]()
    for error in errors:
        named = _ATTRIBUTE.match(error.message)
        attribute = named[1] if named else ""
        # One value can break several facets, and a misspelt attribute is both unknown and absent.
        cause = (error.path or "", "?" if error.type_name in _ABSENT_OR_UNKNOWN else attribute)
        element, positions = walker.follow(cause[0])
        if cause not in seen:
            seen.add(cause)
            steps = [f"*[{position + 1}]" for position in positions[1:]]
            steps += [f"@{attribute}"] if attribute and "{" not in attribute else []
            place = Place(ANY_CHILD, positions[0], "/".join(steps)) if positions else ROOT
            vetting.findings.add(Finding("schema", place, error.message))
        if len(positions) == 1 and attribute not in ("", "id") and local_name(element) in (QUERY, RULE):
            element.attrib.pop(attribute, None)  # every other attribute of a row is optional, so the row can stay
        elif positions:
            _reject(walker.children(root, "*")[positions[0]][1], positions[0], vetting)


def plainer(message: str) -> str:
    """libxml2's message without its jargon."""
    for pattern, replacement in _PLAINER:
        message = pattern.sub(replacement, message)
    return clipped(message.strip(), 400)


class _PathWalker:
    """Follows the paths in libxml2's errors, such as /*/*[5]/*[2] or /p:XRM/p:atom[3], without a scan for each."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._children: dict[tuple[Element, str], list[tuple[int, Element]]] = {}

    def children(self, parent: Element, name: str) -> list[tuple[int, Element]]:
        if (parent, name) not in self._children:
            self._children[parent, name] = [
                (position, child)
                for position, child in enumerate(parent)
                if name in ("*", child.tag)
                or (child.prefix and name == f"{child.prefix}:{etree.QName(child).localname}")
            ]
        return self._children[parent, name]

    def follow(self, path: str) -> tuple[Element, list[int]]:
        element, positions = self._root, []
        for name, number in _STEP.findall(path)[1:]:
            found = self.children(element, name)[int(number or 1) - 1 :][:1]
            if not found:  # libxml2 shortens very long names
                break
            position, element = found[0]
            positions.append(position)
        return element, positions


def _check_function_arities(root: Element, vetting: Vetting) -> None:
    """The model keeps a function's terms and not the arity that it claimed, so this check belongs to reading."""
    for function in _FUNCTIONS(root) if next(root.iter(qualified("function")), None) is not None else ():
        if (claimed := int(function.get("arity").strip().lstrip("+0"))) != len(function):
            top, *inner = [each.getparent().index(each) for each in [function, *function.iterancestors()][-2::-1]]
            place = Place(ANY_CHILD, top, "/".join(f"*[{position + 1}]" for position in inner))
            terms = counted(len(function), "term")
            message = f"the function {quoted(function.get('symbol'))} states arity {claimed} but has {terms}"
            vetting.findings.add(Finding("arity-mismatch", place, message))
