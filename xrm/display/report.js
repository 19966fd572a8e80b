"use strict";

const PAGE = 200; // rows drawn at first: a browser lays out thousands of rows slowly
const MORE = 5 * PAGE; // rows that "Show more" adds
const GRAPHED = 15; // with more rules, the graph's labels overlap
const DECIMALS = 4;
const TINY = 0.001; // below this, four decimals would leave one digit or none
const LOG_SCALE_RATIO = 8; // values that span less than this factor read better on a linear axis
const POWERS_ONLY_RATIO = 500; // past this factor, ticks at 2 and 5 would crowd the axis
const SHARE_MARGIN = 0.05; // so that a point at 0 or at 1 is drawn whole
const LABEL_WIDTH = { point: 110, node: 40, nodeHover: 200 }; // in characters
const BLUE = "#1f6fb2";
const ORANGE = "#e07b00";
const LAYOUT = { margin: { l: 56, r: 12, t: 24, b: 48 }, font: { family: "system-ui, sans-serif", size: 12 }, showlegend: false };
const CONFIG = { responsive: true, displaylogo: false, modeBarButtons: [["select2d", "zoom2d", "resetScale2d", "toImage"]] };

// Strings become text nodes, so nothing in a document is ever read as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(child => child !== null && child !== false));
  return node;
}

// Plotly reads a few tags and entities in its labels.
function label(text, width) {
  const clipped = text.length > width ? text.slice(0, width - 1) + "…" : text;
  return clipped.replace(/[&<>%]/g, mark => `&#${mark.charCodeAt(0)};`);
}

const grouped = number => number.toLocaleString("en");

// `decimals` says how far a rounded figure is good. An exact figure has none.
function figureText(value, name, decimals = null) {
  if (value === null) return "";
  if (typeof value === "string") return value.replace("Infinity", "∞");
  const isWhole = name.endsWith("count") || name.endsWith("length") || (Number.isInteger(value) && value > 99);
  if (isWhole) return grouped(value);
  if (decimals !== null && decimals <= DECIMALS) return value.toFixed(decimals);
  return value === 0 || Math.abs(value) >= TINY ? value.toFixed(DECIMALS) : value.toExponential(2);
}

function plotBox(caption) {
  const plot = element("div", { className: "plot" });
  return [element("figure", {}, plot, element("figcaption", {}, caption)), plot];
}

function header({ heading, facts, provenance, views }) {
  const step = ({ tool, version, algorithm, sources, parameters }) => element("div", {},
    element("b", {}, [tool, version, algorithm].filter(Boolean).join(" ")),
    sources.map(({ name, sha256 }) => element("p", {}, name, sha256 ? `, SHA-256 ${sha256}` : "")),
    element("p", {}, parameters.map(([name, value]) => `${name} = ${value}`).join("; ")));
  const folded = (title, parts) => parts.length > 0 && element("details", {}, element("summary", {}, title), parts);
  return element("header", {},
    element("h1", {}, heading),
    facts.map(fact => element("p", {}, fact)),
    folded("Provenance", provenance.map(step)),
    folded("Views", views.map(view => element("div", { className: "formula" }, view))));
}

// A searchable, sortable table. Whatever is drawn from its rows listens for changes.
class Listing {
  constructor(table, parent) {
    Object.assign(this, table, { listeners: [], picked: null, chosen: null, limit: PAGE });
    this.order = { column: this.columns.indexOf(this.by), sign: this.by === "p_value" ? 1 : -1 };
    this.search = element("input", { type: "search", placeholder: `Search the ${this.noun}`, ariaLabel: `Search the ${this.noun}` });
    this.search.oninput = () => this.update();
    this.status = element("span", { className: "status" });
    this.pictures = element("div");
    this.body = element("tbody");
    this.more = element("button", { onclick: () => this.showMore() }, "Show more");
    // Column -1 is the row's number, then come the figures, and last the text.
    this.heads = ["no.", ...this.columns, this.noun].map((name, at) =>
      element("th", { onclick: () => this.sortBy(at - 1) }, element("button", {}, name)));
    const note = `Only the best ${grouped(this.rows.length)} of ${grouped(this.total)} ${this.noun}, by ${this.by}, ` +
      "are listed and searched here. xrm filter, --top and --by choose others.";
    const ranking = "Ranked by a lower confidence bound of lift, which marks a rule down the less data it rests on.";
    const grid = element("table", {}, element("thead", {}, element("tr", {}, this.heads)), this.body);
    parent.append(element("section", { id: this.noun },
      element("h2", {}, this.noun),
      this.by === "lift_lower_bound" && element("p", {}, ranking),
      this.rows.length < this.total && element("p", { className: "partial" }, note),
      this.search, this.status, this.pictures,
      element("div", { className: "rows" }, grid, this.more)));
  }

