// A view of rows that `xrm filter` does not choose among: a table with a search, choices and an export.

// What a sheet is made from:
//   columns     those of PagedTable, or a function from the settings' values, by name, to such columns
//   csvColumns  those of downloadCsv
//   textOf      gives the text of a row that the search looks in
//   choices     each keeps the rows with one value, and has a `name`, a `title` and `valueOf(row)`
//   settings    each changes the columns, and has a `name`, a `title`, its `values` and the `usual` value
class SheetView {
  constructor(view, onChange, { introduction, columns, csvColumns, textOf, choices = [], settings = [] }) {
    Object.assign(this, { view, onChange });
    this.columnsFor = Array.isArray(columns) ? () => columns : columns;
    this.texts = view.rows.map(row => textOf(row).toLowerCase());
    this.search = element("input", { type: "search", oninput: () => this.change({ isMinor: true }) });
    // A choice that would keep every row is not offered.
    const differs = ({ valueOf }) => view.rows.some(row => valueOf(row) !== valueOf(view.rows[0]));
    this.choices = choices
      .filter(differs)
      .map(choice => this.withDropdown({ ...choice, values: this.valuesOf(choice), usual: "" }));
    this.settings = settings.map(setting => this.withDropdown(setting));
    this.status = element("p", { class: "matches", role: "status" });
    this.table = new PagedTable({ caption: view.nouns[1], columns: [], onTurn: () => onChange({ isMinor: true }) });

    const controlOf = ({ title, control }) => labelled(title, control);
    const exporter = exportButton(() => downloadCsv(view.id, csvColumns, this.table.rows));
    const filters = element("div", { class: "actions" }, labelled("Search", this.search), this.choices.map(controlOf));
    this.node = element(
      "div",
      { class: `sheet ${view.type}` },
      element("div", { class: "introduction" }, introduction),
      view.rows.length > 0 && element("div", { class: "toolbar" }, this.status, filters, exporter),
      settings.length > 0 && element("div", { class: "actions settings" }, this.settings.map(controlOf)),
      this.table.node,
    );
  }

  valuesOf(choice) {
    return ["", ...new Set(this.view.rows.map(choice.valueOf).filter(Boolean))];
  }

  withDropdown(setting) {
    const options = setting.values.map(value => [value, value || "All"]);
    return { ...setting, control: dropdown(options, () => this.change({ isMinor: false })) };
  }

  change(how) {
    this.refresh(0);
    this.onChange(how);
  }

  restore(parameters) {
    this.search.value = parameters.get("search") ?? "";
    for (const { name, values, usual, control } of [...this.choices, ...this.settings]) {
      control.value = values.includes(parameters.get(name)) ? parameters.get(name) : usual;
    }
    this.refresh(pageIn(parameters));
  }

  parameters() {
    const changed = [...this.choices, ...this.settings].filter(({ control, usual }) => control.value !== usual);
    const parameters = new URLSearchParams(changed.map(({ name, control }) => [name, control.value]));
    if (this.search.value) parameters.set("search", this.search.value);
    return addPage(parameters, this.table);
  }

  refresh(page) {
    const rows = this.matchingRows();
    const all = counted(this.view.rows.length, this.view.nouns);
    const isNarrowed = rows.length < this.view.rows.length;
    setChildren(this.status, element("b", {}, isNarrowed ? grouped(rows.length) : all), isNarrowed && ` of ${all}`);
    const settings = Object.fromEntries(this.settings.map(({ name, control }) => [name, control.value]));
    this.table.setColumns(this.columnsFor(settings));
    this.table.show(rows, page);
  }

  matchingRows() {
    const words = this.search.value.toLowerCase().split(/\s+/);
    const chosen = this.choices
      .map(({ valueOf, control }) => ({ valueOf, value: control.value }))
      .filter(({ value }) => value);
    return this.view.rows.filter(
      (row, position) =>
        words.every(word => this.texts[position].includes(word)) &&
        chosen.every(({ valueOf, value }) => valueOf(row) === value),
    );
  }
}

// A view that only says why there is nothing to show.
function noticeView({ text }) {
  return { node: element("p", { class: "introduction" }, text), restore() {}, parameters: () => new URLSearchParams() };
}

// CSV columns that hold these fields of each row, under the fields' names.
function fieldColumns(names) {
  return names.map(name => [name, row => row[name]]);
}
