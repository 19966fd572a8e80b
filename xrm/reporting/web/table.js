// A table that shows a page of rows at a time. On a phone, the style sheet lays each row out as a card.

const PAGE_ROWS = 25;

// A column has a `title` and `cell(row)`. A column may have a `className`, a `hint`, and `onSort()`.
// `detail(row)` gives what to show below a row, if anything.
class PagedTable {
  constructor({ caption, columns, detail = () => null, onTurn }) {
    Object.assign(this, { detail, onTurn, rows: [], page: 0 });
    this.headRow = element("tr");
    this.setColumns(columns);
    this.body = element("tbody");
    this.table = element(
      "table",
      { class: "rows", tabindex: -1 },
      element("caption", { class: "unseen" }, caption),
      element("thead", {}, this.headRow),
      this.body,
    );
    this.previous = button("Previous", () => this.turn(-1));
    this.next = button("Next", () => this.turn(1));
    this.place = element("span");
    this.pager = element(
      "nav",
      { class: "pager", "aria-label": `Pages of ${caption}` },
      this.previous,
      this.place,
      this.next,
    );
    this.node = element("div", { class: "table" }, element("div", { class: "scroller" }, this.table), this.pager);
  }

  setColumns(columns) {
    this.columns = columns;
    this.heads = columns.map(({ title, className, hint, onSort }) =>
      element("th", { scope: "col", class: className, title: hint }, onSort ? button(title, onSort) : title),
    );
    setChildren(this.headRow, this.heads);
  }

  get lastPage() {
    return Math.max(Math.ceil(this.rows.length / PAGE_ROWS) - 1, 0);
  }

  get pageRows() {
    return Array.from(this.rows.slice(this.page * PAGE_ROWS, (this.page + 1) * PAGE_ROWS));
  }

  show(rows, page = 0) {
    this.rows = rows;
    this.page = Math.max(Math.min(page, this.lastPage), 0);
    this.draw();
  }

  turnTo(row) {
    this.show(this.rows, Math.floor(this.rows.indexOf(row) / PAGE_ROWS));
  }

  turn(step) {
    this.show(this.rows, this.page + step);
    this.table.focus({ preventScroll: true });
    this.table.scrollIntoView();
    this.onTurn();
  }

  markSorted(column, direction) {
    for (const head of this.heads) head.removeAttribute("aria-sort");
    this.heads[this.columns.indexOf(column)]?.setAttribute("aria-sort", direction);
  }

  draw() {
    const lines = this.pageRows.map(row => this.linesOf(row));
    setChildren(this.body, lines);
    const skipped = this.page * PAGE_ROWS;
    const span = `${grouped(skipped + 1)}–${grouped(skipped + lines.length)}`;
    this.place.textContent = `${span} of ${grouped(this.rows.length)}`;
    this.previous.disabled = this.page === 0;
    this.next.disabled = this.page === this.lastPage;
    this.pager.hidden = this.lastPage === 0;
    this.table.hidden = this.rows.length === 0;
  }

  linesOf(row) {
    const detail = this.detail(row);
    const cells = this.columns.map(({ title, className, cell }) =>
      element("td", { class: className, "data-title": title }, cell(row)),
    );
    return [
      element("tr", { class: detail ? "row chosen" : "row" }, cells),
      detail && element("tr", { class: "detail" }, element("td", { colspan: this.columns.length }, detail)),
    ];
  }
}

// An address counts pages from 1.
function pageIn(parameters) {
  return (Number.parseInt(parameters.get("page")) || 1) - 1;
}

function addPage(parameters, table) {
  if (table.page) parameters.set("page", table.page + 1);
  return parameters;
}
