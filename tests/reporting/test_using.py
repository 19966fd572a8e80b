"""The report by mouse, by keyboard and by touch."""

import xrm
from tests.conftest import EXAMPLES

LEAST_CONTRAST = 4.5  # WCAG's level AA, for text
LEAST_TARGET_PIXELS = 44  # for a finger

_UNNAMED_CONTROLS = """() => [...document.querySelectorAll("input, select, button, summary, a")]
  .filter(node => !(node.ariaLabel || node.labels?.length || (node.tagName !== "SELECT" && node.textContent.trim())))
  .map(node => node.outerHTML)"""
_WEAKEST_CONTRAST = """() => {
  const channels = colour => colour.match(/[\\d.]+/g).map(Number);
  const linear = value => (value / 255 <= 0.04045 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const luminance = ([red, green, blue]) => 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
  const groundOf = node => {
    const ground = channels(getComputedStyle(node).backgroundColor);
    return ground[3] === 0 ? groundOf(node.parentElement) : ground;
  };
  const hasText = node => [...node.childNodes].some(child => child.nodeType === Node.TEXT_NODE && child.data.trim());
  const texts = [...document.querySelectorAll("header *, main :not(title)")].filter(hasText);
  return Math.min(...texts.map(node => {
    const style = getComputedStyle(node);
    const pair = [channels(node instanceof SVGElement ? style.fill : style.color), groundOf(node)].map(luminance);
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
  }));
}"""
_FOCUS_IS_MARKED = (
    """() => [null, "::after"].some(part => getComputedStyle(document.activeElement, part).outlineStyle !== "none")"""
)
# Gives a place inside the highest point that the plot has painted in the colour of this class of strength.
_POINT_OF_CLASS = """(canvas, strength) => {
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const colour = getComputedStyle(canvas).getPropertyValue(`--strength-${strength}`);
  const wanted = [1, 3, 5].map(start => parseInt(colour.slice(start, start + 2), 16));
  const pixel = [...Array(data.length / 4).keys()].find(pixel => wanted.every((value, at) => data[4 * pixel + at] === value));
  return { x: pixel % width + 1, y: Math.floor(pixel / width) + 3 };
}"""


def test_the_top_says_what_the_result_is(desk):
    document = xrm.mine("apriori", EXAMPLES / "bike-shop.csv", minsup="1.5%", minconf="40%")
    page = desk.open(document)
    assert page.title() == "111 rules from bike-shop.csv"
    assert page.locator(".statements dd").all_inner_texts() == [
        "The figures count 400 baskets, from bike-shop.csv.",
        "Every rule has a support of at least 1.5% (6 baskets) and a confidence of at least 40%.",
        "Yes. The result claims to list every rule that meets the thresholds and has at most 1 item on the “then” side.",
    ]
    assert "The share of all baskets in which both sides" in desk.text(".glossary")
    assert not page.locator(".partial").count()

    desk.open(xrm.filter(document, non_redundant=True, top=9))
    assert "filtered: non-redundant; top 9." in desk.text(".statements")
    assert "Not claimed." in desk.text(".statements")


def test_a_question_by_keyboard_alone(desk, shop):
    page = desk.open(shop)
    keys = page.keyboard

    def tab_to(selector):
        for _ in range(40):
            keys.press("Tab")
            is_there, is_marked = page.evaluate(
                f"s => [document.activeElement.matches(s), ({_FOCUS_IS_MARKED})()]", selector
            )
            assert is_marked
            if is_there:
                return
        raise AssertionError(f"Tab does not reach {selector}")

    tab_to("[role=combobox]")
    keys.type("CHA")
    expected = xrm.filter(shop, antecedent_has="chain oil").rule_table.height
    assert f"chain oil {expected} rules" in page.get_by_role("listbox").get_by_role("option").all_text_contents()
    keys.type("in o")
    keys.press("Enter")
    assert desk.matches() == expected
    tab_to(".verb")
    keys.press("Space")
    tab_to("[aria-label='Confidence at least']")
    keys.type("50")
    assert "type 50%" in desk.text(".problem:not(:empty)")
    keys.type("%")
    tab_to("[type=checkbox]")
    keys.press("Space")
    kept = xrm.filter(shop, antecedent_lacks="chain oil", where="confidence >= 50%", non_redundant=True)
    assert desk.matches() == kept.rule_table.height
    tab_to(".command button")
    keys.press("Enter")
    command = "xrm filter rules.xrm --antecedent-lacks 'chain oil' --non-redundant --where 'confidence >= 0.5'"
    assert page.evaluate("navigator.clipboard.readText()") == command
    tab_to(".chooser")
    keys.press("Enter")
    sentence = desk.text(".reading")

    page.reload()
    desk.wait()
    assert desk.text(".command code") == command
    assert page.get_by_label("Confidence at least").input_value() == "0.5"
    assert desk.text(".reading") == sentence
    page.go_back()
    page.go_back()
    page.wait_for_selector(".command code:not(:has-text('non-redundant'))")


