"""Each kind of result has a view of its own."""

import polars as pl

import xrm
from tests.conftest import EXAMPLES
from tests.reporting.reader import csv_rows

STATEMENTS = """
fd home: Cust(cid -> city) within 0.02 g3
key Cust(cid) missing equal
inclusion Sale(cid) in Cust(cid)
constraint known: forall x: Sale(cid: x) -> Cust(cid: x)
"""
PREDICTORS = """
june(x) :- Cust(cid: x)
rule R1: Cust(cid: x, job: "professor") => Sale(cid: x, month: "June")
rule R2: Sale(cid: x) => Sale(cid: x, month: "June")
decisions list: R2, R1 otherwise Sale(cid: x, month: "May")
model weights: logistic intercept 0.5 (Sale(cid: x, month: "June")) weight -1.25 R1 weight 0.75 R2
"""


def assert_finds_as_filter_does(desk, document, names, places=("antecedent-has", "consequent-has"), view="rules"):
    sizes = set()
    for name in names:
        for place in places:
            desk.go_to([("view", view), (place, name)])
            kept = xrm.filter(document, queries=view != "rules", **{place.replace("-", "_"): name})
            assert desk.matches() == (kept.rule_table.height if view == "rules" else kept.is_listed.sum()), (
                place,
                name,
            )
            sizes.add(desk.matches())
    assert len(sizes) > 1


def test_first_order_rules_are_spelt_in_logic(desk):
    page = desk.open(EXAMPLES / "professors.xrm")
    page.click(".chooser")
    assert desk.text(".reading .logic").startswith("∀x: (∃")


def test_horn_rules_are_drawn_and_gathered_by_relation(desk, file):
    lines = ["20\t15\t0.75\tuncle(X,Y) <= brother(X,A), child(Y,A)", "10\t5\t0.5\tparent(X,Y) <= child(Y,X)"]
    document = xrm.read(file("\n".join(lines), "rules.txt"), "anyburl")
    page = desk.open(document)
    page.get_by_role("button", name="uncle 1").click()
    assert [row[0] for row in desk.rows()] == ["brother(X, A), child(Y, A), all distinct ⇒ uncle(X, Y)"]
    page.click(".chooser")
    assert desk.text(".sentence").startswith("Of the 20 pairs (X, Y) that match brother(X, A)")
    assert page.locator(".terms bdi").all_text_contents() == ["X", "A", "Y"]
    assert (desk.text(".edge.backward"), desk.text(".edge.predicted")) == ("child", "uncle")
    assert_finds_as_filter_does(desk, document, ["child"])


def test_sequences_show_their_steps(desk, file):
    patterns = file("1 -1 #SUP: 9\n1 -1 2 3 -1 #SUP: 6\n1 -1 2 3 -1 4 -1 #SUP: 2\n", "patterns.txt")
    page = desk.open(xrm.read(patterns, "spmf-sequences"))
    page.locator(".chooser").last.click()
    assert desk.rows()[-1][0] == "1, then 2 + 3, then 4"
    assert page.locator(".steps .item").all_text_contents() == ["1", "2 + 3", "4"]
    assert page.locator(".steps .barred").all_text_contents() == ["9", "6", "2"]

    rules = xrm.read(
        file("1 ==> 2 #SUP: 3 #CONF: 0.75\n2 ==> 4 #SUP: 1 #CONF: 0.2\n", "rules.txt"), "spmf-sequential-rules"
    )
    desk.open(rules)
    page.locator(".chooser").first.click()
    assert desk.text(".sentence") == "Of the 4 sequences that match 1, 3 (75%) go on to 2."
    assert_finds_as_filter_does(desk, rules, ["1", "2"])


def test_episodes_are_timelines(desk):
    document = xrm.mine("episodes", EXAMPLES / "server.csv", cuts="cpu=50", level=2)
    page = desk.open(document)
    assert_finds_as_filter_does(desk, document, ["cpu", "cpu >50"], ["has"], view="episodes")
    with_high_load = page.locator(".timelines .timeline:has(td.state:text('>50'))")
    assert page.locator(".timelines .timeline").count() == with_high_load.count() > 0


def test_windowed_rules_have_response_curves(desk):
    jobs = EXAMPLES / "jobs.csv"
    document = xrm.mine("windowed", jobs, positive="failed", window=4, top_k=5)
    page = desk.open(document, data=jobs)
    desk.go_to({"view": "responses"})
    assert page.locator("#responses option").count() == 40
    peak = xrm.apply(document, jobs, responses=True)["response"].max()
    assert f"peaks at {peak:.3g}," in desk.text("#responses figcaption")


