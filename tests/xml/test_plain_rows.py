"""The short way against the general way, and both against libxml2 with the whole XSD."""

import io
import random
import re
from dataclasses import replace
from itertools import combinations

import polars as pl
import pytest
from lxml import etree

import xrm
from tests.conftest import XSD
from xrm.errors import InvalidDocument
from xrm.xml import locating, pieces, plain_rows, reader, spelling, writer

SCHEMA = etree.XMLSchema(file=XSD)
SCHEMA_LEVEL = {"schema", "duplicate-key", "dangling-reference", "not-well-formed", "limit-exceeded"}
NEVER = 10**9  # a shortest run that turns the short way off

ITEMS = ["tea", "R&amp;D", "é 字", " x "]
OPEN, CLOSE = "<open-parenthesis>(</open-parenthesis>", "<close-parenthesis>)</close-parenthesis>"


def atom_content(number):
    return f"<symbol>item</symbol><variable>t</variable><constant>{ITEMS[number]}</constant>"


def joined(numbers, connective="and"):
    first = f"<Formula><atom>{atom_content(numbers[0])}</atom></Formula>"
    if len(numbers) == 1:
        return first
    rest = joined(numbers[1:], connective)
    return f"<Formula>{OPEN}{first}<binary-connective>{connective}</binary-connective>{rest}{CLOSE}</Formula>"


def sample(rng):
    """A valid document about four independent items, whose rows have optional parts at random."""

    def maybe(text):
        return rng.choice([text, ""])

    def figures(size):
        return maybe(f' support="{0.5**size}"'), f' count="{16 >> size}"'

    def remarks():
        measures = maybe('<measure name="odds ratio">1</measure>') + maybe('<measure name="φ">-0.25</measure>')
        return measures + rng.choice(["", "", "<note/>", "<note></note>", '<note> a "b" </note>'])

    def name(itemset):
        return "q" + "".join(map(str, itemset))

    itemsets = [itemset for size in (1, 2, 3) for itemset in combinations(range(len(ITEMS)), size)]
    queries = []
    for itemset in itemsets:
        attributes = "".join(figures(len(itemset))) + maybe(' closed="true"') + maybe(' auxiliary="false"')
        short_form = "".join(f"<ref-atom>a{number}</ref-atom>" for number in itemset)
        queries.append((f'id="{name(itemset)}"{attributes}', rng.choice([short_form, short_form, joined(itemset)])))
    exists = f"{OPEN}<quantifier>Exist</quantifier><variable>u</variable>{CLOSE}"
    queries += [
        ('id="everyone"', ""),
        ('id="either"', joined([2, 0, 1], "or")),
        ('id="not"', f"<Formula><unary-connective>not</unary-connective>{OPEN}{joined([3])}{CLOSE}</Formula>"),
        ('id="some"', f"<Formula>{exists}{joined([3, 1], 'and').replace('>t<', '>u<', 1)}</Formula>"),
    ]
    rows = [
        f"<Frequent-Query {attributes}>{content}<ref-referential>r</ref-referential>{remarks()}</Frequent-Query>"
        for attributes, content in queries
    ]
    for number, itemset in enumerate(itemset for itemset in itemsets if len(itemset) > 1):
        support, count = figures(len(itemset))
        attributes = [maybe(f' id="rule {number}"'), support, maybe(' confidence="0.5"'), maybe(' lift="1"')]
        prefix = maybe("<quantifier>Forall</quantifier><variable>t</variable>")
        sides = f"<antecedent>{name(itemset[1:])}</antecedent><consequent>{name(itemset[:1])}</consequent>"
        start_tag = f"<Association-Rule{''.join(attributes)}{maybe(count)}>"
        rows.append(f"{start_tag}{prefix}{sides}{remarks()}</Association-Rule>")
    if rng.random() < 0.3:
        rng.shuffle(rows)
    if rng.random() < 0.3:
        rows = [re.sub(r"(?<!<note)><", ">\n\t<", row) for row in rows]
    declarations = [
        "<predicate><symbol>item</symbol><arity>2</arity></predicate>",
        *(f'<atom id="a{number}">{atom_content(number)}</atom>' for number in range(len(ITEMS))),
        '<Referential id="r" size="16"><variable>t</variable></Referential>',
    ]
    children = "".join(f"  {child}\n" for child in declarations + rows)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<XRM xmlns="urn:xrm:1" version="1.0">\n{children}</XRM>\n'


