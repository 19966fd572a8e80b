// What a mouse or a finger does on the plot: point at a rule, choose a rule, or drag a box.

const REACH_PIXELS = { mouse: 10, pen: 14, touch: 22 }; // how far from a point a click still chooses the point
const LEAST_DRAG_PIXELS = 8; // a smaller box is a click that slipped
const TIP_OFFSET_PIXELS = 14; // so that the tip does not cover its point

class PlotPointer {
  constructor(plot) {
    Object.assign(this, { plot, dragStart: null, pressedPoint: null });
    this.box = element("div", { class: "drag-box", hidden: true });
    this.tip = element("div", { class: "tip", hidden: true });
    plot.area.addEventListener("pointerdown", event => this.onPress(event));
    plot.area.addEventListener("pointermove", event => this.onMove(event));
    plot.area.addEventListener("pointerup", event => this.onRelease(event));
    plot.area.addEventListener("click", () => this.onClick());
    plot.area.addEventListener("pointercancel", () => this.endDrag());
    plot.area.addEventListener("pointerleave", () => this.showTip(null));
  }

  pointerPlace(event) {
    const { left, top } = this.plot.area.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  // A larger point is nearer by its radius, so the point that is seen on top is the one that is chosen.
  pointNear(event) {
    const { x, y } = this.pointerPlace(event);
    let nearest = null;
    let leastDistance = REACH_PIXELS[event.pointerType] ?? REACH_PIXELS.mouse;
    for (const point of this.plot.points) {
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
    this.plot.area.setPointerCapture(event.pointerId);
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
    if (box.isDrag) this.plot.narrowTo(box);
  }

  // Choosing scrolls the page. Were that done on release, a tap's click would land on what came under the finger.
  onClick() {
    if (this.pressedPoint) this.plot.listing.reveal(this.pressedPoint.row);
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

  showTip(point) {
    this.tip.hidden = !point;
    if (!point) return;
    setChildren(this.tip, this.plot.describe(point.row));
    const room = this.plot.area.clientWidth - this.tip.offsetWidth;
    const left = Math.max(Math.min(point.x - this.tip.offsetWidth / 2, room), 0);
    Object.assign(this.tip.style, { left: `${left}px`, top: `${point.y + TIP_OFFSET_PIXELS}px` });
  }
}
