"use strict";

const PAGE = 200, GRAPHED = 15, BLUE = "#1f6fb2", ORANGE = "#e07b00";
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
  if (name.endsWith("count") || name.endsWith("length") || (Number.isInteger(value) && value > 99)) return grouped(value);
  if (decimals !== null && decimals <= 4) return value.toFixed(decimals);
  return value === 0 || Math.abs(value) >= 0.001 ? value.toFixed(4) : value.toExponential(2);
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
    this.more = element("button", { onclick: () => { this.limit += 5 * PAGE; this.fill(); } }, "Show more");
    this.heads = ["no.", ...this.columns, this.noun].map((name, at) =>
      element("th", { onclick: () => this.sortBy(at - 1) }, element("button", {}, name)));
    const note = `Only the best ${grouped(this.rows.length)} of ${grouped(this.total)} ${this.noun}, by ${this.by}, ` +
      "are listed and searched here. xrm filter, --top and --by choose others.";
    parent.append(element("section", { id: this.noun },
      element("h2", {}, this.noun),
      this.by === "lift_lower_bound" && element("p", {}, "Ranked by a lower confidence bound of lift, which marks a rule down the less data it rests on."),
      this.rows.length < this.total && element("p", { className: "partial" }, note),
      this.search, this.status, this.pictures,
      element("div", { className: "rows" }, element("table", {}, element("thead", {}, element("tr", {}, this.heads)), this.body), this.more)));
  }

  value(row, name) {
    return row.figures[this.columns.indexOf(name)] ?? null;
  }

  sortBy(column) {
    const isFigure = column >= 0 && column < this.columns.length;
    this.order = { column, sign: column === this.order.column ? -this.order.sign : isFigure ? -1 : 1 };
    this.update();
  }

  update({ keepPlot = false } = {}) {
    const words = this.search.value.toLowerCase().split(/\s+/), { column, sign } = this.order;
    const key = row => column < 0 ? row.n : column === this.columns.length ? row.text : row.figures[column] === null ? sign * Infinity : Number(row.figures[column]);
    this.picked = keepPlot ? this.picked : null;
    this.matching = this.rows.filter(row => words.every(word => row.text.toLowerCase().includes(word)));
    this.visible = this.matching.filter(row => !this.picked || this.picked.has(row)).sort((a, b) => sign * ((key(a) > key(b)) - (key(a) < key(b))));
    this.heads.forEach((head, at) => head.ariaSort = at - 1 !== column ? null : sign < 0 ? "descending" : "ascending");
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

function scatter(rules, parent) {
  const across = rules.columns.includes("support") ? "support" : "count";
  const up = ["confidence", "pca_confidence"].find(name => rules.columns.includes(name));
  if (!rules.columns.includes(across) || !up) return;
  const hasLift = rules.columns.includes("lift"), { density } = rules;
  const [box, plot] = plotBox("Drag to select rules, or click one to find it in the table." + (density ? " Grey shows where all the rules lie." : ""));
  parent.append(box);
  const shade = density ? [{
    type: "heatmap", x: density.x, y: density.y, z: density.counts.map(row => row.map(count => count ? Math.log(count) : null)),
    colorscale: [[0, "#f0f2f4"], [1, "#9aa5af"]], showscale: false, hoverinfo: "skip",
  }] : [];
  const spread = [...rules.rows.map(row => rules.value(row, across)), ...density?.x ?? []].filter(value => value > 0).sort((a, b) => a - b);
  const isWide = spread.at(-1) > 500 * spread[0], isNarrow = spread.at(-1) < 8 * spread[0];
  const draw = () => Plotly.react(plot, [...shade, {
    type: "scatter", mode: "markers", hoverinfo: "text",
    x: rules.matching.map(row => rules.value(row, across)),
    y: rules.matching.map(row => rules.value(row, up)),
    text: rules.matching.map(row => label(row.text, 110)),
    marker: {
      size: 7, opacity: 0.8, color: hasLift ? rules.matching.map(row => rules.value(row, "lift")) : BLUE,
      colorscale: [[0, "#8ec1e8"], [1, "#0b2f55"]], showscale: hasLift, colorbar: { title: { text: "lift" }, thickness: 10, outlinewidth: 0 },
    },
  }], { ...LAYOUT, dragmode: "select", xaxis: { title: { text: across }, ...isNarrow ? { autorangeoptions: { clipmin: 0, clipmax: across === "support" ? 1.05 : undefined } } : { type: "log", tickformat: ",~r", dtick: isWide ? 1 : "D2" } }, yaxis: { title: { text: up }, autorangeoptions: { clipmin: -0.05, clipmax: 1.05 } } }, CONFIG);
  const pick = event => {
    rules.picked = event?.points.length ? new Set(event.points.map(point => rules.matching[point.pointIndex])) : null;
    rules.update({ keepPlot: true });
  };
  let isListening = false;
  rules.listeners.push(keepPlot => keepPlot || draw().then(() => {
    if (isListening) return;
    isListening = true;
    plot.on("plotly_click", event => rules.choose(rules.matching[event.points[0].pointIndex]));
    plot.on("plotly_selected", event => event && pick(event));
    plot.on("plotly_deselect", () => pick(null));
  }));
  rules.onChoice = row => Plotly.relayout(plot, {
    annotations: rules.value(row, across) > 0 ? [{ x: (isNarrow ? Number : Math.log10)(rules.value(row, across)), y: rules.value(row, up), text: `no. ${row.n}`, arrowcolor: ORANGE, bgcolor: "#ffe9c7" }] : [],
  });
}

function graph(rules, parent) {
  const [box, plot] = plotBox(`The table's first ${GRAPHED} rules, from antecedents through each rule's number to consequents.`);
  parent.append(box);
  rules.listeners.push(() => {
    const nodes = new Map(), link = { source: [], target: [], value: [], color: "#d5e3ef" };
    const node = (key, text, color) => (nodes.get(key) ?? nodes.set(key, { at: nodes.size, text, color }).get(key)).at;
    for (const row of rules.visible.slice(0, GRAPHED)) {
      const middle = node(row.n, `no. ${row.n}`, ORANGE);
      row.sides.forEach((side, isRight) => (side.length ? side : ["true"]).forEach((item, _, all) => {
        const end = node(`${isRight} ${item}`, item, BLUE);
        link.source.push(isRight ? middle : end);
        link.target.push(isRight ? end : middle);
        link.value.push(1 / all.length);
      }));
    }
    const drawn = [...nodes.values()];
    Plotly.react(plot, [{
      type: "sankey", link: { ...link, hoverinfo: "none" }, textfont: { size: 11, shadow: "none" },
      node: { label: drawn.map(each => label(each.text, 40)), customdata: drawn.map(each => label(each.text, 200)), hovertemplate: "%{customdata}<extra></extra>", color: drawn.map(each => each.color), pad: 10, thickness: 8, line: { width: 0 } },
    }], { ...LAYOUT, margin: { l: 4, r: 4, t: 10, b: 10 } }, { ...CONFIG, displayModeBar: false });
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
