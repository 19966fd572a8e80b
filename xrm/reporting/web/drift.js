// The view of drift: the results that have changed on new data, and the results that are new.

const ABOUT_CHANGES =
  "The surest change comes first, and the p-values are corrected for the number of tests. " +
  "A new result passes the thresholds only on the new data, so its earlier figure may be only a bound.";
const CHANGE_FIELDS = ["change", "text", "figure", "before", "after", "is_bound", "p_value"];

function driftView(view, report, onChange) {
  const data = view.data ?? "the new data";
  const verdict = view.total
    ? `Drift: ${counted(view.total, view.nouns)} on ${data} that chance does not explain.`
    : `No drift was shown on ${data}.`;
  const before = row =>
    withBar((row.is_bound ? "≤ " : "") + figureText(row.before), row.before, row.is_bound ? "bound" : "earlier");
  const after = row => withBar(figureText(row.after), row.after, row.after < row.before ? "against" : "");
  const groups = view.rows.some(row => row.group) ? [{ name: "group", title: "Group", valueOf: groupOf }] : [];
  return new SheetView(view, onChange, {
    introduction: [
      element("p", { class: "sentence" }, element("b", {}, verdict)),
      paragraph(`${view.scope}. `, view.total > 0 && ABOUT_CHANGES),
    ],
    columns: [
      { title: "Result", className: "text", cell: row => textView(row.text) },
      ...groups.map(({ title, valueOf }) => ({ title, className: "words", cell: valueOf })),
      { title: "Change", className: "words", cell: changeText },
      { title: "Before", className: "figure", cell: before },
      { title: "Now", className: "figure", cell: after },
      { title: "p-value", className: "figure", cell: row => pValueText(row.p_value) },
    ],
    csvColumns: fieldColumns([...CHANGE_FIELDS, ...groups.map(choice => choice.name)]),
    textOf: row => row.text,
    choices: [{ name: "change", title: "Change", valueOf: changeText }, ...groups],
  });
}

function groupOf(change) {
  return change.group ?? "–";
}

function changeText({ change, figure, before, after }) {
  if (change === "new") return `New, by ${figure}`;
  return `${capitalized(figure)} ${after < before ? "fell" : "rose"}`;
}
