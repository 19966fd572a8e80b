// The report's view of windowed rules on data: one example's response, frame by frame.

class ResponsesView {
  constructor({ examples, examplesInData }, onChange) {
    this.examples = examples;
    const options = examples.map(({ name, peak }) => [name, `${name} (peak ${shortNumber(peak)})`]);
    this.choice = dropdown(options, () => {
      this.draw();
      onChange({ isMinor: true });
    });
    this.picture = svg("svg", { role: "img", "aria-label": "The response in each frame" });
    this.area = element("div", { class: "plot" }, this.picture);
    this.caption = element("figcaption");
    const note = `Only the ${grouped(examples.length)} of ${grouped(examplesInData)} curves with the highest peaks are here.`;
    this.node = element(
      "div",
      { class: "sheet" },
      element(
        "p",
        { class: "introduction" },
        "A response is the summed confidence of the rules that hold in the window from a frame.",
      ),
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
    const outline = `M ${x.pixelOf(frames[0])} ${y.pixelOf(0)} ${steps.join(" ")} H ${x.pixelOf(end)} V ${y.pixelOf(0)}`;
    setChildren(this.picture, axes(scales, "Frame", "Response"), svg("path", { class: "curve", d: outline }));
    this.caption.textContent = `The response peaks at ${shortNumber(peak)}, first in the window from frame ${frames[response.indexOf(peak)]}.`;
  }
}

VIEW_TYPES.responses = (view, report, onChange) => new ResponsesView(view, onChange);
