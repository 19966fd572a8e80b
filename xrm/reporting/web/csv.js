// Tables as CSV files that are safe to open in a spreadsheet.

const FORMULA_START = /^[\s\p{Cc}]*[=+@\-＝＋＠－]|^[\t\r]/u;
// Where a spreadsheet expects semicolons between cells, each of these marks starts a cell, in spite of any quotes.
const FORMULA_AFTER_BREAK = /([;\t\r\n])(?=[\s"]*[=+@-])/g;
const BYTE_ORDER_MARK = "\ufeff"; // without the mark, Excel does not read the file as UTF-8

// Text is quoted, and gets an apostrophe wherever a spreadsheet could take the text for a formula.
function csvCell(value) {
  if (value === null || Number.isNaN(value)) return "";
  if (value === Infinity) return "inf";
  if (typeof value === "number" && Number.isFinite(value)) return String(value);
  const text = String(value).replace(FORMULA_AFTER_BREAK, "$1'");
  const inert = FORMULA_START.test(text) ? `'${text}` : text;
  return `"${inert.replaceAll('"', '""')}"`;
}

// `columns` are pairs of a heading and a function that gives a row's value.
function downloadCsv(name, columns, rows) {
  const line = cells => cells.map(csvCell).join(",") + "\r\n";
  const heading = line(columns.map(([title]) => title));
  const lines = Array.from(rows, row => line(columns.map(([, valueOf]) => valueOf(row))));
  const file = new Blob([BYTE_ORDER_MARK, heading, lines.join("")], { type: "text/csv" });
  const link = element("a", { href: URL.createObjectURL(file), download: `${name}.csv` });
  link.click();
  URL.revokeObjectURL(link.href);
}

// The columns are named as `xrm filter -o rules.csv` names them, so xrm reads the file back.
function resultColumns(results) {
  const sideNames = results.ofQueries ? ["items"] : ["antecedent", "consequent"];
  const sideText = position => row =>
    results.sides[position].labels
      .at(row)
      .map(label => results.csvLabels[label])
      .join(", ");
  const columns = sideNames.map((name, position) => [name, sideText(position)]);
  columns.push(...results.measures.map(({ name, values }) => [name, row => values[row]]));
  if (results.hasGroups) columns.push(["referential", row => results.referential(row).label]);
  return columns;
}
