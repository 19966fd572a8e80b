import csv
import http.server
import io
import json
import os
import random
import subprocess
import sys
import threading

import pytest
from lxml import etree, html
from saxonche import PySaxonProcessor

import xrm
from tests.conftest import EXAMPLES, need
from xrm.querying.downlevel import NotXPath1
from xrm.querying.scripts import RECIPES
from xrm.querying.trees import tree_of
from xrm.querying.xpath import XPath

BASKETS = EXAMPLES / "baskets.xrm"
AWKWARD = ['=1+"2"', "<b>é"]


@pytest.fixture(scope="module")
def mined():
    rng = random.Random(4)
    return xrm.mine(
        "apriori", [rng.sample([*AWKWARD, *"abcd"], rng.randint(1, 4)) for _ in range(40)], min_count=3, minconf=0.4
    )


SAME_EVERYWHERE = [
    "//Association-Rule[@confidence > 0.6]/antecedent",
    "count(/XRM/Association-Rule[@confidence >= 0.5 and @lift < 1 or @count = 3])",
    "XRM/Frequent-Query[count(ref-atom) = 3][last()]/@id",
    "//Frequent-Query[ref-atom = //atom[constant = 'a']/@id]/@count",
    "(//Association-Rule)[2]/following-sibling::*[1]/@support",
    "//Association-Rule[@count * 2 - 1 > 10 div 2][not(@id)]/consequent/text()",
    "//Association-Rule[@size + 1 < 2]",
    "sum(//xrm:Frequent-Query/@count) div 8",
    "//atom[starts-with(constant, '<') or contains(constant, '+')]/@id | //Referential/@size",
    "string(//Referential[exists(@size)]/../minconf)",
    "//ref-atom[. = 'a1'][2]",
    "max(//Association-Rule/@lift)",
    "//nothing",
]
FIGURES = [
    "//Association-Rule[@lift > @count div 4]/@lift",
    "//Frequent-Query[@count > ../Frequent-Query[9]/@count]/@id",
    "//*[@confidence = ../minconf]/@count",
    "//@lift[. = //Association-Rule[1]/@lift]",
    "//Association-Rule[@count = //Frequent-Query[@count > 5]/@count]/@count",
    "count(//Association-Rule[@lift > max(//nothing/@lift)])",
]


@pytest.mark.parametrize("expression", SAME_EVERYWHERE + FIGURES)
def test_every_engine_gives_the_same_answer(expression, mined):
    def texts(items):
        return ["".join(item.itertext()) if etree.iselement(item) else str(item).removesuffix(".0") for item in items]

    path, tree = XPath(expression), tree_of(mined)
    expected = path.items_by_libxml2(tree, {})
    assert path.items_by_elementpath(tree.root, {}) == expected
    assert path.items_by_saxon(tree, {}) == expected
    if expression in SAME_EVERYWHERE:  # Saxon-HE has no schema types, so it would compare two figures as text
        saxon = PySaxonProcessor(license=False)
        engine = saxon.new_xpath_processor()
        engine.declare_namespace("", "urn:xrm:1"), engine.declare_namespace("xrm", "urn:xrm:1")
        engine.set_context(xdm_item=saxon.parse_xml(xml_text=tree.data.decode(), encoding="utf-8"))
        assert [item.string_value for item in engine.evaluate(expression) or ()] == texts(expected)