NUMBERS = [
    *["0", "1", "2", "-0", "-1", "+1", "01", "1.", ".5", "1.0", "1.00000000000000000001", "1.0001", "0.5.5", "0,5"],
    *["1e0", "1e", "1e999", "NaN", "INF", "-", "0x1", "1_0", "\u0661", " 1", "1 ", "1 1", "", "0." + "0" * 400 + "1"],
    *["9" * 15, "9007199254740991", "9007199254740992", "9" * 20, "9" * 400],
]
TEXTS = [
    *["true", "false", "True", "Forall", "Exist", "forall", "and", "xor", "not", "number", "q0", "a1", "r", "(", ")"],
    *[" ", "a  b", " q0", "q0 ", "\t", "\n", "\r", "\n  ", "\x00", "\x0b", "\x7f", "\x85", "\xa0", "\u2028", "\ufeff"],
    *["\ufffd", "\ufffe", "\uffff", "\U0010ffff", "\udcff", "\udced\udca0\udc80", "\udcc0\udcaf"],
    *["&", "&amp;", "&#113;0", "&#0;", "&nbsp;", "<", ">", '"', "'", "]]>", "<![CDATA[q0]]>", "<!-- -->", "="],
]
ATTRIBUTES = [' id="x"', ' count="1"', ' lift="1"', ' maximal="true"', ' xmlns=""', ' type="number"', ' x:y="1"']
WRAPPERS = [
    ("<!--", "-->"),
    ("<![CDATA[", "]]>"),
    ("<?hidden ", "?>"),
    ("<extension>", "</extension>"),
    ('<extension><o:any xmlns:o="urn:other">', "</o:any></extension>"),
    ('<extension><any xmlns="urn:other"><![CDATA[', "]]></any></extension>"),
    ("<View>", "</View>"),
    ("</XRM><!--", "--><XRM>"),
    ("stray", "text"),
]
VALUE = r'(?<==")[^"]*(?=")|(?<=>)[^<>\n]+(?=</)'
FIGURE = r'(?<=[">])-?[0-9.]+(?=["<])'
TAG_OR_LEAF = r"<([\w-]+)[^<>]*>[^<>]*</\1>|<[^<>]*>"


def edited(rng, text, pattern, edit):
    """Apply an edit to one match of the pattern after the root's tag."""
    found = rng.choice(list(re.compile(pattern).finditer(text, text.index("<predicate>"))))
    return text[: found.start()] + edit(found[0]) + text[found.end() :]


def wrapped(rng, text):
    starts = [found.start() for found in re.finditer(r"(?m)^  <|^</XRM", text)]
    start, end = sorted(rng.sample(starts, 2))
    before, after = rng.choice(WRAPPERS)
    copy = rng.choice([text[start:end], ""])
    return f"{text[:start]}{before}\n{text[start:end]}{after}\n{copy}{text[end:]}"


DAMAGES = {
    "nothing": lambda rng, text: text,
    "a number": lambda rng, text: edited(rng, text, FIGURE, lambda _: rng.choice(NUMBERS)),
    "a count": lambda rng, text: edited(rng, text, r'(?<=count=")\d+', lambda _: "17"),
    "a value": lambda rng, text: edited(rng, text, VALUE, lambda _: rng.choice(TEXTS)),
    "a value's end": lambda rng, text: edited(rng, text, VALUE, lambda value: value + rng.choice(TEXTS)),
    "between tags": lambda rng, text: edited(rng, text, ">", lambda end: end + rng.choice(TEXTS)),
    "an attribute": lambda rng, text: edited(rng, text, r"<\w[\w-]*", lambda tag: tag + rng.choice(ATTRIBUTES)),
    "dropped or doubled": lambda rng, text: edited(rng, text, TAG_OR_LEAF, lambda tag: tag * rng.choice([0, 2])),
    "a character": lambda rng, text: edited(rng, text, "(?s).", lambda _: rng.choice(["", "x", "\n", "/", " "])),
    "rows wrapped": wrapped,
    "cut short": lambda rng, text: text[: rng.choice([found.end() for found in re.finditer("\n", text)][2:])],
}


