// The plot of the matching rules: how common each rule is, how confident, and how strong.

const CELL_PIXELS = 2; // of the rules that fall in one such square, only the strongest can be seen, and is drawn
const REACH_PIXELS = { mouse: 10, pen: 14, touch: 22 }; // how far from a point a click still chooses the point
const LEAST_DRAG_PIXELS = 8;
const FEW_POINTS = 300; // so few points can be drawn larger
const NO_ROW = -1;

// Gives the plot, or null if the rules lack the figures for one.
function scatterPlot(listing) {
  const firstOf = (...names) => names.map(name => listing.results.measure(name)).find(isPresent);
  const across = firstOf("support", "count");
  const up = firstOf("confidence", "pca_confidence");
  if (!across || !up) return null;
  return new ScatterPlot(
    listing,
    across,
    up,
    new Strengths(firstOf("sequential_lift", "lift", "pca_confidence", "confidence")),
  );
}

class ScatterPlot {
  constructor(listing, across, up, strengths) {
    Object.assign(this, { listing, across, up, strengths, points: [], dragStart: null, pressedPoint: null });
    this.backdrop = svg("svg", { "aria-hidden": "true" });
    this.canvas = element("canvas");
    this.ring = element("div", { class: "ring", hidden: true });
    this.box = element("div", { class: "drag-box", hidden: true });
    this.tip = element("div", { class: "tip", hidden: true });
    this.area = element(
      "div",
      {
        class: "plot",
        role: "img",
        "aria-label": `${up.title} against ${across.title.toLowerCase()}, for the rules that the table lists`,
        onpointerdown: event => this.onPress(event),
        onpointermove: event => this.onMove(event),
        onpointerup: event => this.onRelease(event),
        onclick: () => this.onClick(),
        onpointercancel: () => this.endDrag(),
        onpointerleave: () => {
          this.tip.hidden = true;
        },
      },
      this.backdrop,
      this.canvas,
      this.ring,
      this.box,
      this.tip,
    );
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
    this.points = Array.from(
      keeping(strongest, row => row !== NO_ROW),
      row => ({ row, ...this.placeOf(row), strength: this.strengths.classOf(values[row]) }),
    );
    this.points.sort((a, b) => a.strength - b.strength);
    const lacking = unplaced ? ` Not drawn, for lack of figures: ${counted(unplaced, ["rule", "rules"])}.` : "";
    this.caption.textContent = `Stronger rules are drawn on top. Choose a point to read its rule, or drag across points to set ranges.${lacking}`;
  }

  paint(width, height) {
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const colours = CLASS_RADII.map((_, strength) => themeColour(`strength-${strength}`));
    const growth = this.points.length < FEW_POINTS ? 1.5 : 0;
    pen.strokeStyle = themeColour("paper");
    for (const { x, y, strength } of this.points) {
      pen.beginPath();
      pen.arc(x, y, CLASS_RADII[strength] + growth, 0, 2 * Math.PI);
      pen.fillStyle = colours[strength];
      pen.fill();
      // An outline sets the rare, strong points apart from the crowd below.
      if (strength >= CLASS_RADII.length - 2) pen.stroke();
    }
  }

  markChosen() {
    const { chosen } = this.listing;
    const place = chosen === null ? null : this.placeOf(chosen);
    this.ring.hidden = !place || !Number.isFinite(place.x + place.y);
    if (place) Object.assign(this.ring.style, { left: `${place.x}px`, top: `${place.y}px` });
  }

  pointerPlace(event) {
    const { left, top } = this.area.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  // A larger point is nearer by its radius, so the point that is seen on top is the one that is chosen.
  pointNear(event) {
    const { x, y } = this.pointerPlace(event);
    let nearest = null;
    let leastDistance = REACH_PIXELS[event.pointerType] ?? REACH_PIXELS.mouse;
    for (const point of this.points) {
      const distance = Math.max(Math.hypot(point.x - x, point.y - y) - CLASS_RADII[point.strength], 0);
      if (distance > leastDistance) continue;
      nearest = point;
      leastDistance = distance;
    }
    return nearest;
  }

  onPress(event) {
    if (event.button !== 0) return;
    this.dragStart = this.pointerPlace(event);
    this.area.setPointerCapture(event.pointerId);
  }

  onMove(event) {
    if (!this.dragStart) return this.showTip(this.pointNear(event));
    const { left, right, top, bottom, isDrag } = this.dragged(event);
    this.tip.hidden = true;
    this.box.hidden = !isDrag;
    Object.assign(this.box.style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${right - left}px`,
      height: `${bottom - top}px`,
    });
  }

  onRelease(event) {
    if (!this.dragStart) return;
    const box = this.dragged(event);
    this.pressedPoint = box.isDrag ? null : this.pointNear(event);
    this.endDrag();
    if (box.isDrag) this.narrowTo(box);
  }

  // Choosing scrolls the page. Were that done on release, a finger's click would land on whatever came under the finger.
  onClick() {
    if (this.pressedPoint) this.listing.reveal(this.pressedPoint.row);
  }

  endDrag() {
    this.dragStart = null;
    this.box.hidden = true;
    this.tip.hidden = true;
  }

  dragged(event) {
    const end = this.pointerPlace(event);
    const [left, right] = [this.dragStart.x, end.x].sort((a, b) => a - b);
    const [top, bottom] = [this.dragStart.y, end.y].sort((a, b) => a - b);
    return { left, right, top, bottom, isDrag: Math.min(right - left, bottom - top) >= LEAST_DRAG_PIXELS };
  }

  // A box becomes two ranges, so that the address and the command can state the box. An edge past every point sets nothing.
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

  showTip(point) {
    this.tip.hidden = !point;
    if (!point) return;
    const { results } = this.listing;
    const measures = [...new Set([this.across, this.up, this.strengths.measure])];
    const figures = measures.map(measure => `${measure.title} ${results.figure(point.row, measure)}`);
    setChildren(this.tip, element("b", {}, results.text(point.row)), element("br"), figures.join(", "));
    const room = this.area.clientWidth - this.tip.offsetWidth;
    const left = Math.max(Math.min(point.x - this.tip.offsetWidth / 2, room), 0);
    Object.assign(this.tip.style, { left: `${left}px`, top: `${point.y + 14}px` });
  }
}