def random_xpath(rng):
    """Mostly within XPath 1.0, with references followed, aggregates, positions, and steps up and sideways."""
    pick = rng.choice

    def rows(depth):
        start = pick(["//", "//", "/XRM/", "/*/", "/XRM[minconf]/", "//*/"])
        name = pick(["Association-Rule", "Association-Rule", "Frequent-Query", "Frequent-Query", "atom", "*"])
        return start + name + "".join(f"[{condition(depth)}]" for _ in range(rng.randint(0, 2) if depth else 0))

    def figures(depth):
        return pick([f"{rows(depth)}/@count", f"{rows(depth)}/@lift", "//minconf", "//@size", "//@count"])

    def texts(depth):
        step = pick(["@id", "@id", "antecedent", "ref-atom", "ref-atom/text()", "constant"])
        return pick([f"{rows(depth)}/{step}"] * 4 + ["//@version", "/XRM/@version", "//@id | //constant"])

    def condition(depth):
        relation = pick(["=", "<", ">=", "!="])
        return pick(
            [
                lambda: f"@count {relation} {rng.randint(3, 9)}",
                lambda: f"{pick(['@count', '@lift'])} {relation} {pick(['max', 'min', 'count'])}({figures(depth - 1)})",
                lambda: f"@confidence {relation} {figures(depth - 1)}",
                lambda: f"{pick(['@id', 'antecedent', 'ref-atom'])} {pick(['=', '=', '!='])} {texts(depth - 1)}",
                lambda: f"{texts(depth - 1)} = consequent",
                lambda: f"{pick(['exists', 'empty', 'not'])}({rows(depth - 1)})",
                lambda: pick(["2", "last()", "position() < 9", "count(ref-atom)", "ref-atom[2]", "constant = 'a'"]),
                lambda: pick(["../minconf", "following-sibling::atom", "@count > ../Frequent-Query[9]/@count"]),
            ]
        )()

    anything = pick([rows, figures, texts])(2)
    return pick(
        [
            anything,
            f"{pick(['count', 'exists'])}({anything})",
            f"{pick(['max', 'min', 'distinct-values'])}({figures(2)})",
            f"count(distinct-values({texts(2)}))",
            f"sum({rows(2)}/@count) + count({anything}) * 2",
        ]
    )


def test_pieces_and_parts_worked_out_once_change_no_answer(monkeypatch):
    monkeypatch.setattr("xrm.xml.pieces.PIECE_BYTES", 600)
    document = xrm.mine("apriori", [[*each] for each in ["abc", "abc", "ab", "ab", "ab", "bc", "ac", "a"]], min_count=2)
    rng, whole, in_pieces = random.Random(1), tree_of(document), 0
    for expression in (random_xpath(rng) for _ in range(250)):
        path, tree = XPath(expression), tree_of(document)
        try:
            found = path.items_by_libxml2(tree, {})
        except NotXPath1:
            continue
        in_pieces += "root" not in vars(tree)
        expected = path.items_by_elementpath(whole.root, {})
        assert [etree.tostring(each) if etree.iselement(each) else each for each in found] == [
            etree.tostring(each) if etree.iselement(each) else each for each in expected
        ], expression
        assert path.items_by_saxon(whole, {}) == expected, expression
    assert in_pieces > 40


@pytest.mark.parametrize(
    "expression",
    [
        "//@a != //@count",
        "//@id < 'q3'",
        "//@absent + 1",
        "//@closed = 'true'",
        "/",
        "max(//@id)",
        "0.1 + 0.2 = 0.3",
        "//XRM/..",
    ],
)
def test_what_differs_in_xpath_1_is_not_given_to_libxml2(expression, mined):
    with pytest.raises(NotXPath1):
        XPath(expression).items_by_libxml2(tree_of(mined), {})


def test_figures_are_numbers_however_they_are_spelt(file):
    text = BASKETS.read_text().replace('"0.2" confidence', '"2e-1" confidence')
    for path in file(text), file(text.replace('count="9"', 'count="+09"'), "signed.xrm"):
        assert xrm.xpath(path, "//Frequent-Query[@support = ../Association-Rule/@support]/@id") == ["q4"]
        assert xrm.xpath(path, "//Association-Rule[@support = max(//Association-Rule/@support)]/@count") == [4]
        assert xrm.xpath(path, "//Frequent-Query[@count < ../Referential/@size]/@count") == [8, 9, 5, 4]
        assert xrm.xpath(path, "sort(//Frequent-Query, (), function($q) { $q/@count }) ! string(@id)") == [
            "q4",
            "q3",
            "q1",
            "q2",
        ]


def test_values_lists_and_variables():
    document = xrm.read(BASKETS)
    assert document.xpath("count(//Frequent-Query[@count >= $least])", least=5) == 3
    assert document.xpath("//atom[constant = $item]/@id", item="' or '1' = '1") == []
    assert document.xpath("distinct-values(//ref-referential)") == ["r"]
    assert document.xpath("map { 'most': max(//@count), 'ids': array { //atom/@id } }") == [
        {"most": 9, "ids": ["a1", "a2", "a3"]}
    ]


def test_the_command_prints_rules_three_ways(cli):
    arguments = "query", BASKETS, "//Association-Rule[@confidence >= $c]", "--param", "c=0.8"
    assert cli(*arguments).out.endswith("4  bread, butter => milk\n")
    assert etree.XML(cli(*arguments, "--format", "xml").out).get("count") == "4"
    (rule,) = json.loads(cli(*arguments, "--format", "json").out)
    assert (rule["antecedent"], rule["confidence"]) == (["bread", "butter"], 0.8)
    assert cli("query", BASKETS, "//nothing") == (0, "", "")


