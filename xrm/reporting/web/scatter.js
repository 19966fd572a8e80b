// The plot of the matching rules: how common each rule is, how confident, and how strong.

const CELL_PIXELS = 2; // of the rules that fall in one such square, only the strongest can be seen, and is drawn
const FEW_POINTS = 300; // so few points can be drawn larger
const FEW_POINTS_GROWTH = 1.5; // in pixels
const OUTLINED_CLASSES = 2; // an outline sets the rare, strong points apart from the crowd below
const NO_ROW = -1;
const PLOT_CAPTION = "Stronger rules are on top. Choose a point to read its rule, or drag a box to set ranges.";

// Gives the plot, or null if the rules lack the figures for one.
function scatterPlot(listing) {
  const firstOf = (...names) => names.map(name => listing.results.measure(name)).find(isPresent);
  const across = firstOf("support", "count");
  const up = firstOf("confidence", "pca_confidence");
  if (!across || !up) return null;
  const strength = firstOf("lift", "pca_confidence", "confidence");
  return new ScatterPlot(listing, across, up, new Strengths(strength));
}

class ScatterPlot {
  constructor(listing, across, up, strengths) {
    Object.assign(this, { listing, across, up, strengths, points: [], drawnRows: null });
    this.backdrop = svg("svg", { "aria-hidden": "true" });
    this.canvas = element("canvas");
    this.ring = element("div", { class: "ring", hidden: true });
    const description = `${up.title} against ${across.title.toLowerCase()}, for the rules that the table lists`;
    this.area = element("div", { class: "plot", role: "img", "aria-label": description });
    const pointer = new PlotPointer(this);
    this.area.append(this.backdrop, this.canvas, this.ring, pointer.box, pointer.tip);
    this.caption = element("figcaption");
    this.node = element("figure", { class: "scatter" }, strengths.legend(), this.area, this.caption);
    redrawWhenNeeded(this.area, () => this.draw());
  }

  refresh() {
    if (this.drawnRows !== this.listing.rows) this.draw();
    else this.markChosen();
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.area;
    const { rows } = this.listing;
    if (!width) return;
    this.drawnRows = rows;
    const extents = [this.across, this.up].map(({ values }) => extent(values, rows));
    const drawable = extents.map(range => (Number.isFinite(range[0]) ? range : [0, 1]));
    this.scales = plotScales(width, height, ...drawable, { mayBeLogarithmic: true });
    setChildren(this.backdrop, axes(this.scales, this.across.title, this.up.title));
    this.findVisiblePoints(rows, width, height);
    this.paint(width, height);
    this.markChosen();
  }

  placeOf(row) {
    return { x: this.scales.x.pixelOf(this.across.values[row]), y: this.scales.y.pixelOf(this.up.values[row]) };
  }

  // Keeps the strongest rule of each cell, so that painting takes no longer for 200,000 rules than for 10,000.
  findVisiblePoints(rows, width, height) {
    const { values } = this.strengths.measure;
    const columns = Math.ceil(width / CELL_PIXELS);
    const strongest = new Int32Array(columns * Math.ceil(height / CELL_PIXELS)).fill(NO_ROW);
    let unplaced = 0;
    for (let position = 0; position < rows.length; position++) {
      const row = rows[position];
      const { x, y } = this.placeOf(row);
      const cell = Math.floor(y / CELL_PIXELS) * columns + Math.floor(x / CELL_PIXELS);
      if (!Number.isFinite(cell)) unplaced += 1;
      else if (strongest[cell] === NO_ROW || values[row] > values[strongest[cell]]) strongest[cell] = row;
    }
    const pointOf = row => ({ row, ...this.placeOf(row), strength: this.strengths.classOf(values[row]) });
    const visibleRows = keeping(strongest, row => row !== NO_ROW);
    this.points = Array.from(visibleRows, pointOf).sort((a, b) => a.strength - b.strength);
    const lacking = unplaced > 0 && ` Not drawn, for lack of figures: ${counted(unplaced, RULE_NOUNS)}.`;
    setChildren(this.caption, PLOT_CAPTION, lacking);
  }

  paint(width, height) {
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const colours = CLASS_RADII.map((_, strength) => themeColour(`strength-${strength}`));
    const growth = this.points.length < FEW_POINTS ? FEW_POINTS_GROWTH : 0;
    pen.strokeStyle = themeColour("paper");
    for (const { x, y, strength } of this.points) {
      pen.beginPath();
      pen.arc(x, y, CLASS_RADII[strength] + growth, 0, 2 * Math.PI);
      pen.fillStyle = colours[strength];
      pen.fill();
      if (strength >= CLASS_RADII.length - OUTLINED_CLASSES) pen.stroke();
    }
  }

  markChosen() {
    const { chosen } = this.listing;
    const place = chosen === null ? null : this.placeOf(chosen);
    this.ring.hidden = !place || !Number.isFinite(place.x + place.y);
    if (place) Object.assign(this.ring.style, { left: `${place.x}px`, top: `${place.y}px` });
  }

  // A box becomes two ranges, so that the address and the command can state the box.
  // An edge past every point sets nothing.
  narrowTo({ left, right, top, bottom }) {
    const narrow = (selection, measure, scale, pixels) => {
      const [least, greatest] = extent(measure.values, this.listing.rows);
      const [min, max] = pixels.map(pixel => Number(scale.valueAt(pixel).toPrecision(PROSE_DIGITS)));
      const range = selection.ranges.get(measure.name);
      if (min > least) range.min = min;
      if (max < greatest) range.max = max;
    };
    this.listing.change(selection => {
      narrow(selection, this.across, this.scales.x, [left, right]);
      narrow(selection, this.up, this.scales.y, [bottom, top]);
    });
  }

  describe(row) {
    const { results } = this.listing;
    const measures = [...new Set([this.across, this.up, this.strengths.measure])];
    const figures = measures.map(measure => `${measure.title} ${results.figure(row, measure)}`);
    return [element("b", {}, results.text(row)), element("br"), figures.join(", ")];
  }
}
