"""The report's answers are those of `xrm filter`, and can be taken away."""

import csv
import random

import pytest

import xrm
from tests.conftest import EXAMPLES
from tests.reporting.reader import csv_rows

SIDE_OPTIONS = ["has", "lacks", "antecedent-has", "antecedent-lacks", "consequent-has", "consequent-lacks"]
MEASURES = ["support", "confidence", "lift", "count", "lift_lower_bound", "length", "leverage", "conviction", "p_value"]
MARKUP = "</script><script>window.ran=1</script><img src=//example.invalid/x onerror=window.ran=1><a href='#'>"
ODD_NAMES = [
    MARKUP,
    "=1+1",
    "-o",
    "@a;=2",
    "it's $(x) `y` \\ !z",
    'say "hi", twice',
    "two\nlines",
    "__proto__",
    "茶 & #%",
]


def random_selection(chance, names, figures):
    """Give the parameters of an address, and the same criteria as `xrm.filter` takes them."""
    address = []
    criteria = {"where": []}
    for option in chance.sample(SIDE_OPTIONS, chance.randint(0, 2)):
        name = chance.choice(names)
        address.append((option, name))
        criteria[option.replace("-", "_")] = name
    for measure in chance.sample(figures.columns, chance.randint(0, 2)):
        # A bound that is some rule's very figure shows whether both sides treat the edge alike.
        values = figures[measure].filter(figures[measure].is_finite())
        bound = f"{chance.choice(values):.14g}"
        edge, sign = chance.choice([("min", ">="), ("max", "<=")])
        address.append((f"{edge}-{measure}", bound))
        criteria["where"].append(f"{measure} {sign} {bound}")
    if chance.random() < 0.3:
        address.append(("non-redundant", ""))
        criteria["non_redundant"] = True
    if chance.random() < 0.3:
        criteria["significant"] = chance.choice([0.05, 0.01, 0.001])
        address.append(("significant", criteria["significant"]))
    criteria["by"] = chance.choice(["confidence", "count", "length"])
    address.append(("by", criteria["by"]))
    return address, criteria


def sides_in(path):
    return [(row.get("antecedent"), row.get("consequent"), row.get("items")) for row in csv_rows(path)]


def assert_command_gives_the_export(desk, cli):
    ran = cli(*desk.command(), "-o", "filtered.csv")
    assert ran.status == 0, ran.err
    exported = sides_in(desk.export())
    assert len(exported) == desk.matches()
    assert sorted(exported) == sorted(sides_in(desk.folder / "filtered.csv"))
    return exported


@pytest.fixture(autouse=True)
def in_the_report_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_random_selections_equal_filter(desk, shop, cli):
    shop.write("my rules.xrm")
    desk.open(desk.folder / "my rules.xrm")
    figures = xrm.measures(shop, MEASURES).select(MEASURES).cast(float)
    names = [item for items in shop.rules["antecedent"].to_list() for item in items]
    chance = random.Random(1)
    sizes = set()
    for trial in range(24):
        address, criteria = random_selection(chance, names, figures)
        desk.go_to(address)
        expected = xrm.filter(shop, **criteria).rules
        assert desk.matches() == expected.height, criteria
        texts = [f"{', '.join(left)} ⇒ {', '.join(right)}" for left, right in expected[:25, :2].rows()]
        assert [row[0] for row in desk.rows()] == texts, criteria
        if trial % 6 == 0 and expected.height:
            assert_command_gives_the_export(desk, cli)
        sizes.add(expected.height)
    assert len(sizes) > 12

    desk.go_to([("view", "itemsets"), ("has", "chain"), ("lacks", "cassette"), ("min-length", 2)])
    assert len(assert_command_gives_the_export(desk, cli)) > 1


def test_predicates_and_constants_are_found_in_the_full_form(desk, cli):
    xrm.read(EXAMPLES / "professors.xrm").write("rule.xrm")
    desk.open("rule.xrm")
    for option, name, matches in [
        ("consequent-has", "professor", 1),
        ("antecedent-has", "Store", 0),
        ("has", "Prod", 1),
    ]:
        desk.go_to([(option, name)])
        assert desk.matches() == matches
        assert cli(*desk.command(), "-o", "kept.xrm").status == 0
        assert xrm.read("kept.xrm").rule_table.height == matches


def test_names_stay_text_in_the_page_the_shell_and_a_spreadsheet(desk, cli):
    document = xrm.mine("apriori", [ODD_NAMES] * 3 + [["plain"]], min_count=2, max_length=2)
    document.with_parameters(note=MARKUP).write("-odd.xrm")
    page = desk.open("./-odd.xrm")
    for name in ODD_NAMES:
        desk.go_to([("antecedent-has", name), ("consequent-lacks", "plain")])
        assert page.locator(".chip bdi").first.text_content() == name
        assert desk.matches() == len(ODD_NAMES) - 1
        assert cli(*desk.command(), "-o", "kept.xrm").status == 0
        assert xrm.read("kept.xrm").rules["antecedent"].to_list() == [[name]] * (len(ODD_NAMES) - 1)

    desk.go_to([("has", MARKUP)])
    page.locator(".chooser").first.click()
    assert MARKUP in desk.text(".sentence")
    assert page.evaluate("window.ran") is None
    assert not page.locator("img, header a, section a, main script, header script").count()
    assert "<script>" not in document._repr_html_()

    desk.go_to([("by", "count")])
    path = desk.export()
    assert {"'=1+1", "'-o", "茶 & #%"} <= {row["antecedent"] for row in csv_rows(path)}
    for delimiter in ",;":
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_another_tool_s_names_and_measures(desk, cli):
    document = xrm.mine("apriori", [["tea", "jam"]] * 3 + [["tea"]], min_count=2)
    document.write("rules.xrm")
    text = (desk.folder / "rules.xrm").read_text().replace(">jam<", "> jam <")
    text = text.replace("</Association-Rule>", '<measure name="Order">7</measure></Association-Rule>', 1)
    (desk.folder / "rules.xrm").write_text(text)
    desk.open("rules.xrm")
    desk.go_to([("has", " jam "), ("min-order", 7)])
    assert len(assert_command_gives_the_export(desk, cli)) == 1


def test_xrm_reads_the_export_back(desk, shop):
    desk.open(shop)
    desk.go_to([("consequent-has", "chain")])
    assert xrm.verify(desk.export(), EXAMPLES / "bike-shop.csv") == []


def test_the_page_says_what_is_left_out(desk, shop, caplog):
    caplog.set_level("INFO")
    desk.open(shop, top=5, by="conviction")
    total = shop.rule_table.height
    assert f"{total - 5:,} rules left out. This page holds the best 5 of {total:,} rules" in desk.text(
        "header .partial"
    )
    assert f"the best 5 of {total:,} rules" in caplog.text
    assert desk.text(".matches") == "5 rules on this page"
    assert desk.rows()[0][5] == "∞"
    assert desk.command()[-2:] == ["--by", "conviction"]


def test_rounded_figures_show_only_their_good_digits(desk, file):
    page = desk.open(file('rules,support,confidence\n"{a} => {b}",0.1,0.8\n', "rules.csv"))
    assert "good only to ±0.05" in desk.text(".statements")
    assert desk.rows()[0][:3] == ["a ⇒ b", "0.1", "0.8"]
    assert page.get_by_label("Significant only").is_disabled()
    page.click(".chooser")
    assert desk.text(".sentence") == "Of the baskets that have a, 80% also have b."
