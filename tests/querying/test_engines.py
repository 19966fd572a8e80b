"""The three engines of XPath agree with each other, and with Saxon alone on what is an error."""

import itertools
import subprocess
import sys

import pytest
from lxml import etree
from saxonche import PySaxonApiError, PySaxonProcessor

import xrm
from tests.conftest import EXAMPLES
from xrm.querying.by_libxml2 import SlowInLibxml2
from xrm.querying.casting import NotForSaxon
from xrm.querying.downlevel import NotXPath1
from xrm.querying.scripts import RECIPES
from xrm.querying.trees import Tree, Untyped, tree_of
from xrm.querying.xpath import XPath

BASKETS = EXAMPLES / "baskets.xrm"
ERROR = "an error"


def outcome(run, *arguments):
    try:
        return run(*arguments)
    except (xrm.InputError, PySaxonApiError):
        return ERROR


@pytest.mark.parametrize("has_saxon", [True, False])
def test_several_nodes_are_not_taken_for_the_first(has_saxon, cli, monkeypatch):
    if not has_saxon:
        monkeypatch.setitem(sys.modules, "saxonche", None)
    status, out, err = cli("query", BASKETS, 'count(//Frequent-Query[starts-with(ref-atom, "a2")])')
    assert (status, out) == (2, "")
    assert "more than one item" in err


TEXT_USES = [
    *(f"{name}(#, 'a')" for name in ("contains", "starts-with", "substring-before", "substring-after", "concat")),
    *(f"{name}('a1', #)" for name in ("contains", "starts-with", "substring-before", "substring-after", "concat")),
    *(f"{name}(#)" for name in ("string", "normalize-space", "local-name", "string-length")),
]
TEXTS = ["ref-atom", "ref-atom[1]", "(ref-atom)", "@id", "ref-atom/text()", "//@id", "@id | ref-referential", "absent"]
NUMBER_USES = ["number(#) > 5", "# + 1 > 5", "20 - # > 5", "# * 2 = 16", "# div 2 > 2", "40 div # > 5", "-# < -5"]
NUMBERS = [
    "@count",
    "//@count",
    "//@size",
    "(@count | @support)",
    "../*/@count",
    "count(absent)",
    "count(ref-atom)",
    "@lift",
]


def test_libxml2_answers_only_what_saxon_alone_answers():
    tree = tree_of(BASKETS)
    saxon = PySaxonProcessor(license=False)
    alone = saxon.new_xpath_processor()
    alone.declare_namespace("", "urn:xrm:1")
    alone.set_context(xdm_item=saxon.parse_xml(xml_text=tree.data.decode(), encoding="utf-8"))
    errors = answers = 0
    for use, operand in [*itertools.product(TEXT_USES, TEXTS), *itertools.product(NUMBER_USES, NUMBERS)]:
        for place in "count(//Frequent-Query[#])", "count(//*[@id = 'q4'][#])", "count(/XRM[#])":
            expression = place.replace("#", use.replace("#", operand))
            expected = outcome(alone.evaluate_single, expression)
            errors += expected is ERROR
            try:
                found = XPath(expression).items_by_libxml2(tree, {})
            except NotXPath1:
                continue
            assert expected is not ERROR, expression
            assert found == [expected.integer_value], expression
            answers += 1
    assert errors > 150
    assert answers > 250


@pytest.mark.parametrize(
    "expression",
    [
        "string(//@id)",
        "//@size ! error()",
        "if (//atom) then error() else ()",
        "for $a in //atom return error()",
        "//@count + 1 > 0",
        "count(//atom) div count(//absent)",
        "//Frequent-Query[@count div 0 > 1]",
    ],
)
def test_an_error_is_an_error_in_every_engine(expression):
    path = XPath(expression)
    tree = tree_of(BASKETS)
    assert outcome(path.items, tree, {}) is ERROR
    assert outcome(path.items_by_elementpath, tree.root, {}) is ERROR