@pytest.fixture
def both_ways(monkeypatch):
    """Load bytes in one piece through libxml2, and in small pieces by the short way. Counts the rows of the latter."""
    piece_columns = plain_rows._piece_columns

    def counting(lines, prover):
        columns = piece_columns(lines, prover)
        load.plain_rows += len(lines) if columns else 0
        return columns

    def load(content, piece_bytes=2**18):
        results = []
        for shortest_run, size in (NEVER, NEVER), (2, piece_bytes):
            monkeypatch.setattr(plain_rows, "SHORTEST_RUN", shortest_run)
            monkeypatch.setattr(pieces, "PIECE_BYTES", size)
            with reader.opened("sample.xrm", io.BytesIO(content)) as loaded:
                results.append(loaded)
        return results

    load.plain_rows = 0
    monkeypatch.setattr(locating, "_ROWS_PER_SECTION", 3)
    monkeypatch.setattr(plain_rows, "_piece_columns", counting)
    return load


def libxml2_accepts(content):
    try:
        return SCHEMA.validate(etree.fromstring(content))
    except etree.XMLSyntaxError:
        return False


def assert_agreement(both_ways, content, piece_bytes=2**18):
    general, short = both_ways(content, piece_bytes)

    def places(loaded):
        return [(problem.code, problem.line, problem.xpath) for problem in loaded.problems]

    assert places(short) == places(general), content
    assert short.document == general.document, content
    has_schema_problem = any(problem.code in SCHEMA_LEVEL for problem in short.problems)
    assert has_schema_problem != libxml2_accepts(content), content
    return short


def try_damage(both_ways, damage, seed):
    rng = random.Random(seed)
    text = DAMAGES[damage](rng, sample(rng))
    text = text.replace("\n", rng.choice(["\n", "\n", "\r\n"]))
    return assert_agreement(both_ways, text.encode(errors="surrogateescape"), rng.choice([2**18, 2**18, 250]))


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_document_gets_the_same_problems_either_way(damage, both_ways):
    rounds = 6
    results = [try_damage(both_ways, damage, f"{damage} {number}") for number in range(rounds)]
    assert any(loaded.problems for loaded in results) == (damage != "nothing")
    assert both_ways.plain_rows > 2 * rounds


ONE_OF_EACH = [
    '<Frequent-Query id="q" support="0.5" count="1" closed="true" maximal="true" auxiliary="true">'
    '<ref-atom>a</ref-atom><ref-referential>r</ref-referential><measure name="m">1</measure><note>n</note>'
    "</Frequent-Query>",
    '<Association-Rule id="r" support="0.5" confidence="0.5" lift="1" count="1">'
    "<quantifier>Forall</quantifier><variable>t</variable><antecedent>q</antecedent><consequent>q</consequent>"
    "</Association-Rule>",
]


def test_the_pattern_accepts_no_value_that_the_xsd_rejects():
    """Every odd value is put in every place. Keys are left out of the XSD, since a line alone has dangling names."""
    tree = etree.parse(XSD)
    etree.strip_elements(tree, "{*}key", "{*}keyref", "{*}unique")
    schema = etree.XMLSchema(tree)
    values = [value for value in NUMBERS + TEXTS if not re.search("[\udc80-\udcff]", value)]
    lines = pl.Series(
        row[: found.start()] + value + row[found.end() :]
        for row in ONE_OF_EACH
        for found in re.finditer(VALUE, row)
        for value in values
    )
    plain = lines.filter(spelling.are_plain(lines))
    assert len(lines) / 10 < len(plain) < len(lines) / 2
    for line in plain:
        assert schema.validate(etree.fromstring(f'<XRM xmlns="urn:xrm:1" version="1.0">{line}</XRM>')), line


def test_the_spelling_has_every_attribute_that_the_xsd_has():
    tree = etree.parse(XSD)
    for rows, type_name in (spelling.QUERIES, "TFrequentQuery"), (spelling.RULES, "TRule"):
        declared = tree.xpath("*[@name=$name]//*[local-name()='attribute']/@name", name=type_name)
        assert [attribute.column for attribute in rows.attributes] == declared


@pytest.mark.parametrize(
    ("declared", "actual"),
    [("UTF-8", "utf-8-sig"), ("UTF-16", "utf-16"), ("GB18030", "gb18030"), ("ISO-8859-1", "utf-8"), ("UTF-8", "gbk")],
)
def test_encodings(declared, actual, both_ways):
    text = sample(random.Random(1)).replace("UTF-8", declared)
    assert_agreement(both_ways, text.encode(actual))