  value(row, name) {
    return row.figures[this.columns.indexOf(name)] ?? null;
  }

  showMore() {
    this.limit += MORE;
    this.fill();
  }

  // A figure is sorted highest first, and anything else lowest first. A second click turns the order round.
  sortBy(column) {
    const isFigure = column >= 0 && column < this.columns.length;
    const firstSign = isFigure ? -1 : 1;
    this.order = { column, sign: column === this.order.column ? -this.order.sign : firstSign };
    this.update();
  }

  sortKey(row) {
    const { column, sign } = this.order;
    if (column < 0) return row.n;
    if (column === this.columns.length) return row.text;
    if (row.figures[column] === null) return sign * Infinity; // last, in either order
    return Number(row.figures[column]);
  }

  compare(a, b) {
    const first = this.sortKey(a);
    const second = this.sortKey(b);
    return this.order.sign * ((first > second) - (first < second));
  }

  // `matching` are the rows that the search finds, and `visible` are the matching rows that are picked in the plot.
  update({ keepPlot = false } = {}) {
    if (!keepPlot) this.picked = null;
    const words = this.search.value.toLowerCase().split(/\s+/);
    this.matching = this.rows.filter(row => words.every(word => row.text.toLowerCase().includes(word)));
    this.visible = this.matching.filter(row => !this.picked || this.picked.has(row));
    this.visible.sort((a, b) => this.compare(a, b));
    const direction = this.order.sign < 0 ? "descending" : "ascending";
    this.heads.forEach((head, at) => head.ariaSort = at - 1 === this.order.column ? direction : null);
    this.status.textContent = `${grouped(this.visible.length)} of ${grouped(this.rows.length)}`;
    this.limit = PAGE;
    this.fill();
    this.listeners.forEach(listener => listener(keepPlot));
  }

  fill() {
    this.body.replaceChildren(...this.visible.slice(0, this.limit).map(row =>
      element("tr", { className: row === this.chosen ? "chosen" : "", onclick: () => this.choose(row) },
        element("td", {}, grouped(row.n)),
        this.columns.map((name, at) => element("td", {}, figureText(row.figures[at], name, row.decimals?.[at]))),
        element("td", { className: row.isFormula ? "formula" : "" }, row.text))));
    this.more.hidden = this.visible.length <= this.limit;
  }

  choose(row) {
    this.chosen = row;
    this.limit = Math.max(this.limit, this.visible.indexOf(row) + 1);
    this.fill();
    this.body.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
    this.onChoice?.(row);
  }
}

// The grey layer that shows where all the rules lie, listed or not.
function densityTrace({ x, y, counts }) {
  const z = counts.map(row => row.map(count => count ? Math.log(count) : null));
  const colorscale = [[0, "#f0f2f4"], [1, "#9aa5af"]];
  return { type: "heatmap", x, y, z, colorscale, showscale: false, hoverinfo: "skip" };
}

function pointTrace(rules, across, up) {
  const figures = name => rules.matching.map(row => rules.value(row, name));
  const hasLift = rules.columns.includes("lift");
  const marker = {
    size: 7,
    opacity: 0.8,
    color: hasLift ? figures("lift") : BLUE,
    colorscale: [[0, "#8ec1e8"], [1, "#0b2f55"]],
    showscale: hasLift,
    colorbar: { title: { text: "lift" }, thickness: 10, outlinewidth: 0 },
  };
  const text = rules.matching.map(row => label(row.text, LABEL_WIDTH.point));
  return { type: "scatter", mode: "markers", hoverinfo: "text", x: figures(across), y: figures(up), text, marker };
}

// The axis of support or count is logarithmic, unless its values lie close together.
function horizontalAxis(rules, across) {
  const values = [...rules.rows.map(row => rules.value(row, across)), ...rules.density?.x ?? []];
  const positive = values.filter(value => value > 0).sort((a, b) => a - b);
  const least = positive[0];
  const most = positive.at(-1);
  const title = { text: across };
  if (most < LOG_SCALE_RATIO * least) {
    return { title, autorangeoptions: { clipmin: 0, clipmax: across === "support" ? 1 + SHARE_MARGIN : undefined } };
  }
  return { title, type: "log", tickformat: ",~r", dtick: most > POWERS_ONLY_RATIO * least ? 1 : "D2" };
}