# As text, 9 would come after 10, and 2e-1 after 0.5.
SPELT_ODDLY = (
    BASKETS.read_bytes()
    .replace(b'count="8"', b'count="10" closed="1"')
    .replace(b'"0.2" confidence', b'"2e-1" confidence')
    .replace(b"<antecedent>", b"<antecedent> <!-- a comment -->")
    .replace(b"milk", " mi  lké ".encode())
    .replace(b"</XRM>", b'<extension><a xmlns="urn:a" id=" x "><b/><b>1</b></a></extension></XRM>')
)
VARIABLES = {
    "n": 9,
    "x": 0.25,
    "s": "é'",
    "u": Untyped("9"),
    "ids": ["q1", "q3"],
    "none": [],
    "yes": True,
    "big": 2**70,
}
TYPED = """
for $r in //Association-Rule return $r/@lift
for $q in //Frequent-Query return $q[@count>../Frequent-Query[2]/@count]
for $q in //Frequent-Query return $q/@count (: why :) gt (: not :) //Frequent-Query[2]/@count
//Frequent-Query[@support eq ../Association-Rule/@support]/@id
//Frequent-Query[@id = ../Association-Rule/antecedent] ! string(@id)
some $q in //Frequent-Query satisfies $q/@count = $u
//Frequent-Query[@count ge $n or @support eq $x][@id = $ids]/ref-atom
$s, $none, $yes, $big, $ids
sort(//Frequent-Query/@count)
sort(//Frequent-Query/@count, ())
sort(//Frequent-Query, (), function($q) { $q/@count })
//Frequent-Query/@count => index-of(//Association-Rule/@count) => count()
//@count => max()
fn:min(//@count), Q{http://www.w3.org/2005/xpath-functions}max(//@count)
//@count => distinct-values() => count()
index-of(//@count, 9)
//@count ! data()
data(//@support), data(//@closed), data(//minconf), data(//antecedent), data(//constant)
//*[@closed = true()]
//@size mod 3, //@size div 8, -//@size, - -//@size*2+1
xs:string(//Association-Rule/@support), //Association-Rule/@support cast as xs:string
//Association-Rule/@support => xs:string()
//Association-Rule ! (concat(@support, ''), @support || '', string(@support))
string-join(//@support, ' ')
round(//@lift, 2), math:sqrt(//@size), format-number(//@lift, '0.0')
//constant ! upper-case(.), //antecedent ! string-length(.)
//constant/@type, //Referential/@counting
//Referential/@* => count()
map { 'most': max(//@count), 'ids': array { //atom/@id }, 'none': (), 'all': //@count }
map { //@size: 1 }
map { 20: 'all' }?(//@size)
map:merge(//Frequent-Query ! map { @id: @count })?q1
[(), (1, 2), //minconf], max(array { //@count })
let $twice := function($n) { 2 * $n } return $twice(//@size)
fold-left(//@count, 0, function($sum, $n) { $sum + $n })
filter(//Frequent-Query, function($q) { $q/@count > $q/../Frequent-Query[2]/@count })
if (//minconf < //@lift) then //Referential else ()
(/), /XRM, //constant, //*:b[2], //antecedent/text(), count(//comment())
data(//*:a/@id)
1 div 4, 1e20, 2.50, true(), xs:date('2020-01-01'), xs:double('INF'), '"&<'
//Frequent-Query/@count => sort() => reverse() => head(), //constant[1] ! (. => contains('e'))
//Frequent-Query[@count > $n or @support * 2 > @count div 11]/@id, //Frequent-Query[@count > $u]/@id
for $q in //Frequent-Query, $c in distinct-values(//@count) return $q[@count < $c]/@id
for $x in //Frequent-Query/@count return for $x in //Frequent-Query/@id return $x[. > 'q2']
for $x in //atom/@id return (for $x in //Frequent-Query/@count return $x[. > ../../*/@count])
(//@count, //@support)[. > ../../Frequent-Query[2]/@count], (//@count | //@support)[. > 9]
//Frequent-Query[(if (@closed) then @count else ()) > //Frequent-Query[2]/@count]/@id
//Frequent-Query[attribute(count) > ../Frequent-Query[2]/attribute::count]/@id, count(//attribute()) > 0
for $q in //Frequent-Query return $q[//Association-Rule/consequent = @id or not(@id = //nothing)]/@count
//Association-Rule[consequent = //Frequent-Query[ref-atom = //atom[matches(constant, 'é')]/@id]/@id]
let $ids := //Frequent-Query[@count > $n]/ref-atom return //atom[@id = $ids]/constant
for $id in //Frequent-Query/ref-atom return count(//atom[@id = $id])
for $n in (4, 9) return //atom[@id = //Frequent-Query[@count > $n]/ref-atom]/@id
let $f := function($n) { name($n) }, $g := function($n) { $f($n) } return map { 1: $g(//@size) }
'', 'a b', codepoints-to-string((10, 13, 34, 92)), map { 'k': ('', 1e0) }, []
//constant = 5
//@count = '4'
contains(//@size, '2')
""".strip().splitlines()