@pytest.mark.parametrize(
    "root",
    ['x:XRM xmlns:x="urn:xrm:1"', 'x:XRM xmlns:x="urn:xrm:1" xmlns="urn:other"'],
)
def test_plain_rows_outside_the_namespace_are_refused(root, both_ways):
    text = sample(random.Random(1)).replace('XRM xmlns="urn:xrm:1"', root).replace("</XRM", "</x:XRM")
    assert assert_agreement(both_ways, text.encode()).problems
    assert not both_ways.plain_rows


@pytest.mark.parametrize("around", ["<!--\n{rows}-->\n{root}", "{root}<!--\n{rows}-->", "{root}{rows}"])
def test_rows_outside_the_root_are_not_read(around, both_ways):
    root = sample(random.Random(1)).partition("\n")[2]
    rows = f"{ONE_OF_EACH[1]}\n" * 50
    loaded = assert_agreement(both_ways, around.format(root=root, rows=rows).encode(), piece_bytes=250)
    assert "r" not in loaded.document.rule_table["id"]


@pytest.mark.parametrize("negations", [250, 251, 252])
def test_the_limit_on_depth_is_the_same_either_way(negations, both_ways):
    formula = joined([0])
    for _ in range(negations):
        formula = f"<Formula><unary-connective>not</unary-connective>{OPEN}{formula}{CLOSE}</Formula>"
    row = f'<Frequent-Query id="deep">{formula}<ref-referential>r</ref-referential></Frequent-Query>\n'
    text = sample(random.Random(1)).replace("<Frequent-Query ", row + "<Frequent-Query ", 1)
    general, short = both_ways(text.encode())
    expected = ["limit-exceeded"] if negations > 251 else []
    assert [problem.code for problem in short.problems] == [problem.code for problem in general.problems] == expected


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_reindented_rows_take_the_short_way(line_break, both_ways):
    root = etree.fromstring(re.sub("<note/>|<note></note>", "", sample(random.Random(1))).encode())
    etree.indent(root)
    loaded = assert_agreement(both_ways, etree.tostring(root, encoding="utf-8").replace(b"\n", line_break.encode()))
    assert not loaded.problems
    assert both_ways.plain_rows == loaded.document.query_table.height + loaded.document.rule_table.height - 1


def test_white_space_that_is_a_value_stays(both_ways):
    text = re.sub("<note/>|<note></note>", "<note>\n  </note>", sample(random.Random(1)))
    text = text.replace("></Association-Rule>", ">\n</Association-Rule>")
    text = text.replace("<constant>tea</constant>", "<constant>\n\t</constant>")
    document = assert_agreement(both_ways, text.encode()).document
    assert "\n  " in document.query_table["note"]


@pytest.fixture
def document(file, monkeypatch):
    monkeypatch.setattr(plain_rows, "SHORTEST_RUN", 2)
    return xrm.read(file(sample(random.Random(2))))


def test_the_writer_spells_rows_plainly(document, file):
    content = writer.as_bytes(document)
    rows = pl.Series([line for line in content.decode().split("\n") if re.match("  <(Freq|Assoc)", line)])
    assert len(rows) == document.query_table.height + document.rule_table.height
    assert spelling.are_plain(rows.str.replace_all("&quot;", "")).all()
    assert libxml2_accepts(content)
    assert xrm.read(file(content)) == document


@pytest.mark.parametrize(
    ("column", "value"),
    [("id", ""), ("lift", float("nan")), ("measures", [{"name": "m", "value": float("inf")}])],
)
def test_the_writer_refuses_a_faulty_row_among_plain_rows(column, value, document):
    values = document.rule_table[column].to_list()
    values[6] = value
    table = document.rule_table.with_columns(pl.Series(column, values, document.rule_table[column].dtype))
    with pytest.raises(InvalidDocument) as refused:
        writer.as_bytes(replace(document, rule_table=table))
    ((code, xpath),) = {(problem.code, problem.xpath) for problem in refused.value.problems}
    assert code == "schema"
    assert xpath.startswith("/XRM/Association-Rule[7]")


def test_the_writer_refuses_a_faulty_formula_in_a_plain_row(document):
    nameless = xrm.plugin.Atom("item", (xrm.plugin.Variable("t"), xrm.plugin.Variable("")))
    with pytest.raises(InvalidDocument, match="empty"):
        writer.as_bytes(replace(document, query_formulas={**document.query_formulas, "either": nameless}))
