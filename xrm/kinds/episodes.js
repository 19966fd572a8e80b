// The report's picture of episodes: a lane for each resource, and a column for each group.

const TIMELINES = 12; // as many as fit on a screen

function timeline(row, gapText, count) {
  const groups = row.timeline.map(events => new Map(events));
  const resources = [...new Set(row.timeline.flat().map(([resource]) => resource))].sort();
  const lane = (title, cellOf, between) =>
    element("tr", {}, element("th", {}, title), groups.flatMap((group, at) => at ? [between(), cellOf(group)] : [cellOf(group)]));
  const spacer = text => () => element("td", { className: "gap" }, text);
  const state = resource => group => element("td", { className: group.has(resource) ? "state" : "" }, group.get(resource) ?? "");
  const lanes = resources.map(resource => lane(resource, state(resource), () => element("td")));
  return element("figure", {},
    element("table", {}, lane("", spacer(""), spacer(gapText)), lanes),
    element("figcaption", {}, `no. ${row.n}, ${figureText(count, "count")} times`));
}

function timelines(episodes, { gaps }) {
  const box = element("div", { className: "timelines" });
  const note = `The table's first ${TIMELINES} episodes of several groups, or the one that is clicked. Time runs to the right, in slots.`;
  episodes.pictures.append(box, element("p", { className: "status" }, note));
  const gapText = gaps.length ? `+${[...new Set(gaps)].join("–")}` : "then";
  const draw = rows => box.replaceChildren(...rows.slice(0, TIMELINES).map(row => timeline(row, gapText, episodes.value(row, "count"))));
  const worthDrawing = () => {
    const drawable = episodes.visible.filter(row => row.timeline);
    const longer = drawable.filter(row => row.timeline.length > 1);
    return longer.length ? longer : drawable;
  };
  episodes.listeners.push(() => draw(worthDrawing()));
  episodes.onChoice = row => row.timeline && draw([row, ...worthDrawing().filter(each => each !== row)]);
}

QUERY_PICTURES.timeline = timelines;