@pytest.fixture(scope="module")
def tree():
    return Tree("odd.xrm", SPELT_ODDLY)


@pytest.mark.parametrize("expression", TYPED)
def test_saxon_gives_what_the_schemas_types_give(expression, tree):
    path = XPath(expression)
    expected = outcome(path.items_by_elementpath, tree.root, VARIABLES)
    assert repr(outcome(path.items_by_saxon, tree, VARIABLES)) == repr(expected)  # an element's repr has its address
    assert (expected is ERROR) == (expression in TYPED[-3:])


@pytest.mark.parametrize(
    "expression",
    [
        "//Association-Rule | //atom/@id",
        "//ref-atom/../@count",
        "//ref-atom/ancestor::Frequent-Query",
        "(//Association-Rule)[last()]/preceding-sibling::*/@count",
        "//Frequent-Query//ref-atom",
        "//Association-Rule[@count < //Frequent-Query/@count]",
        "//*[not(@id)]",
        "//@count > //@size",
    ],
)
def test_what_is_quadratic_in_libxml2_goes_there_only_without_saxon(expression, monkeypatch):
    monkeypatch.setattr("xrm.querying.downlevel._MOST_NODES_FOR_A_STEP_UP", 3)
    path = XPath(expression)
    tree = tree_of(BASKETS)
    with pytest.raises(SlowInLibxml2):
        path.items_by_libxml2(tree, {}, must_be_linear=True)
    expected = path.items_by_elementpath(tree.root, {})
    monkeypatch.delattr(XPath, "items_by_elementpath")
    assert path.items(tree, {}) == expected
    monkeypatch.setitem(sys.modules, "saxonche", None)
    assert path.items(tree, {}) == expected


@pytest.mark.parametrize(
    "expression",
    [
        "//Association-Rule | //atom",
        "(//symbol | //atom) union //atom[constant = 'milk'] | /XRM",
        "//nothing | //absent",
        "//ref-atom/../@count",
        "//constant[. = 'milk']/../../minsup",
        "(//ref-atom/../@id)[2]",
    ],
)
def test_a_union_of_elements_and_a_step_up_from_few_nodes_need_no_saxon(expression):
    path = XPath(expression)
    tree = tree_of(BASKETS)
    assert path.items_by_libxml2(tree, {}, must_be_linear=True) == path.items_by_elementpath(tree.root, {})


@pytest.mark.parametrize("call", ["json-to-xml", "json-to-xml#1", "fn:json-to-xml#1"])
def test_a_path_in_a_made_tree_starts_at_that_trees_root(call):
    made = f"""(let $read := {call} return $read('["a"]'))""" if "#" in call else f"""{call}('["a"]')"""
    assert xrm.xpath(BASKETS, f"{made}/*/*[string() = //*:string/string()] ! string()") == ["a"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("[//@size, //minsup/@referential]", [[20, "r"]]),
        ("//Referential/([@size, @id])", [[20, "r"]]),
        ("//atom[[@id, constant] = 'milk']/@id", ["a3"]),
        ("//atom[[constant] = 'milk']/@id", ["a3"]),
    ],
)
def test_an_array_is_not_taken_for_a_predicate(expression, expected):
    assert xrm.xpath(BASKETS, expression) == expected


def test_a_simple_map_gives_a_list_however_few_items_match():
    assert xrm.xpath(BASKETS, "//@size ! string()") == ["20"]
    assert xrm.xpath(BASKETS, "//@size != 20") is False


def test_a_join_in_saxon_takes_linear_time(file):
    """Comparing each pair would take minutes."""
    rows = "".join(f'<atom id="a{number}"/><ref-atom>a{2 * number}</ref-atom>' for number in range(30_000))
    path = file(f'<XRM xmlns="urn:xrm:1" version="1.0">{rows}</XRM>')
    assert xrm.xpath(path, "count(for $atom in //atom return $atom[@id = //ref-atom])") == 15_000


