// Scales and axes, for the plots.

const PLOT_MARGIN = { left: 52, right: 14, top: 10, bottom: 40 };
const LOGARITHMIC_RATIO = 8; // values that span less than this factor read better on a linear axis
const PADDING_SHARE = 0.04; // of an axis at each end, so that the outermost points are drawn whole
const PIXELS_PER_TICK = 56;
const TICK_DIGITS = 12; // so that 3 × 0.1 reads as 0.3
const ROUND_FACTORS = [1, 2, 5, 10];

// Maps the values from `least` to `greatest` onto the pixels from `start` to `end`.
class Scale {
  constructor([least, greatest], [start, end], { mayBeLogarithmic = false } = {}) {
    this.isLogarithmic = mayBeLogarithmic && least > 0 && greatest >= LOGARITHMIC_RATIO * least;
    const low = this.straightened(least);
    const high = this.straightened(greatest);
    const padding = PADDING_SHARE * (high - low || Math.abs(high) || 1);
    Object.assign(this, { start, end, low: low - padding, high: high + padding });
  }

  straightened(value) {
    return this.isLogarithmic ? Math.log10(value) : value;
  }

  pixelOf(value) {
    return this.start + ((this.end - this.start) * (this.straightened(value) - this.low)) / (this.high - this.low);
  }

  valueAt(pixel) {
    const straight = this.low + ((this.high - this.low) * (pixel - this.start)) / (this.end - this.start);
    return this.isLogarithmic ? 10 ** straight : straight;
  }

  ticks() {
    const most = Math.max(Math.abs(this.end - this.start) / PIXELS_PER_TICK, 2);
    const candidates = this.isLogarithmic ? this.logarithmicTicks(most) : this.linearTicks(most);
    const noiseless = candidates.map(value => Number(value.toPrecision(TICK_DIGITS)));
    return noiseless.filter(value => this.straightened(value) >= this.low && this.straightened(value) <= this.high);
  }

  linearTicks(most) {
    const leastStep = (this.high - this.low) / (most + 1);
    const power = 10 ** Math.floor(Math.log10(leastStep));
    const step = power * ROUND_FACTORS.find(factor => factor * power >= leastStep);
    return wholeNumbers(this.low / step, this.high / step).map(multiple => multiple * step);
  }

  logarithmicTicks(most) {
    const hasRoomBetweenPowers = 3 * (this.high - this.low) <= most + 1;
    const factors = hasRoomBetweenPowers ? [1, 2, 5] : [1];
    return wholeNumbers(this.low, this.high).flatMap(exponent => factors.map(factor => factor * 10 ** exponent));
  }
}

// Gives the whole numbers from just below `low` to just above `high`. Values too close to tell apart get none.
function wholeNumbers(low, high) {
  const first = Math.floor(low);
  const length = Number.isSafeInteger(first) ? Math.ceil(high) - first + 1 : 0;
  return Array.from({ length }, (_, position) => first + position);
}

function plotScales(width, height, acrossExtent, upExtent, { mayBeLogarithmic = false } = {}) {
  return {
    x: new Scale(acrossExtent, [PLOT_MARGIN.left, width - PLOT_MARGIN.right], { mayBeLogarithmic }),
    y: new Scale(upExtent, [height - PLOT_MARGIN.bottom, PLOT_MARGIN.top]),
  };
}

function axes({ x, y }, acrossTitle, upTitle) {
  const tickText = value => (Math.abs(value) >= 1000 ? grouped(value) : String(value));
  const acrossTick = value =>
    svg(
      "g",
      { transform: `translate(${x.pixelOf(value)} 0)` },
      svg("line", { y1: y.start, y2: y.end }),
      svg("text", { y: y.start + 16, "text-anchor": "middle" }, tickText(value)),
    );
  const upTick = value =>
    svg(
      "g",
      { transform: `translate(0 ${y.pixelOf(value)})` },
      svg("line", { x1: x.start, x2: x.end }),
      svg("text", { x: x.start - 6, dy: "0.35em", "text-anchor": "end" }, tickText(value)),
    );
  const title = (text, transform) => svg("text", { class: "axis-title", transform, "text-anchor": "middle" }, text);
  const acrossText = x.isLogarithmic ? `${acrossTitle} (log scale)` : acrossTitle;
  const titles = [
    title(acrossText, `translate(${(x.start + x.end) / 2} ${y.start + 35})`),
    title(upTitle, `translate(12 ${(y.start + y.end) / 2}) rotate(-90)`),
  ];
  return svg("g", { class: "axes" }, x.ticks().map(acrossTick), y.ticks().map(upTick), titles);
}
