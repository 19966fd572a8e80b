import copy
import gzip
import random
import re
from itertools import combinations

import polars as pl
import pytest
from lxml import etree

import xrm
from tests.conftest import EXAMPLES, XSD
from xrm.base import limits
from xrm.cli.conformance import cases
from xrm.xml import pieces

SCHEMA_LEVEL = {"schema", "duplicate-key", "dangling-reference", "not-well-formed", "unsupported-version"}
BASKETS = (EXAMPLES / "baskets.xrm").read_text()


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    path = tmp_path_factory.mktemp("mined") / "mined.xrm"
    xrm.mine("apriori", EXAMPLES / "bike-shop.csv", min_count=1, minconf=0.3, max_consequent=2).write(path)
    assert path.stat().st_size > 3 * pieces.PIECE_BYTES
    return path.read_text()


def found(path):
    return [(problem.line, problem.code) for problem in xrm.validate(path)]


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


def prefixed(text):
    return re.sub(r"<(/?)(?=\w)", r"<\1p:", text).replace("xmlns=", "xmlns:p=")


def reordered(text):
    lines = text.splitlines()
    return "\n".join([*lines[:2], *lines[-2:1:-1], lines[-1]])


DECOYS = '<!-- <Association-Rule count="1"> <Frequent-Query id="x"> -->'
SPELLINGS = {
    "prefix": prefixed,
    "indented": lambda text: text.replace("><", ">\n\t<"),
    "one line": lambda text: text.replace("\n", ""),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "UTF-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
    "UTF-16BE": lambda text: text.replace("UTF-8", "UTF-16BE").encode("utf-16-be"),
    "Shift_JIS": lambda text: text.replace("UTF-8", "Shift_JIS").encode("shift_jis"),
    "comments": lambda text: text.replace("<antecedent>q", f"<antecedent>q{DECOYS}<?pi <atom id= ?>"),
    "CDATA": lambda text: text.replace("<ref-atom>a", "<ref-atom><![CDATA[a]]>"),
    "references": lambda text: text.replace(">q", ">&#x71;").replace('support="0', 'support=" &#48;'),
    "epilogue": lambda text: text + DECOYS * 9000,
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_reads_the_same(spelling, mined, file):
    assert xrm.read(file(SPELLINGS[spelling](mined))) == xrm.read(file(mined))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_has_the_same_problems(spelling, mined, file):
    start, middle, end = mined.rpartition(' lift="')
    faulty = start.replace("<consequent>q7<", "<bogus/><consequent>q7<", 1) + middle + "9" + end
    expected = [(problem.xpath, problem.code) for problem in xrm.validate(file(faulty))]
    assert [code for _, code in expected] == ["schema", "lift-mismatch"]
    assert [(problem.xpath, problem.code) for problem in xrm.validate(file(SPELLINGS[spelling](faulty)))] == expected


def test_spaces_around_a_key_are_not_part_of_it(file):
    assert found(file(BASKETS.replace(">q3<", ">\n\tq3 <").replace('id="a1"', 'id=" a1"'))) == []
    assert found(file(BASKETS.replace('id="q4"', 'id=" q1 "'))) == [(25, "duplicate-key")]


def test_children_in_any_order(mined, file):
    def rules(text):
        return sorted(xrm.read(file(text)).rules.rows())

    assert rules(reordered(mined)) == rules(mined)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_and_paths_are_right_in_a_long_file(newline, mined, file):
    lines = mined.replace("<predicate>", "\n" * 70_000 + "<predicate>", 1).split("\n")
    faults = {-2000: ("<antecedent>q", "<antecedent>Q"), -900: (' count="', ' count="x'), -3: (' lift="', ' lift="9')}
    for index, fault in faults.items():
        lines[index] = lines[index].replace(*fault)
    path = file(newline.join(lines))
    problems, tree = xrm.validate(path), etree.parse(path)
    codes = ["dangling-reference", "schema", "lift-mismatch"]
    assert [(problem.line, problem.code) for problem in problems] == [
        (len(lines) + n + 1, c) for n, c in zip(faults, codes, strict=True)
    ]
    values = [
        tree.xpath(f"string({re.sub('/(?!@)', '/x:', each.xpath)})", namespaces={"x": "urn:xrm:1"}) for each in problems
    ]
    assert [value[0] for value in values] == ["Q", "x", "9"]
    assert problems[0].message.endswith(f"did you mean '{values[0].lower()}'?")
    assert problems[1].excerpt.startswith(lines[-900].strip()[:100])


def test_a_broken_tag_far_into_a_file(mined, file):
    start, _, end = mined.rpartition("</antecedent>")
    assert found(file(f"{start}</antecedant>{end}")) == [(start.count("\n") + 1, "not-well-formed")]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ('size="400"', 'size="401"', "support-mismatch"),
        ('size="400"', 'size="many"', "schema"),
        (r'(id="q1" support=)"[\d.]+" count="\d+"', r'\1"0.5" count="200"', "confidence-mismatch"),
        (r'(id="q1" support=)"[\d.]+" count="\d+"', r'\1"0.005" count="2"', "confidence-mismatch"),
        (r'(id="q2" [^>]*count=")', r"\g<1>9", "impossible-count"),
        (r'<Frequent-Query id="q1" .*', "", "dangling-reference"),
        ('<Frequent-Query id="q1"', '<Frequent-Query ID="q1"', "schema"),
        (r'<Frequent-Query( id="q1" .*)Frequent-Query', r"<Frequent-query\1Frequent-query", "schema"),
        ('<atom id="a1">', '<atom id="b1">', "dangling-reference"),
        ("<arity>2", "<arity>3", "arity-mismatch"),
        ("<symbol>item</symbol><arity>", "<symbol>items</symbol><arity>", "dangling-reference"),
        ('Referential id="r"', 'Referential id="s"', "dangling-reference"),
        (">0.0025</minsup>", ">0.5</minsup>", "below-threshold"),
    ],
)
def test_one_cause_is_one_problem(old, new, code, mined, file):
    assert [found_code for _, found_code in found(file(re.sub(old, new, mined, count=1)))] == [code]


