// The report's picture of windowed rules on data: one example's response, frame by frame.

function curves({ total, examples }, parent) {
  const [box, plot] = plotBox("The summed confidence of the rules that hold in the window from each frame.");
  const options = examples.map(({ example, peak }) => element("option", {}, `${example} (peak ${peak.toFixed(2)})`));
  const choice = element("select", { ariaLabel: "Example" }, options);
  const note = `Only the ${grouped(examples.length)} of ${grouped(total)} examples with the highest peaks are here.`;
  const warning = examples.length < total && element("p", { className: "partial" }, note);
  parent.append(element("section", { id: "responses" }, element("h2", {}, "Responses"), warning, choice, box));

  const line = ({ start, response }) => ({ x: start, y: response, mode: "lines", fill: "tozeroy", line: { color: BLUE, shape: "hv" } });
  const layout = () => ({ ...LAYOUT, xaxis: { title: { text: "frame" } }, yaxis: { title: { text: "response" }, rangemode: "tozero" } });
  choice.onchange = () => Plotly.react(plot, examples.slice(choice.selectedIndex, choice.selectedIndex + 1).map(line), layout(), CONFIG);
  choice.onchange();
}

SECTIONS.curves = curves;
