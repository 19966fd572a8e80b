// The classes of strength by which the plot colours its points.
//
// Most rules have a modest lift and a few have a huge one, so an even scale would paint nearly all alike.
// The classes are cut by rank instead, and each holds fewer rules than the one before.

const CLASS_QUANTILES = [0.5, 0.85, 0.97, 0.997];
const CLASS_RADII = [2, 2.5, 3, 3.75, 4.75]; // in pixels, from the weakest class
const LONE_CLASS = 3; // for rules that are all as strong
const BREAK_DIGITS = 2;

class Strengths {
  constructor(measure) {
    this.measure = measure;
    const sorted = keeping(measure.values.slice(), Number.isFinite).sort();
    const breaks = CLASS_QUANTILES.map(share => sorted[Math.floor(share * sorted.length)] ?? 0);
    const rounded = breaks.map(value => Number(value.toPrecision(BREAK_DIGITS)));
    this.breaks = [...new Set(rounded)].filter(value => value > sorted[0] && value <= sorted.at(-1));
  }

  // Gives the position in the palette. Many equal values leave fewer classes, and the boldest colours then go unused.
  classOf(value) {
    if (!this.breaks.length) return LONE_CLASS;
    let strength = 0;
    while (value >= this.breaks[strength]) strength += 1;
    return strength;
  }

  legend() {
    const lowerEnds = [-Infinity, ...this.breaks];
    const entry = (lowerEnd, position) => {
      const strength = this.classOf(lowerEnd);
      const swatch = element("i", {
        style: `width: ${2 * CLASS_RADII[strength] + 2}px; background: var(--strength-${strength})`,
      });
      return element("span", {}, swatch, this.rangeText(position));
    };
    return (
      this.breaks.length > 0 &&
      element("p", { class: "legend" }, element("b", {}, this.measure.title), lowerEnds.map(entry))
    );
  }

  rangeText(position) {
    const breaks = this.breaks.map(shortNumber);
    if (position === 0) return `under ${breaks[0]}`;
    const isTopOfShares = this.measure.isShare && this.breaks.at(-1) === 1;
    if (position === breaks.length) return isTopOfShares ? "1" : `${breaks.at(-1)} and up`;
    return `${breaks[position - 1]}–${breaks[position]}`;
  }
}
