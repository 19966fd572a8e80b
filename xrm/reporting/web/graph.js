// A graph of the first rules on the table's page. Lines run from "if" items, through each rule, to "then" items.

const GRAPHED_RULES = 12;
const GRAPH_LINE_PIXELS = 16; // the least height that a label needs
const MOST_LABEL_CHARACTERS = 60; // more than a label ever has room for
const LABEL_GAP_PIXELS = 7; // between a label and its dot
const LABEL_SHARE = 0.31; // of the graph's width, for the labels at each side

class RuleGraph {
  constructor(listing) {
    this.listing = listing;
    this.picture = svg("svg", { role: "img", "aria-label": "The items of the table's first rules, joined by lines" });
    this.area = element("div", { class: "plot" }, this.picture);
    this.caption = element("figcaption");
    const heading = element("p", { class: "legend ends" }, element("b", {}, "If"), element("b", {}, "Then"));
    this.node = element("figure", { class: "graph" }, heading, this.area, this.caption);
    redrawWhenNeeded(this.area, () => this.refresh());
  }

  refresh() {
    const { clientWidth: width, clientHeight: height } = this.area;
    if (!width) return;
    const rules = this.fittingRules(Math.floor(height / GRAPH_LINE_PIXELS));
    const spread = (position, count) => (height * (position + 0.5)) / count;
    const ends = [LABEL_SHARE * width, (1 - LABEL_SHARE) * width].map((x, side) => {
      const labels = labelsInOrder(rules, side);
      return new Map(labels.map((label, position) => [label, { x, y: spread(position, labels.length) }]));
    });
    const drawnRules = rules.map((rule, position) =>
      this.drawnRule(rule, { x: width / 2, y: spread(position, rules.length) }, ends),
    );
    const drawnItems = ends.map((places, side) => [...places].map(([label, place]) => drawnItem(label, place, side)));
    setChildren(this.picture, drawnRules, drawnItems);
    shortenToFit([...this.picture.querySelectorAll(".end text")], LABEL_SHARE * width - LABEL_GAP_PIXELS);
    setChildren(
      this.caption,
      `The first ${counted(rules.length, RULE_NOUNS)} on the table's page. Each dot is a rule.`,
    );
  }

  // Takes rules while their labels have room, and brings rules with the same consequent together.
  fittingRules(mostLabels) {
    const { results, table } = this.listing;
    const rules = table.pageRows
      .slice(0, GRAPHED_RULES)
      .map(row => ({ row, sides: results.sidesOf(row).map(side => side.labels) }));
    const isCrowded = () => [ANTECEDENT, CONSEQUENT].some(side => labelsInOrder(rules, side).length > mostLabels);
    while (rules.length > 1 && isCrowded()) rules.pop();
    const outcomes = rules.map(rule => String(rule.sides[CONSEQUENT]));
    const firstWithOutcome = rule => outcomes.indexOf(String(rule.sides[CONSEQUENT]));
    return rules.sort((a, b) => firstWithOutcome(a) - firstWithOutcome(b));
  }

  drawnRule({ row, sides }, middle, ends) {
    const { listing } = this;
    const curveTo = ({ x, y }) => {
      const halfway = (middle.x + x) / 2;
      return svg("path", { d: `M ${middle.x} ${middle.y} C ${halfway} ${middle.y} ${halfway} ${y} ${x} ${y}` });
    };
    return svg(
      "g",
      { class: row === listing.chosen ? "rule chosen" : "rule", onclick: () => listing.reveal(row) },
      svg("title", {}, listing.results.text(row)),
      sides.map((labels, side) => labels.map(label => curveTo(ends[side].get(label)))),
      svg("circle", { cx: middle.x, cy: middle.y, r: 6 }),
    );
  }
}

// Orders a side's labels by the mean position of their rules, so that few lines cross.
function labelsInOrder(rules, side) {
  const labels = [...new Set(rules.flatMap(rule => rule.sides[side]))];
  const meanPosition = label => {
    const positions = [...rules.keys()].filter(position => rules[position].sides[side].includes(label));
    return positions.reduce((sum, position) => sum + position) / positions.length;
  };
  return labels.sort((a, b) => meanPosition(a) - meanPosition(b));
}

// Measures the texts as they are drawn, since the widths of characters differ by letter, script and font.
function shortenToFit(texts, room) {
  const isTooWide = text => text.getComputedTextLength() > room && [...text.textContent].length > 2;
  for (let wide = texts.filter(isTooWide); wide.length; wide = wide.filter(isTooWide)) {
    for (const text of wide) text.textContent = clipped(text.textContent, [...text.textContent].length - 1);
  }
}

function drawnItem(label, { x, y }, side) {
  const placing = side === ANTECEDENT ? { x: x - LABEL_GAP_PIXELS, "text-anchor": "end" } : { x: x + LABEL_GAP_PIXELS };
  const text = svg("text", { ...placing, y, dy: "0.35em" }, clipped(label, MOST_LABEL_CHARACTERS));
  return svg("g", { class: "end" }, svg("title", {}, label), svg("circle", { cx: x, cy: y, r: 2.5 }), text);
}