def test_every_problem_is_found_in_one_run(file):
    text = BASKETS.replace("<minsup", "<Cluster/>\n<minsup").replace('"0.45"', '"45%"').replace(">a3<", ">a9<", 1)
    text = text.replace('lift="1.7', 'lift="2.7').replace("<constant>bread</constant>", "")
    assert [code for _, code in found(file(text))] == [
        "arity-mismatch",
        "schema",
        "schema",
        "dangling-reference",
        "lift-mismatch",
    ]


@pytest.mark.parametrize("fault", ['lift="9', 'lift="x'])
def test_problems_past_the_cap_are_counted(fault, mined, file):
    *listed, rest = xrm.validate(file(mined.replace('lift="', fault)))
    assert len(listed) == limits.MAX_PROBLEMS
    assert (rest.code, rest.message) == (
        "too-many-problems",
        f"{mined.count('lift=') - 1000:,} more problems not listed",
    )


def test_read_raises_with_the_problems(file):
    path = file(BASKETS.replace(">q3<", ">q33<"))
    with pytest.raises(xrm.InvalidDocument, match="did you mean 'q3'") as raised:
        xrm.read(path)
    assert raised.value.problems == xrm.validate(path)


ROOT = '<XRM xmlns="urn:xrm:1" version="1.0">{}</XRM>'


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (lambda: BASKETS[:900], "not-well-formed"),
        (lambda: bytes(range(256)), "not-well-formed"),
        (lambda: "bread,milk\n", "not-well-formed"),
        (lambda: BASKETS.replace("bread", "pâté").encode("latin-1"), "not-well-formed"),
        (lambda: BASKETS.replace("UTF-8", "no-such"), "not-well-formed"),
        (lambda: gzip.compress(BASKETS.encode())[:300], "not-well-formed"),
        (lambda: ROOT.format("<attribute>&undeclared;</attribute>"), "not-well-formed"),
        (lambda: ROOT.format("") * 2, "not-well-formed"),
        (lambda: ROOT.format("<Formula>" * 200_000), "limit-exceeded"),
        (lambda: ROOT.format(f"<attribute>{'a' * 10_000_001}</attribute>"), "limit-exceeded"),
        (lambda: ROOT.format(f'<provenance tool="{"a" * 14_000_000}"/>'), "limit-exceeded"),
        (lambda: ROOT.format(f"<Query>{' ' * 70_000_000}</Query>"), "limit-exceeded"),
        (lambda: gzip.compress(b" " * 2**24) * 40, "limit-exceeded"),
    ],
)
def test_what_is_not_xrm_gets_one_problem(content, code, file):
    assert [found_code for _, found_code in found(file(content()))] == [code]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_doctype_is_refused_unread(encoding, file):
    secret = file("the secret", "secret.txt")
    doctype = f'<!-- first -->\n<!DOCTYPE XRM [<!ENTITY e SYSTEM "{secret.as_uri()}"> not even well-formed]>'
    assert found(file((doctype + ROOT.format("<attribute>&e;</attribute>")).encode(encoding))) == [
        (2, "doctype-forbidden")
    ]


def test_a_schema_location_is_not_followed(file):
    lenient = (
        '<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:xrm:1"><element name="XRM"/></schema>'
    )
    location = f"urn:xrm:1 {file(lenient, 'any.xsd').as_uri()}"
    hint = f'xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:schemaLocation="{location}"'
    assert found(file(ROOT.format("<Cluster/>").replace("version", f"{hint} version"))) == [(1, "schema")]


VALUES = [
    "",
    " ",
    "0",
    "1",
    "-1",
    "0.5",
    "1e",
    "1e999",
    "NaN",
    "true",
    "q1",
    " a ",
    "a",
    "r",
    "x",
    "and",
    "(",
    "number",
    "1.0",
]


