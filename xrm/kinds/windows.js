// The report's view of windowed rules on data: one example's response, frame by frame.

class ResponsesView {
  constructor({ examples, examplesInData, isByLabel }, onChange) {
    this.examples = examples;
    const options = examples.map(({ name, peak }) => [name, `${name} (peak ${shortNumber(peak)})`]);
    this.choice = dropdown(options, () => {
      this.draw();
      onChange({ isMinor: true });
    });
    this.picture = svg("svg", { role: "img", "aria-label": "The response in each frame" });
    this.area = element("div", { class: "plot" }, this.picture);
    this.caption = element("figcaption");
    const meaning = isByLabel
      ? "A response is the share of a window that the label wins against the example's other labels."
      : "A response is the summed confidence of the rules that hold in the window from a frame.";
    const note = `Only the ${grouped(examples.length)} highest of ${grouped(examplesInData)} curves are here.`;
    this.node = element(
      "div",
      { class: "sheet" },
      element("p", { class: "introduction" }, meaning),
      examples.length < examplesInData && element("p", { class: "partial" }, note),
      labelled("Example", this.choice),
      element("figure", {}, this.area, this.caption),
    );
    redrawWhenNeeded(this.area, () => this.draw());
  }

  restore(parameters) {
    const position = this.examples.findIndex(({ name }) => name === parameters.get("example"));
    this.choice.selectedIndex = Math.max(position, 0);
    this.draw();
  }

  parameters() {
    return new URLSearchParams({ example: this.choice.value });
  }

  draw() {
    const example = this.examples[this.choice.selectedIndex];
    if (!example || !this.area.clientWidth) return;
    const { start: frames, response, peak } = example;
    const end = frames.at(-1) + 1;
    const scales = plotScales(this.area.clientWidth, this.area.clientHeight, [frames[0], end], [0, peak || 1]);
    const { x, y } = scales;
    const steps = frames.map((frame, position) => `H ${x.pixelOf(frame)} V ${y.pixelOf(response[position])}`);
    const ground = y.pixelOf(0);
    const outline = `M ${x.pixelOf(frames[0])} ${ground} ${steps.join(" ")} H ${x.pixelOf(end)} V ${ground}`;
    setChildren(this.picture, axes(scales, "Frame", "Response"), svg("path", { class: "curve", d: outline }));
    const peakFrame = frames[response.indexOf(peak)];
    setChildren(this.caption, `The response peaks at ${shortNumber(peak)}, first at frame ${peakFrame}.`);
  }
}

VIEW_TYPES.responses = (view, report, onChange) => new ResponsesView(view, onChange);
