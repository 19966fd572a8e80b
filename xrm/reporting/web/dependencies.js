// The view of what a result says of its tables: dependencies, keys, inclusions, constraints and facts.

const DEPENDENCY_SIGNS = { Dependency: "→", Inclusion: "⊆" };

function dependenciesView(view, report, onChange) {
  return new SheetView(view, onChange, {
    introduction: paragraph(
      "Each row is a claim about the data. xrm verify checks the claims, and shows rows that break them.",
    ),
    columns: [
      { title: "Statement", className: "text", cell: statementView },
      { title: "Kind", className: "words", cell: row => row.kind },
      { title: "Table", className: "words", cell: row => row.table || "–" },
      { title: "Exceptions allowed", className: "words", cell: row => row.allowance },
      { title: "Id", className: "words", cell: row => row.id || "–" },
    ],
    csvColumns: [
      ["id", row => row.id],
      ["kind", row => row.kind],
      ["table", row => row.table],
      ["left", row => row.left.join(", ")],
      ["right", row => row.right.join(", ")],
      ["statement", row => row.logic ?? row.sentence],
      ["exceptions", row => row.allowance],
    ],
    textOf: row => [row.id, row.table, ...row.left, ...row.right, row.logic].join(" "),
    choices: [
      { name: "kind", title: "Kind", valueOf: row => row.kind },
      { name: "table", title: "Table", valueOf: row => row.table },
      {
        name: "determines",
        title: "Determines",
        valueOf: row => (row.kind === "Dependency" ? row.right.join(", ") : ""),
      },
    ],
  });
}

function statementView({ kind, left, right, logic, sentence }) {
  if (logic) return element("span", { class: "logic" }, logic);
  const columns = right.length ? ruleView(left, right, DEPENDENCY_SIGNS[kind]) : sideView(left);
  return [columns, element("p", { class: "hint" }, sentence)];
}
