// The report's picture of a sequential pattern or rule: its steps in order, with how many sequences get as far as each.

// Gives each step of a result, with the count of the pattern that ends at the step, if that pattern is listed.
function stepsOf(results, row) {
  const sides = results.sidesOf(row);
  if (!sides.every(side => side.isInWords) || !(results.ofQueries || goesOn(sides[CONSEQUENT]))) return [];
  const labels = sides.flatMap(side => side.labels);
  if (!labels.slice(1).every(label => THEN.test(label))) return []; // a merged document has other results too
  const countOf = length => {
    if (length === sides[0].labels.length) return sides[0].count;
    if (length === labels.length) return results.value(row, "count");
    return results.ofQueries ? countOfBeginning(results, row, length) : NaN;
  };
  return labels.map((label, position) => ({
    text: position ? withoutThen(label) : label,
    count: countOf(position + 1),
  }));
}

// Finds the listed pattern that is this pattern's first steps.
function countOfBeginning(results, row, length) {
  const [{ labels, counts }] = results.sides;
  const wanted = labels.at(row).slice(0, length);
  const isBeginning = other =>
    labels.starts[other + 1] - labels.starts[other] === length &&
    wanted.every((label, step) => labels.cells[labels.starts[other] + step] === label) &&
    results.referentials[other] === results.referentials[row];
  return counts[results.allRows.find(isBeginning)] ?? NaN;
}

function stepsPicture(results, row) {
  const steps = stepsOf(results, row);
  if (steps.length < 2) return null;
  const whole = results.referential(row).size ?? Math.max(...steps.map(step => step.count).filter(Number.isFinite));
  const stepItem = ({ text, count }) =>
    element(
      "li",
      {},
      element("bdi", { class: "item then" }, text),
      isStated(count) && withBar(grouped(count), count / whole),
    );
  return element(
    "figure",
    { class: "steps" },
    element("ol", {}, steps.map(stepItem)),
    element(
      "figcaption",
      {},
      `The ${results.report.individuals[1]} that get as far as each step. Items joined by + come at the same time.`,
    ),
  );
}

PICTURES.push(stepsPicture);
