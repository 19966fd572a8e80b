// What a table's cells hold: the sides of rules, and figures with bars.

// One side of a rule, or a query.
function sideView(labels, className = "") {
  if (!labels.length) return element("span", { class: "empty-side" }, "always");
  const items = labels.map(label => element("bdi", { class: `item ${className}` }, label));
  return between(items, () => [forScreenReaders(","), " "]);
}

function ruleView(antecedent, consequent, sign = "⇒") {
  return [sideView(antecedent), " ", element("span", { class: "arrow" }, sign), " ", sideView(consequent, "then")];
}

// A result that comes as one text, such as "tea, jam => bread".
function textView(text) {
  const sides = text.split(" => ");
  return sides.length === 2 ? ruleView([sides[0]], [sides[1]]) : sideView([text]);
}

// A figure with a bar beside the figure. `share` is the bar's length, from 0 to 1.
function withBar(text, share, className = "") {
  const filling = Number.isFinite(share) && element("i", { style: `width: ${100 * Math.min(share, 1)}%` });
  const bar = element("span", { class: `bar ${className}`, "aria-hidden": "true" }, filling);
  return element("span", { class: "barred" }, element("span", {}, text), bar);
}