SHEET = """<xsl:stylesheet version="{}" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
{}
<xsl:template match="/">{}</xsl:template></xsl:stylesheet>"""


def test_a_syntax_error_names_its_position(cli, file):
    assert "column 13" in cli("query", BASKETS, "//atom[@id =]").err
    assert "line 2" in cli("query", BASKETS, "--xquery", file("1 +\n2 2", "q.xq")).err
    assert (
        "s.xsl:3"
        in cli("transform", BASKETS, file(SHEET.format("1.0", "", '<xsl:value-of select="1 +"/>'), "s.xsl")).err
    )
    assert (
        "line 3"
        in cli("transform", BASKETS, file(SHEET.format("3.0", "", '<xsl:value-of select="1 +"/>'), "s.xsl")).err
    )


@pytest.mark.parametrize("expression", ["math:exp(1000)", "serialize(//minsup)"])
def test_the_engines_own_failures_are_errors(expression, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "saxonche", None)
    assert cli("query", BASKETS, expression).err.startswith("xrm: error: XPath")


def test_without_the_extra_the_message_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "saxonche", None)
    status, _, err = cli("query", BASKETS, "--xquery", RECIPES / "best-csv.xq")
    assert status == 2
    assert "pip install '.[xquery]'" in err


def test_a_result_that_is_xrm_is_validated(cli, file):
    output, script = (
        file("as it was"),
        file('<XRM xmlns="urn:xrm:1" version="1.0">{ //Association-Rule }</XRM>', "q.xq"),
    )
    status, _, err = cli("query", BASKETS, "--xquery", script, "-o", output)
    assert (status, output.read_text()) == (1, "as it was")
    assert "dangling-reference" in err


def run_recipe(engine, name, path, parameters, tmp_path):
    pairs = [f"{key}={value}" for key, value in parameters.items()]
    if engine == "basex":
        need("basex")
        return subprocess.run(
            ["basex", "-w", "-i", path, *(f"-b{pair}" for pair in pairs), RECIPES / f"{name}.xq"],
            capture_output=True,
            check=True,
            env={**os.environ, "LC_ALL": "C.UTF-8", "HOME": str(tmp_path)},
        ).stdout
    if engine == "xsltproc":
        need("xsltproc")
        bound = [part for pair in parameters.items() for part in ("--stringparam", *map(str, pair))]
        return subprocess.run(
            ["xsltproc", *bound, RECIPES / f"{name}.xsl", path], capture_output=True, check=True
        ).stdout
    if engine == "xquery":
        return xrm.xquery(path, RECIPES / f"{name}.xq", parameters=parameters)
    sheet = tmp_path / "sheet.xsl"
    sheet.write_text((RECIPES / f"{name}.xsl").read_text().replace('version="1.0"', f'version="{engine}"'))
    return xrm.transform(path, sheet, parameters=parameters)


@pytest.mark.parametrize("form", ["short", "full"])
@pytest.mark.parametrize("engine", ["1.0", "3.0", "xquery", "xsltproc", "basex"])
def test_recipes(engine, form, mined, tmp_path):
    path = tmp_path / "in.xrm"
    xrm.in_form(mined, form).write(path)
    rules = [(", ".join(a), ", ".join(c), confidence, lift) for a, c, _, confidence, lift, _ in mined.rules.rows()]
    best = sorted(rules, key=lambda rule: -rule[3])[:12]

    def run(name, /, **parameters):
        return run_recipe(engine, name, path, parameters, tmp_path)

    _, *rows = csv.reader(io.StringIO(run("best-csv", top=12).decode()))
    assert [(a.lstrip("'"), c.lstrip("'"), float(lift)) for a, c, _, _, lift in rows] == [
        (a, c, lift) for a, c, _, lift in best
    ]
    assert not any(cell.startswith("=") for row in rows for cell in row)
    cells = html.fromstring(run("best-html", top=12).decode()).xpath("//td[1]/text()")
    assert cells == [f"{a} => {c}" for a, c, *_ in best]
    assert run("mentioning", name="d").decode().splitlines() == [f"{a} => {c}" for a, c, *_ in rules if "d" in a + c]
    (tmp_path / "out.xrm").write_bytes(run("smaller", minconf=0.6))
    smaller = xrm.read(tmp_path / "out.xrm")
    assert smaller.rules.equals(mined.rules.filter(mined.rules["confidence"] >= 0.6))
    assert smaller.query_table.height < mined.query_table.height