@pytest.mark.parametrize("data", [BASKETS.read_bytes(), SPELT_ODDLY])
def test_saxon_gets_the_whole_document_from_its_pieces(data, monkeypatch):
    monkeypatch.setattr("xrm.xml.pieces.PIECE_BYTES", 100)
    tree = Tree("pieces.xrm", data)
    assert etree.tostring(etree.XML(tree.as_text()), method="c14n") == etree.tostring(tree.root, method="c14n")
    path = XPath("//constant/@type, //Referential/@counting, //ref-atom, count(//text())")
    assert path.items_by_saxon(tree, {}) == path.items_by_elementpath(tree.root, {})


def test_figures_are_numbers_where_elementpath_takes_no_node():
    assert xrm.xpath(BASKETS, "//@size idiv 3, count(1 to //@size), map { 20: 'all' }(//@size)") == [6, 20, "all"]
    in_function = "let $m := map { 20: 'all' } return for-each(//@size, function($size) { $m($size) })"
    assert xrm.xpath(BASKETS, in_function) == ["all"]


@pytest.mark.parametrize("expression", ["$zz", "count($zz)", "//atom[@id = $zz]", "(for $zz in 1 return $zz), $zz"])
def test_an_unknown_variable_is_named(expression):
    with pytest.raises(xrm.InputError, match="unknown variable 'zz'"):
        xrm.xpath(BASKETS, expression)


@pytest.mark.parametrize("call", ["sort()", "fn:sort()", "fn:sort(())", "fn:data() => fn:sort()"])
def test_an_arrow_sorts_figures_as_numbers(call, tree):
    assert XPath(f"//Frequent-Query/@count => {call}").items(tree, {}) == [4, 5, 9, 10]


def test_an_element_that_an_expression_makes_comes_back():
    (result,) = xrm.xpath(BASKETS, "analyze-string('ab', 'b')/*:match")
    assert etree.QName(result).localname == "match"
    assert result.text == "b"


@pytest.mark.parametrize(
    "expression",
    [
        "let $f := function($f) { 1 + $f($f) } return $f($f)",
        "let $f := function($f) { 1 + for-each($f, $f) } return $f($f)",
        "let $f := function($f) { 1 + ($f => $f()) } return $f($f)",
        "let $f := function($f) { 1 + apply($f, [$f]) } return $f($f)",
        "let $f := map {}, $g := function($f) { 1 + $f($f) } return $g($g)",
        "let $f := function($m) { 1 + $m?f($m) } return $f(map { 'f': $f })",
        "let $f := function($f) { let $g := $f return 1 + $g($g) } return $f($f)",
        "//@id ! fn:doc(.)",
        "//@id => unparsed-text()",
        "for-each(//@id, environment-variable#1)",
        "for-each(//@count, data#1)",
        "let $most := fn:max#1 return $most(//@count)",
        "let $most := max(?) return $most(//@count)",
    ],
)
def test_what_saxon_cannot_run_safely_is_not_given_to_it(expression, tree):
    with pytest.raises(NotForSaxon):
        XPath(expression).items_by_saxon(tree, {})


@pytest.mark.parametrize(
    ("inside", "code"), [("<a>" * 300 + "</a>" * 300, "limit-exceeded"), ("<a>", "not-well-formed")]
)
def test_saxon_reads_only_what_libxml2_would(inside, code, file):
    with pytest.raises(xrm.InvalidDocument, match=code):
        xrm.xpath(file(f'<XRM xmlns="urn:xrm:1" version="1.0">{inside}</XRM>'), "for $a in //a return 1")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_under_a_cap_on_address_space_xpath_works_and_xquery_says_why_not():
    script = f"""
import resource
from concurrent.futures import ThreadPoolExecutor
import xrm
def counts(_=None):
    return xrm.xpath({str(BASKETS)!r}, "for $r in //Association-Rule return $r/@count")
_, hard = resource.getrlimit(resource.RLIMIT_AS)
resource.setrlimit(resource.RLIMIT_AS, (16 * 2**30, hard))
print(counts())
try:
    xrm.xquery({str(BASKETS)!r}, {str(RECIPES / "best-csv.xq")!r})
except xrm.InputError as error:
    print(error)
resource.setrlimit(resource.RLIMIT_AS, (hard, hard))
print(list(ThreadPoolExecutor(3).map(counts, range(3))))  # Saxon's first start, from several threads
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    capped, refusal, uncapped = done.stdout.splitlines()
    assert capped == "[4]"
    assert "ulimit -v" in refusal
    assert uncapped == "[[4], [4], [4]]"