def damage(root, rng):
    elements = list(root.iter(etree.Element))
    element, other = rng.choice(elements), rng.choice(elements)
    value = rng.choice([*VALUES, other.text or "", *other.attrib.values()])
    match rng.randrange(8):
        case 0 if element is not root:
            element.getparent().remove(element)
        case 1 if element is not root:
            element.addnext(copy.deepcopy(element))
        case 2 if other is not root:
            element.insert(rng.randint(0, len(element)), copy.deepcopy(other))
        case 3:
            element.tag = rng.choice([other.tag, "plain", "{urn:other}atom"])
        case 4 if element.attrib:
            del element.attrib[rng.choice(element.keys())]
        case 5:
            element.set(rng.choice([*element.keys(), *other.keys(), "id", "arity"]), value)
        case 6 if element is not root:
            element.tail = value
        case _:
            element.text = value


@pytest.mark.parametrize("seed", range(2))
def test_the_schema_verdict_is_that_of_libxml2(seed, file, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", [2**18, 300][seed % 2])
    rng, schema, verdicts = random.Random(seed), etree.XMLSchema(file=XSD), []
    valid = [case.document for case in cases() if not case.codes]
    for _ in range(300):
        root = etree.parse(rng.choice(valid)).getroot()
        for _ in range(rng.choice([1, 1, 2, 4])):
            damage(root, rng)
        path = file(etree.tostring(root))
        verdicts.append(schema.validate(etree.parse(path)))
        assert SCHEMA_LEVEL.isdisjoint(code for _, code in found(path)) == verdicts[-1], path.read_text()
    assert 20 < sum(verdicts) < 280


def test_damaged_bytes_never_raise(file, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 200)
    rng = random.Random(5)
    for _ in range(300):
        content = bytearray(BASKETS.encode())
        at = rng.randrange(len(content))
        content[at : at + rng.choice([0, 1, 30])] = rng.choice(
            [b"", b"<", b">", b"<!--", b"]]>", b"\xff", b"\0", b'"', b"&"]
        )
        try:
            is_well_formed = etree.fromstring(bytes(content)) is not None
        except etree.XMLSyntaxError:
            is_well_formed = False
        codes = {code for _, code in found(file(bytes(content)))}
        assert "not-well-formed" not in codes if is_well_formed else codes


def truthful(rng):
    """Count a random database by brute force, then round the figures and leave some out."""
    size, precision, stated = rng.randint(0, 12), rng.choice([None, None, 0, 1, 2, 4]), rng.choice([0.3, 0.7, 1])
    facts = {(x, y, c) for x in range(size) for y in range(2) for c in "abc" if rng.random() < 0.6}
    atoms = [(y, c) for y in "yz" for c in "abc"] + [("y", "a")]
    lists = [rng.choices(range(len(atoms)), k=rng.randint(0, 3)) for _ in range(8)]
    lists += [left + right for left, right in combinations(lists[:3], 2)]

    def holds(x, members):
        ways = [{"y": y, "z": z} for y in range(2) for z in range(2)]
        return any(all((x, way[atoms[n][0]], atoms[n][1]) in facts for n in members) for way in ways)

    def figure(value):
        return value if rng.random() < stated else None

    def ratio(top, bottom):
        return figure(top / bottom if precision is None else round(top / bottom, precision)) if bottom else None

    answers = [{x for x in range(size) if holds(x, members)} for members in lists]
    queries = [
        (members, figure(len(found)), ratio(len(found), size)) for members, found in zip(lists, answers, strict=True)
    ]
    rules, confidences = [], [1]
    for left, right in [*combinations(range(3), 2), *(rng.choices(range(len(lists)), k=2) for _ in range(8))]:
        a, c, both = len(answers[left]), len(answers[right]), len(answers[left] & answers[right])
        rules.append((left, right, figure(both), ratio(both, size), ratio(both, a), ratio(both * size, a * c)))
        confidences += [both / a] if a else []
    terms = [(xrm.plugin.Variable("x"), xrm.plugin.Variable(y), xrm.plugin.Constant(c)) for y, c in atoms]
    return xrm.Document(
        predicates=[xrm.plugin.Predicate("p", 3)],
        atoms=[xrm.plugin.DeclaredAtom(f"a{n}", xrm.plugin.Atom("p", each)) for n, each in enumerate(terms)],
        referentials=[xrm.plugin.Referential("r", variables=("x",), size=figure(size), precision=precision)],
        minconfs=[xrm.plugin.Threshold(min(confidences))],
        query_table=pl.DataFrame(queries, ["atoms", "count", "support"], orient="row"),
        rule_table=pl.DataFrame(
            rules, ["antecedent", "consequent", "count", "support", "confidence", "lift"], orient="row"
        ),
    )


def test_a_truthful_document_is_never_rejected(tmp_path):
    rng = random.Random(3)
    for _ in range(150):
        truthful(rng).write(tmp_path / "out.xrm")
        assert xrm.validate(tmp_path / "out.xrm") == []
