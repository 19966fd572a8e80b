// The views of rules that predict together: a decision list, and a weighted model.

const LINK_SENTENCES = {
  identity: "The outcome with the highest score is predicted.",
  logistic: "The logistic function turns each score into a probability.",
  softmax: "The softmax function turns the scores into probabilities.",
};
const MODEL_CHOICE = { name: "model", title: "Model", valueOf: row => row.model };
const OUTCOME_CHOICE = { name: "outcome", title: "Outcome", valueOf: row => row.consequent.join(", ") };

function decisionsView(view, report, onChange) {
  const { rows } = view;
  const individuals = report.individuals[1];
  const hasTallies = rows.some(row => row.decides !== null);
  const mostDecided = rows.reduce((most, row) => Math.max(most, row.decides ?? 0), 0);
  const tallyColumns = [
    {
      title: "Decides",
      className: "figure",
      cell: row => withBar(countText(row.decides), row.decides / mostDecided, "earlier"),
    },
    {
      title: "Correct",
      className: "figure",
      cell: row => withBar(amountText(row.correct, row.probability), row.probability),
    },
  ];
  const figuresNote = hasTallies
    ? `“Decides” counts the ${individuals} that stop at a step, in the data that the list was made from.`
    : `A rule's count and confidence are among all ${individuals}, whatever steps come before the rule.`;
  return new SheetView(view, onChange, {
    introduction: [
      paragraph(`Read from the top: the first step whose conditions all hold decides. ${figuresNote}`),
      hasTallies && !hasSeveralModels(rows) && accuracyNote(rows, report.individuals),
    ],
    columns: [
      { title: "Step", className: "text", cell: stepView },
      ...modelColumns(rows),
      ...(hasTallies ? tallyColumns : ruleFigureColumns()),
    ],
    csvColumns: predictorCsvColumns(["step", "decides", "correct"]),
    textOf: predictorText,
    choices: [MODEL_CHOICE, OUTCOME_CHOICE],
  });
}

function stepView({ step, antecedent, consequent }) {
  const sentence = paragraph(stepOpening(step, antecedent), sideView(consequent, "then"));
  return element("div", { class: "step" }, element("b", { class: "badge" }, String(step)), sentence);
}

// The default has no antecedent at all, where a rule that always fires has an empty one.
function stepOpening(step, antecedent) {
  const word = text => element("span", { class: "arrow" }, ` ${text} `);
  if (antecedent === null) return word("Otherwise");
  const conditions = antecedent.length ? antecedent.map(label => sideView([label])) : [sideView([])];
  return [word(step === 1 ? "If" : "Else if"), between(conditions, () => word("and")), word("then")];
}

function accuracyNote(rows, individuals) {
  if (rows.some(row => row.decides === null || row.correct === null)) return null;
  const sum = name => rows.reduce((total, row) => total + row[name], 0);
  const correct = element("b", {}, amountText(sum("correct"), sum("correct") / sum("decides")));
  return paragraph(
    `Of those ${counted(sum("decides"), individuals)}, the list is correct for `,
    correct,
    ". Expect fewer on new data, which xrm evaluate scores.",
  );
}

function weightsView(view, report, onChange) {
  // Starting scores are far larger than the weights of rules, whose bars would then be too short to compare.
  const rules = view.rows.filter(row => row.antecedent);
  const greatest = rules.reduce((most, row) => Math.max(most, Math.abs(row.weight)), 0);
  const weightCell = ({ antecedent, weight }) => {
    const text = (weight > 0 ? "+" : "") + figureText(weight);
    return antecedent ? withBar(text, Math.abs(weight) / greatest, weight < 0 ? "against" : "") : text;
  };
  const ruleCell = ({ antecedent, consequent }) =>
    antecedent
      ? ruleView(antecedent, consequent)
      : [element("span", { class: "empty-side" }, "starting score of "), sideView(consequent, "then")];
  return new SheetView(view, onChange, {
    introduction: paragraph(
      "An outcome's score is its starting score, plus the weight of each rule for that outcome whose conditions hold. ",
      "A negative weight speaks against the outcome. ",
      view.links.length === 1 && LINK_SENTENCES[view.links[0]],
    ),
    columns: [
      { title: "Rule", className: "text", cell: ruleCell },
      ...modelColumns(view.rows),
      { title: "Weight", className: "figure", cell: weightCell },
      ...ruleFigureColumns(),
    ],
    csvColumns: predictorCsvColumns(["weight"]),
    textOf: predictorText,
    choices: [MODEL_CHOICE, OUTCOME_CHOICE],
  });
}

function hasSeveralModels(rows) {
  return rows.some(row => row.model !== rows[0].model);
}

function modelColumns(rows) {
  return hasSeveralModels(rows) ? [{ title: "Model", className: "words", cell: row => row.model }] : [];
}

function ruleFigureColumns() {
  return [
    { title: "Count", className: "figure", cell: row => countText(row.count) },
    { title: "Confidence", className: "figure", cell: row => figureText(row.confidence) },
  ];
}

function predictorCsvColumns(ownFields) {
  const sides = ["antecedent", "consequent"].map(side => [side, row => row[side]?.join(", ") ?? null]);
  return [...fieldColumns(["model"]), ...sides, ...fieldColumns([...ownFields, "count", "confidence"])];
}

function predictorText(row) {
  return [...(row.antecedent ?? []), ...row.consequent].join(" ");
}
