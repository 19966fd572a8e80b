// The view of rules or queries: filters, pictures and a table, which all follow one selection.

// The scripts of the kinds of result add functions of a listing, which give a picture of many results or null.
// Such a picture has a `node` and a `refresh()`, and takes the place of the graph of rules.
const OVERVIEWS = [];

class ListingView {
  constructor(view, report, onChange) {
    this.onChange = onChange;
    this.results = new Results(view, report);
    this.selection = new Selection(this.results);
    this.rows = this.results.allRows;
    this.chosen = null;
    this.filters = filterPanel(this);
    this.toolbar = toolbar(this);
    this.command = commandBox(this);
    this.table = this.makeTable();
    this.pictures = this.makePictures();
    const figures = this.pictures.map(picture => picture.node);
    this.plots = folded("Plots", { class: "plots", open: !isOnPhone() }, element("div", {}, figures));
    const advice = `No ${view.nouns[0]} meets all the filters. Remove a filter, or widen a range.`;
    this.nothing = element("p", { class: "nothing" }, advice);
    this.node = this.laidOut();
  }

  laidOut() {
    const skipper = button("Skip to the table", () => this.table.table.focus(), { class: "skipper" });
    const matches = [this.plots, this.table.node, this.nothing];
    // A phone has little room and no terminal, so there the command comes last.
    const parts = isOnPhone() ? [matches, this.command.node] : [this.command.node, matches];
    const answers = element("div", {}, this.toolbar.node, parts);
    return element("div", { class: "listing" }, skipper, this.filters.node, answers);
  }

  makePictures() {
    const ofKinds = OVERVIEWS.map(overview => overview(this)).filter(isPresent);
    if (this.results.ofQueries) return ofKinds;
    return [scatterPlot(this), ...(ofKinds.length ? ofKinds : [new RuleGraph(this)])].filter(isPresent);
  }

  makeTable() {
    const { results } = this;
    const textColumn = { title: capitalized(results.nouns[0]), className: "text", cell: row => this.chooser(row) };
    const groupColumn = { title: "Group", className: "words", cell: row => results.referential(row).label };
    const groupColumns = results.hasGroups ? [groupColumn] : [];
    this.figureColumns = results.measures
      .filter(measure => measure.isColumn)
      .map(measure => this.figureColumn(measure));
    // This column is for a measure that sorts the table, and has no column of its own.
    const sortingMeasure = () => results.measure(this.selection.by);
    this.sortingColumn = {
      className: "figure sorting",
      cell: row => sortingMeasure() && results.figure(row, sortingMeasure()),
    };
    return new PagedTable({
      caption: results.nouns[1],
      columns: [textColumn, ...groupColumns, ...this.figureColumns, this.sortingColumn],
      detail: row => (row === this.chosen ? reading(results, row) : null),
      onTurn: () => this.afterMove(),
    });
  }

  figureColumn(measure) {
    return {
      name: measure.name,
      title: measure.title,
      hint: measure.meaning,
      className: "figure",
      cell: row => this.results.figure(row, measure),
      onSort: () => this.sortBy(measure.name),
    };
  }

  chooser(row) {
    const labels = this.results.sidesOf(row).map(side => side.labels);
    const text = this.results.ofQueries ? sideView(labels[0]) : ruleView(...labels);
    return button(text, () => this.toggle(row), {
      class: "chooser",
      "aria-expanded": String(row === this.chosen),
      "data-row": row,
    });
  }

  // Choosing the same measure again turns the order round.
  sortBy(name) {
    this.change(selection => {
      selection.isReversed = name === selection.by && !selection.isReversed;
      selection.by = name;
    });
  }

  toggle(row) {
    this.chosen = row === this.chosen ? null : row;
    this.table.draw();
    this.focusOn(row);
    this.afterMove();
  }

  // Turns to a row that was chosen in a picture, and reads the row out.
  reveal(row) {
    this.chosen = row;
    this.table.turnTo(row);
    this.focusOn(row);
    this.afterMove();
  }

  focusOn(row) {
    this.table.body.querySelector(".detail")?.scrollIntoView({ block: "nearest" });
    this.table.body.querySelector(`[data-row="${row}"]`).focus();
  }

  afterMove() {
    for (const picture of this.pictures) picture.refresh();
    this.onChange({ isMinor: true });
  }

  // Every control changes the selection through this method.
  change(alter, { isTyping = false } = {}) {
    alter(this.selection);
    this.chosen = null;
    this.refresh(0);
    this.onChange({ isMinor: isTyping });
  }

  restore(parameters) {
    this.selection = new Selection(this.results, parameters);
    const row = this.results.numbers.indexOf(Number(parameters.get("chosen")));
    this.chosen = row < 0 ? null : row;
    this.refresh(pageIn(parameters));
  }

  parameters() {
    const parameters = addPage(this.selection.parameters(), this.table);
    if (this.chosen !== null) parameters.set("chosen", this.results.numbers[this.chosen]);
    return parameters;
  }

  refresh(page) {
    this.rows = this.selection.matchingRows();
    if (!this.rows.includes(this.chosen)) this.chosen = null;
    this.nothing.hidden = this.rows.length > 0;
    this.plots.hidden = this.rows.length === 0 || this.pictures.length === 0;
    this.markOrder();
    this.table.show(this.rows, page);
    for (const part of [this.toolbar, this.command, this.filters, ...this.pictures]) part.refresh();
  }

  markOrder() {
    const { by, isAscending } = this.selection;
    const ownColumn = this.figureColumns.find(column => column.name === by);
    this.sortingColumn.title = this.results.measure(by)?.title ?? "";
    this.table.heads.at(-1).textContent = this.sortingColumn.title;
    this.table.table.classList.toggle("shows-sorting", !ownColumn && this.results.measures.length > 0);
    this.table.markSorted(ownColumn ?? this.sortingColumn, isAscending ? "ascending" : "descending");
  }
}