def test_both_libraries_print_formulas_alike():
    path = EXAMPLES / "professors.xrm"
    text = xrm.transform(path, RECIPES / "mentioning.xsl", parameters={"name": "Store"})
    assert text == xrm.xquery(path, RECIPES / "mentioning.xq", parameters={"name": "Store"})
    assert text.startswith(b'(exists y: exists s: (Sale(x, y, s, "June") and Prod(pid: y, kind: "dairy"))) => ')


SECRET = SHEET.format("1.0", '<xsl:template match="/" priority="9">swordfish</xsl:template>', "")
FETCH = SHEET.format("3.0", "", """<xsl:copy-of select="doc(''URI'')"/>""")
CONFIGURATION = '<configuration xmlns="http://saxon.sf.net/ns/configuration" edition="HE"/>'
EXSLT = 'xmlns:e="http://exslt.org/common" xsl:extension-element-prefixes="e"'
READS = [
    "unparsed-text('URI')",
    "string(doc('URI'))",
    "json-doc('URI')",
    "collection('URI')",
    "function-lookup(QName('http://www.w3.org/2005/xpath-functions', 'unparsed-text'), 1)('URI')",
    """parse-xml('<!DOCTYPE a [<!ENTITY e SYSTEM "URI">]><a>' || codepoints-to-string(38) || 'e;</a>')""",
    "transform(map { 'stylesheet-location': 'URI', 'source-node': . })?output",
    f"""transform(map {{ 'source-node': ., 'stylesheet-text': '{FETCH}', 'vendor-options':
        map {{ QName('http://saxon.sf.net/', 'configuration'): parse-xml('{CONFIGURATION}') }} }})?output""",
    "environment-variable('XRM_TEST_SECRET')",
]


@pytest.fixture
def targets(file, monkeypatch):
    """A file and a loopback server of the test's own, and the requests that the server got."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    monkeypatch.setenv("XRM_TEST_SECRET", "swordfish")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield [file(SECRET, "secret.xml").as_uri(), f"http://127.0.0.1:{server.server_port}/"], requests
        server.shutdown()


def test_scripts_are_closed_by_default(targets, cli, file, tmp_path):
    uris, requests = targets
    written = tmp_path / "written.txt"
    for uri in uris:
        runs = []
        for read in (each.replace("URI", uri) for each in READS):
            runs += [cli("query", BASKETS, read), cli("query", BASKETS, "--xquery", file(read, "q.xq"))]
        for version in "1.0", "3.0":
            for top, body in [
                ("", f"""<xsl:value-of select="document('{uri}')"/>"""),
                (
                    "",
                    f"""<xsl:copy-of _select="{{'trans' || 'form'}}(map {{{{ 'stylesheet-location': '{uri}' }}}})"/>""",
                ),
                (f'<xsl:include href="{uri}"/>', ""),
                ("", f'<xsl:result-document href="{written.as_uri()}">x</xsl:result-document>'),
                (
                    "",
                    f'<e:document {EXSLT} href="{written}">x</e:document>',
                ),
            ]:
                runs.append(cli("transform", BASKETS, file(SHEET.format(version, top, body), "s.xsl")))
        assert [run for run in runs if "swordfish" in run.out + run.err] == []
    assert requests == []
    assert not written.exists()


@pytest.mark.parametrize(
    "script",
    [
        "1 -transform (: :) (map {})",
        "Q{urn:any}transform#1",
        "function-lookup(xs:QName('a'), 1)",
        "import module 'urn:m' at '&#100;ata:,x'; 1",
    ],
)
def test_what_could_lift_the_limits_is_refused(script, file):
    with pytest.raises(xrm.InputError, match="no limit applies"):
        xrm.xquery(BASKETS, file(script, "q.xq"))


def test_the_user_can_open_a_script(targets, cli, file):
    uri = targets[0][0]
    assert "swordfish" in cli("query", BASKETS, "--xquery", file(f"doc('{uri}')", "q.xq"), "--allow-io").out
    for version in "1.0", "3.0":
        sheet = file(SHEET.format(version, '<xsl:include href="secret.xml"/>', ""), "s.xsl")
        assert "--allow-io" in cli("transform", BASKETS, sheet).err
        assert "swordfish" in cli("transform", BASKETS, sheet, "--allow-io").out