// Draws confidence against support, and ties the plot's selection to the table.
function scatter(rules, parent) {
  const across = rules.columns.includes("support") ? "support" : "count";
  const up = ["confidence", "pca_confidence"].find(name => rules.columns.includes(name));
  if (!rules.columns.includes(across) || !up) return;
  const aboutGrey = rules.density ? " Grey shows where all the rules lie." : "";
  const [box, plot] = plotBox("Drag to select rules, or click one to find it in the table." + aboutGrey);
  parent.append(box);

  const shade = rules.density ? [densityTrace(rules.density)] : [];
  const draw = () => {
    // Plotly writes the range into an axis, so each drawing gets new axes.
    const xaxis = horizontalAxis(rules, across);
    const yaxis = { title: { text: up }, autorangeoptions: { clipmin: -SHARE_MARGIN, clipmax: 1 + SHARE_MARGIN } };
    const traces = [...shade, pointTrace(rules, across, up)];
    return Plotly.react(plot, traces, { ...LAYOUT, dragmode: "select", xaxis, yaxis }, CONFIG);
  };
  const pick = event => {
    rules.picked = event?.points.length ? new Set(event.points.map(point => rules.matching[point.pointIndex])) : null;
    rules.update({ keepPlot: true });
  };
  let isListening = false;
  const listen = () => {
    if (isListening) return;
    isListening = true;
    plot.on("plotly_click", event => rules.choose(rules.matching[event.points[0].pointIndex]));
    plot.on("plotly_selected", event => event && pick(event));
    plot.on("plotly_deselect", () => pick(null));
  };
  rules.listeners.push(keepPlot => {
    if (!keepPlot) draw().then(listen);
  });

  const isLogarithmic = horizontalAxis(rules, across).type === "log";
  rules.onChoice = row => {
    const value = rules.value(row, across);
    const x = isLogarithmic ? Math.log10(value) : Number(value); // Plotly places an annotation by the logarithm
    const arrow = { x, y: rules.value(row, up), text: `no. ${row.n}`, arrowcolor: ORANGE, bgcolor: "#ffe9c7" };
    Plotly.relayout(plot, { annotations: value > 0 ? [arrow] : [] });
  };
}

// Each rule is a node between its items. An item has one node on the left and another on the right.
function graphTrace(rows) {
  const nodes = new Map();
  const nodeNumber = (key, text, color) => {
    if (!nodes.has(key)) nodes.set(key, { number: nodes.size, text, color });
    return nodes.get(key).number;
  };
  const link = { source: [], target: [], value: [], color: "#d5e3ef", hoverinfo: "none" };
  for (const row of rows) {
    const middle = nodeNumber(row.n, `no. ${row.n}`, ORANGE);
    for (const [isRight, side] of row.sides.entries()) {
      const items = side.length ? side : ["true"];
      for (const item of items) {
        const end = nodeNumber(`${isRight} ${item}`, item, BLUE);
        link.source.push(isRight ? middle : end);
        link.target.push(isRight ? end : middle);
        link.value.push(1 / items.length);
      }
    }
  }
  const drawn = [...nodes.values()];
  const node = {
    label: drawn.map(each => label(each.text, LABEL_WIDTH.node)),
    customdata: drawn.map(each => label(each.text, LABEL_WIDTH.nodeHover)),
    hovertemplate: "%{customdata}<extra></extra>",
    color: drawn.map(each => each.color),
    pad: 10,
    thickness: 8,
    line: { width: 0 },
  };
  return { type: "sankey", link, node, textfont: { size: 11, shadow: "none" } };
}

function graph(rules, parent) {
  const caption = `The table's first ${GRAPHED} rules, from antecedents through each rule's number to consequents.`;
  const [box, plot] = plotBox(caption);
  parent.append(box);
  rules.listeners.push(() => {
    const layout = { ...LAYOUT, margin: { l: 4, r: 4, t: 10, b: 10 } };
    Plotly.react(plot, [graphTrace(rules.visible.slice(0, GRAPHED))], layout, { ...CONFIG, displayModeBar: false });
  });
}

// The scripts of the kinds of result add to these two.
const QUERY_PICTURES = {}; // draws beside the table of queries, if any row has a field of this name
const SECTIONS = {}; // draws a section of its own, if the content has a field of this name

function render(content) {
  const main = document.querySelector("main");
  document.title = content.heading;
  main.append(header(content));
  const pictures = Object.keys(QUERY_PICTURES).filter(field => content.queries?.rows.some(row => row[field]));
  const showQueries = () => {
    const queries = new Listing(content.queries, main);
    for (const field of pictures) QUERY_PICTURES[field](queries, content);
    queries.update();
  };
  // Queries with pictures of their own are the main result, so they come first.
  if (pictures.length) showQueries();
  if (content.rules) {
    const rules = new Listing(content.rules, main);
    rules.pictures.className = "plots";
    scatter(rules, rules.pictures);
    graph(rules, rules.pictures);
    rules.update();
  }
  for (const [field, draw] of Object.entries(SECTIONS)) if (content[field]) draw(content[field], main);
  if (content.queries && !pictures.length) showQueries();
}
