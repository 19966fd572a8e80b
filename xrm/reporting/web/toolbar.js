// The bars above a listing's table: the number of matches, the order, the export, and the command.

const COPIED_NOTICE_MS = 2000;

function toolbar(listing) {
  const { results } = listing;
  const status = element("p", { class: "matches", role: "status" });
  const clearer = button("Clear filters", () => {
    listing.change(selection => selection.clear());
    listing.filters.node.querySelector("summary").focus({ preventScroll: true });
  });
  const order = dropdown(
    results.measures.map(({ name, title }) => [name, title]),
    name => listing.sortBy(name),
  );
  const direction = button("", () => listing.sortBy(listing.selection.by));
  const sorting = results.measures.length > 0 && [labelled("Sort by", order), direction];
  const exporter = exportButton(() => downloadCsv(results.id, resultColumns(results), listing.rows));

  function refresh() {
    const { by, isAscending, criteriaCount } = listing.selection;
    setChildren(status, matchesText(listing));
    clearer.hidden = criteriaCount === 0;
    order.value = by;
    direction.textContent = isAscending ? "↑" : "↓";
    direction.title = `${isAscending ? "Lowest" : "Highest"} first: turn the order round`;
    direction.setAttribute("aria-label", direction.title);
  }
  const node = element(
    "div",
    { class: "toolbar" },
    status,
    clearer,
    element("div", { class: "actions" }, sorting),
    exporter,
  );
  return { node, refresh };
}

function matchesText({ results, rows, selection }) {
  const all = counted(results.size, results.nouns);
  const held = results.size < results.total ? " on this page" : "";
  if (selection.criteriaCount === 0) return [element("b", {}, all), held];
  const verb = rows.length === 1 ? "matches" : "match";
  return [element("b", {}, grouped(rows.length)), ` of ${all}${held} ${verb}`];
}

function exportButton(onclick) {
  return button("Export CSV", onclick, { class: "primary" });
}

function commandBox(listing) {
  const command = element("code");
  const copier = button("Copy", copy, { "aria-label": "Copy the command" });

  // A browser may withhold the clipboard. The command is then only selected, for the reader to copy.
  async function copy() {
    getSelection().selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(command.textContent);
      copier.textContent = "Copied";
    } catch {
      copier.textContent = "Selected";
    }
    setTimeout(() => setChildren(copier, "Copy"), COPIED_NOTICE_MS);
  }

  const lead = element("span", { class: "hint" }, commandLead(listing.results));
  const node = element("div", { class: "command" }, paragraph(lead, command), copier);
  return { node, refresh: () => setChildren(command, filterCommand(listing.selection)) };
}