def test_a_forecast_is_put_in_words(desk):
    name = "memory of the machine, MWMWMW"
    trace = pl.DataFrame({name: [1, 2, 9] * 40})
    document = xrm.mine("episodes", trace, states=3, forecast=True, ahead=2)
    page = desk.open(document, drift=pl.DataFrame({name: [1, 9, 2] * 40}))
    assert "fitted and counted on the latest 119 slots" in desk.text("header")
    assert "Every episode has a support of at least" in desk.text("header")
    assert {row[1] for row in desk.rows()} <= {"1 slot ahead", "2 slots ahead"}
    desk.go_to({"view": "weights"})
    assert desk.rows()[0][1] == f"{name}, 1 slot ahead"

    desk.go_to({"view": "rules"})
    page.wait_for_selector(".graph .end")
    lefts = page.locator(".graph .end text").evaluate_all("labels => labels.map(label => label.getBBox().x)")
    assert min(lefts) > -1


def test_a_decision_list_weights_and_dependencies(desk):
    page = desk.open(xrm.parse(PREDICTORS + STATEMENTS))
    june = 'Sale(cid: x, month: "June")'
    assert [row[0] for row in desk.rows()] == [
        f"1 If Sale(cid: x) then {june}",
        f'2 Else if Cust(cid: x, job: "professor") then {june}',
        '3 Otherwise Sale(cid: x, month: "May")',
    ]
    desk.go_to({"view": "weights"})
    assert [row[1] for row in desk.rows()] == ["-1.2500", "+0.7500", "+0.5000"]

    desk.go_to({"view": "dependencies"})
    assert [row["statement"] for row in csv_rows(desk.export())] == [
        "Rows with the same cid have the same city. Rows with a missing value are left out.",
        "No two rows have the same cid. Missing values count as equal.",
        "Each row's cid can be found as cid in Cust. Rows with a missing value are left out.",
        "∀x: Sale(cid: x) → Cust(cid: x)",
    ]
    page.get_by_label("Search").fill("CITY")
    assert [row[3] for row in desk.rows()] == ["Up to 2% of rows (g3)"]
    assert page.url.endswith("#view=dependencies&search=CITY")


def test_groups_stand_side_by_side(desk, file):
    baskets = (
        [("north", "tea jam")] * 45 + [("north", "tea")] * 5 + [("south", "tea jam")] * 9 + [("south", "tea")] * 41
    )
    lines = [f"{number},{shop},{item}" for number, (shop, items) in enumerate(baskets) for item in items.split()]
    orders = file("order,shop,item\n" + "\n".join(lines), "orders.csv")
    document = xrm.mine("apriori", orders, id="order", item="item", group_by="shop", min_count=20)
    page = desk.open(document)
    assert "in 2 groups, from orders.csv: shop=north (50 baskets) and shop=south (50 baskets)" in desk.text("header")
    page.get_by_label("Group").select_option("shop=south")
    assert desk.matches() == 0
    assert desk.command()[2:] == ["--referential", "r2"]

    desk.go_to({"view": "groups", "search": "tea => jam"})
    assert desk.rows()[0][:3] == ["tea ⇒ jam", "0.9000", "< 0.4000"]
    desk.open(document, data=orders)
    desk.go_to({"view": "groups", "search": "tea => jam", "figure": "count"})
    assert desk.rows()[0][:3] == ["tea ⇒ jam", "45", "9"]


def test_drift(desk):
    document = xrm.mine("apriori", [["tea", "jam"]] * 90 + [["tea"], ["jam"]] * 10, minsup=0.5)
    later = [["tea", "jam"]] * 45 + [["tea"]] * 55 + [["jam"]] * 5
    desk.open(document, drift=later)
    assert desk.rows()[0][:4] == ["tea ⇒ jam", "Confidence fell", "0.9000", "0.4500"]
    desk.open(document, drift=xrm.drift(document, [["tea", "jam"]] * 86 + [["tea"], ["jam"]] * 12))
    assert desk.text(".sentence") == "No drift was shown on the new data."


def test_one_name_can_stand_for_several(desk):
    baskets = [["size=s", "a|b", "tea"], ["size=l", "a", "tea"], ["size=l", "b", "hue=*"], ["hue=red", "tea", "a"]]
    document = xrm.mine("apriori", baskets, min_count=1, minconf=0.1)
    page = desk.open(document)
    assert_finds_as_filter_does(desk, document, ["size=*", "hue=*", "a|b", "b|a", "a|b|size=*", " tea | none"], ["has"])
    desk.go_to({"view": "rules"})
    page.get_by_label("antecedent").fill("siz")
    with_size = xrm.filter(document, antecedent_has="size=*").rule_table.height
    assert page.locator("[role=option]").first.text_content() == f"size=* {with_size} rules"
    page.get_by_label("antecedent").fill("tea|hue=r")
    page.keyboard.press("Enter")
    assert desk.command()[2:] == ["--antecedent-has", "tea|hue=red"]


def test_results_without_rules(desk):
    baskets = [["tea"]] * 3 + [["jam"]] * 7
    assert desk.open(xrm.mine("apriori", baskets, min_count=8)).title() == "No results"
    desk.open(xrm.mine("apriori", baskets, min_count=7)).click(".chooser")
    assert desk.text(".sentence") == "Of all 10 baskets, 7 (70%) have jam."
