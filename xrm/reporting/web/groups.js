// The view of groups side by side: each result's figure in each group, with the surest differences first.

const MOST_GROUP_COLUMNS = 4; // with more groups, the reader chooses which to see
const CHOSEN_GROUPS = ["first", "second", "third"];
const SURE_LEVEL = 0.05;

function groupsView(view, report, onChange) {
  const hasMany = view.labels.length > MOST_GROUP_COLUMNS;
  const labels = hasMany ? bySize(view.labels, report.referentials) : view.labels;
  const figureNames = Object.keys(view.figures);
  const groupSetting = (name, position) => ({
    name,
    title: `${capitalized(name)} group`,
    values: labels,
    usual: labels[position],
  });
  const groupSettings = hasMany ? CHOSEN_GROUPS.map(groupSetting) : [];
  const figureSetting = { name: "figure", title: "Show", values: figureNames, usual: figureNames[0] };

  const columns = settings => {
    const shown = hasMany ? CHOSEN_GROUPS.map(name => settings[name]) : labels;
    return [
      { title: capitalized(view.nouns[0]), className: "text", cell: row => textView(row.text) },
      ...shown.map(label => ({
        title: label,
        className: "figure",
        cell: row => groupCell(view, row, label, settings.figure, shown),
      })),
      { title: "Stands out", className: "words", cell: row => standingOut(view, row) },
      { title: "p-value", className: "figure", cell: row => pValueText(row.p_value) },
    ];
  };
  return new SheetView(view, onChange, {
    introduction: groupsIntroduction(view),
    columns,
    csvColumns: [
      ...fieldColumns(["text", "p_value", "figure", "stands_out", "direction"]),
      ...labels.flatMap(label => groupCsvColumns(view, label)),
    ],
    textOf: row => row.text,
    choices: [{ name: "stands-out", title: "Stands out", valueOf: row => (isSure(row) ? row.stands_out : "") }],
    settings: [figureSetting, ...groupSettings],
  });
}

function groupsIntroduction({ isCounted, hasMore, size, nouns }) {
  const order = "The surest difference comes first, and the p-values are corrected for the number of tests. ";
  const bounds =
    "Where a group does not list a result, “<” marks a bound, and a dash an unknown figure. " +
    "Give xrm report the data, with --data, to count those figures.";
  const leftOut = `Only the ${counted(size, nouns)} with the surest differences are here. xrm compare lists more.`;
  return [
    paragraph(order, isCounted ? "Each figure was counted in the data." : bounds),
    hasMore && element("p", { class: "partial" }, leftOut),
  ];
}

// The largest groups come first.
function bySize(labels, referentials) {
  const sizes = new Map(referentials.map(({ label, size }) => [label, size]));
  return [...labels].sort((a, b) => (sizes.get(b) ?? 0) - (sizes.get(a) ?? 0));
}

function isSure(row) {
  return row.stands_out !== null && row.p_value <= SURE_LEVEL;
}

// Each figure has the column of every group end to end.
function groupFigure(view, { row }, label, figure) {
  const cell = view.labels.indexOf(label) * view.size + row;
  const value = view.figures[figure][cell];
  const isBound = Boolean(view.isBound[cell]) && !Number.isNaN(value);
  const text = figure === "count" ? countText(value) : figureText(value);
  return { value, isBound, text: isBound ? `< ${text}` : text };
}

// A confidence fills the bar at 1. Any other figure is measured against the greatest beside it.
function groupCell(view, row, label, figure, shownLabels) {
  const { value, isBound, text } = groupFigure(view, row, label, figure);
  const neighbours = shownLabels.map(each => groupFigure(view, row, each, figure).value).filter(Number.isFinite);
  const whole = figure === "confidence" ? 1 : Math.max(...neighbours);
  return withBar(text, value / whole, isBound ? "bound" : "");
}

function standingOut(view, row) {
  if (!isSure(row)) return element("span", { class: "hint" }, "No sure difference");
  const { text } = groupFigure(view, row, row.stands_out, row.figure);
  return [element("b", {}, row.stands_out), element("p", { class: "hint" }, `${row.direction} ${row.figure}: ${text}`)];
}

function groupCsvColumns(view, label) {
  const start = view.labels.indexOf(label) * view.size;
  const figures = Object.entries(view.figures).map(([figure, values]) => [
    `${label} ${figure}`,
    ({ row }) => values[start + row],
  ]);
  return [...figures, [`${label} is_bound`, ({ row }) => Boolean(view.isBound[start + row])]];
}
