// The report's picture of episodes: a lane for each resource, and a column for each group of events.

const TIMELINES = 8; // as many as leave the table in sight

// Gives the events of each group in a query, as a Map from resource to state.
function eventGroups(results, row) {
  const groups = new Map(results.report.drawings.eventGroups);
  return results
    .side(row)
    .atoms.filter(atom => groups.has(atom.symbol))
    .map(atom => new Map(groups.get(atom.symbol)));
}

function timeline(results, row) {
  const groups = eventGroups(results, row);
  if (!groups.length) return null;
  const { gaps } = results.report.drawings;
  const gapText = gaps.length ? `+${[...new Set(gaps)].join("–")}` : "then";
  const resources = [...new Set(groups.flatMap(group => [...group.keys()]))].sort();
  const stateCell = (group, resource) => element("td", { class: group.has(resource) && "state" }, group.get(resource));
  const lane = resource => {
    const states = groups.map(group => stateCell(group, resource));
    const cells = between(states, () => element("td"));
    return element("tr", {}, element("th", { scope: "row" }, resource), cells);
  };
  const gapCell = text => element("td", { class: "gap" }, text);
  const blanks = groups.map(() => gapCell(""));
  const gapCells = between(blanks, () => gapCell(gapText));
  const gapLane = element("tr", {}, gapCell(""), gapCells);
  return element("div", { class: "timeline" }, element("table", {}, gapLane, resources.map(lane)));
}

function timelines(listing) {
  const { results } = listing;
  if (!results.ofQueries || !results.report.drawings.eventGroups.length) return null;
  const box = element("div");
  const caption = element(
    "figcaption",
    {},
    "The first episodes on the table's page. Time runs to the right, and gaps are in slots.",
  );
  const withCount = row =>
    element(
      "div",
      {},
      timeline(results, row),
      element("p", { class: "hint" }, `Count: ${countText(results.side(row).count)}`),
    );

  function refresh() {
    const drawable = listing.table.pageRows.filter(row => eventGroups(results, row).length > 0);
    const longer = drawable.filter(row => eventGroups(results, row).length > 1);
    setChildren(box, (longer.length ? longer : drawable).slice(0, TIMELINES).map(withCount));
  }
  return { node: element("figure", { class: "timelines" }, box, caption), refresh };
}

PICTURES.push(timeline);
OVERVIEWS.push(timelines);