def test_a_rule_reads_as_a_sentence_with_its_counts(desk, shop):
    baskets = [set(line.split(",")) for line in (EXAMPLES / "bike-shop.csv").read_text().splitlines()]
    bells = sum("bell" in basket for basket in baskets)
    helmets = sum("child's helmet" in basket for basket in baskets)
    both = sum({"bell", "child's helmet"} <= basket for basket in baskets)
    page = desk.open(shop)
    desk.go_to([("antecedent-has", "bell"), ("consequent-has", "child's helmet"), ("max-length", 2)])
    page.click(".chooser")
    assert desk.text(".sentence") == (
        f"Of the {bells} baskets that have bell, {both} ({both / bells:.1%}) also have child's helmet."
    )
    lift = both / bells / (helmets / 400)
    assert f"That is {lift:.2f} times the rate among all 400 baskets, of which {helmets} " in desk.text(".reading")
    assert page.evaluate(_UNNAMED_CONTROLS) == []
    for scheme in "dark", "light":
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(_WEAKEST_CONTRAST) >= LEAST_CONTRAST


def test_the_plot_shows_the_strongest_rules_and_sets_ranges(desk, shop):
    page = desk.open(shop)
    plot = page.locator(".scatter canvas")
    plot.click(position=plot.evaluate(_POINT_OF_CLASS, 4))
    lift = float(desk.text(".row.chosen [data-title=Lift]"))
    assert lift >= shop.rules["lift"].quantile(0.98)

    plot.scroll_into_view_if_needed()
    area = plot.bounding_box()
    page.mouse.move(area["x"] + area["width"] / 2, area["y"] + area["height"] / 2)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"], area["y"])
    page.mouse.up()
    least = [page.get_by_label(f"{name} at least").input_value() for name in ("Support", "Confidence")]
    inside = xrm.filter(shop, where="support >= {} and confidence >= {}".format(*least)).rule_table.height
    assert 0 < inside == desk.matches() < shop.rule_table.height


def test_sorting_and_paging(desk, shop):
    page = desk.open(shop)
    counts = sorted(shop.rules["count"], reverse=True)
    page.get_by_role("button", name="Count", exact=True).click()
    page.get_by_role("button", name="Next").click()
    assert [int(row[4]) for row in desk.rows()] == counts[25:50]
    page.get_by_role("button", name="Count", exact=True).click()
    assert [int(row[4]) for row in desk.rows()] == counts[::-1][:25]
    desk.go_to({"view": "none", "page": 10**6, "by": "luck", "min-lift": "high", "chosen": -1, "significant": 7})
    assert desk.matches() == len(counts)
    assert desk.text(".pager span").endswith(f"–{len(counts):,} of {len(counts):,}")


def test_a_question_by_touch_on_a_phone(phone, shop):
    page = phone.open(shop)
    page.tap(".filters > summary")
    page.get_by_label("Then").tap()
    page.get_by_role("option").filter(has_text="pannier").tap()
    page.get_by_label("Significant only").tap()
    assert phone.matches() == xrm.filter(shop, consequent_has="pannier", significant=0.05).rule_table.height
    page.get_by_text("Plots").tap()
    plot = page.locator(".scatter canvas[width]")
    plot.tap(position=plot.evaluate(_POINT_OF_CLASS, 0))
    assert phone.text(".sentence").endswith(("pannier.", "rack."))

    boxes = "nodes => nodes.filter(node => node.checkVisibility()).map(node => node.getBoundingClientRect().toJSON())"
    width = page.viewport_size["width"]
    assert all(
        box["left"] >= 0 and box["right"] <= width for box in page.locator("td, .item, input").evaluate_all(boxes)
    )
    targets = page.locator("input[type=text], select, summary, button:not(.chooser), .row").evaluate_all(boxes)
    assert min(box["height"] for box in targets) >= LEAST_TARGET_PIXELS
    assert page.evaluate("document.documentElement.scrollWidth") == width
