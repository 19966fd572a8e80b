// A view of rows that `xrm filter` does not choose among: a table with a search, choices and an export.

// `columns` are those of PagedTable, and `csvColumns` those of downloadCsv. `textOf(row)` is what the search looks in.
// Each of `choices` has a `name`, a `title` and `valueOf(row)`, and is offered if the rows have several values.
class SheetView {
  constructor(view, onChange, { introduction, columns, csvColumns, textOf, choices = [], ending = null }) {
    Object.assign(this, { view, onChange });
    this.texts = view.rows.map(row => textOf(row).toLowerCase());
    this.search = element("input", { type: "search", oninput: () => this.change({ isMinor: true }) });
    this.choices = choices.map(choice => this.withDropdown(choice)).filter(choice => choice.values.length > 1);
    this.status = element("p", { class: "matches", role: "status" });
    this.table = new PagedTable({ caption: view.nouns[1], columns, onTurn: () => onChange({ isMinor: true }) });
    const exporter = button("Export CSV", () => downloadCsv(view.id, csvColumns, this.table.rows), { class: "primary" });
    const controls = [labelled("Search", this.search), this.choices.map(({ title, control }) => labelled(title, control))];
    this.node = element("div", { class: `sheet ${view.type}` },
      element("div", { class: "introduction" }, introduction),
      view.rows.length > 0 && element("div", { class: "toolbar" }, this.status, element("div", { class: "actions" }, controls), exporter),
      this.table.node, ending);
  }

  withDropdown(choice) {
    const values = [...new Set(this.view.rows.map(choice.valueOf))].filter(Boolean);
    const options = [["", "All"], ...values.map(value => [value, value])];
    return { ...choice, values, control: dropdown(options, () => this.change({ isMinor: false })) };
  }

  change(how) {
    this.refresh(0);
    this.onChange(how);
  }

  restore(parameters) {
    this.search.value = parameters.get("search") ?? "";
    for (const { name, values, control } of this.choices) {
      control.value = values.includes(parameters.get(name)) ? parameters.get(name) : "";
    }
    this.refresh(pageIn(parameters));
  }

  parameters() {
    const settings = [["search", this.search.value], ...this.choices.map(({ name, control }) => [name, control.value])];
    return addPage(new URLSearchParams(settings.filter(([, value]) => value)), this.table);
  }

  refresh(page) {
    const words = this.search.value.toLowerCase().split(/\s+/);
    const chosen = this.choices.map(({ valueOf, control }) => ({ valueOf, value: control.value })).filter(({ value }) => value);
    const rows = this.view.rows.filter((row, position) =>
      words.every(word => this.texts[position].includes(word)) && chosen.every(({ valueOf, value }) => valueOf(row) === value));
    const all = counted(this.view.rows.length, this.view.nouns);
    setChildren(this.status, rows.length < this.view.rows.length
      ? [element("b", {}, grouped(rows.length)), ` of ${all}`]
      : element("b", {}, all));
    this.table.show(rows, page);
  }
}

// A figure with a bar beside it. `share` is the bar's length, from 0 to 1.
function withBar(text, share, className = "") {
  const length = Number.isFinite(share) ? 100 * Math.min(share, 1) : 0;
  const bar = element("span", { class: `bar ${className}`, "aria-hidden": "true" }, element("i", { style: `width: ${length}%` }));
  return element("span", { class: "barred" }, element("span", {}, text), bar);
}

// A result that comes as one text, such as "tea, jam => bread".
function textView(text) {
  const sides = text.split(" => ");
  return sides.length === 2 ? ruleView([sides[0]], [sides[1]]) : sideView([text]);
}

// CSV columns that hold these fields of each row, under the fields' names.
function fieldColumns(names) {
  return names.map(name => [name, row => row[name]]);
}
