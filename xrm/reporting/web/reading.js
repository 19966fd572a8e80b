// A chosen rule or query, read out as sentences with its counts.

// The scripts of the kinds of result add functions of (results, row), which give a picture of one result or null.
const PICTURES = [];
const THEN = /^then /;

function reading(results, row) {
  const sentences = results.ofQueries ? querySentences(results, row) : ruleSentences(results, row);
  const [first, ...others] = sentences.filter(isPresent);
  const figures = results.measures
    .filter(measure => !measure.isColumn)
    .map(measure => [measure.title, results.figure(row, measure)]);
  const isInWords = results.sidesOf(row).every(side => side.isInWords);
  return element(
    "div",
    { class: "reading" },
    element("p", { class: "sentence" }, first),
    others.length > 0 && paragraph(between(others, () => " ")),
    PICTURES.map(picture => picture(results, row)),
    !isInWords && element("p", { class: "logic" }, inLogic(results, row)),
    figures.length > 0 && definitions(figures, { class: "figures" }),
    !results.ofQueries && element("p", { class: "hint" }, verdicts(results, row)),
  );
}

// Joins labels with "and", unless they are steps that follow each other.
function sideInWords(side) {
  const texts = side.labels.map((label, position) => (position === 0 && goesOn(side) ? withoutThen(label) : label));
  const labels = texts.map(label => element("b", {}, element("bdi", {}, label)));
  if (!labels.length) return "the empty condition";
  const hasSteps = !areItems(side) && side.labels.some(label => THEN.test(label));
  return hasSteps ? between(labels, () => ", ") : inWords(labels);
}

// Items are things that a basket has. Any other side is a condition.
function areItems(side) {
  return side.isInWords && side.atoms.length > 0 && side.atoms.every(atom => atom.symbol === "item");
}

// The consequent of a sequential rule is what comes after the antecedent, as in "then jam".
function goesOn(side) {
  return !areItems(side) && THEN.test(side.labels[0] ?? "");
}

function withoutThen(label) {
  return label.replace(THEN, "");
}

// Gives the verb that goes with a side, in the form that suits this number of individuals.
function verbFor(side, count) {
  if (areItems(side)) return count === 1 ? "has " : "have ";
  if (goesOn(side)) return count === 1 ? "goes on to " : "go on to ";
  return count === 1 ? "matches " : "match ";
}

// Gives "have tea and jam".
function predicate(side, count) {
  return [verbFor(side, count), sideInWords(side)];
}

function isStated(...figures) {
  return figures.every(figure => figure !== null && !Number.isNaN(figure));
}

// Gives "all 9,835 baskets", with the group if there are several.
function wholeOf(results, row) {
  const { size, label, isGroup } = results.referential(row);
  const { individuals } = results.report;
  const whole = size === null ? `all ${individuals[1]}` : `all ${counted(size, individuals)}`;
  return results.hasGroups && isGroup ? `${whole} of ${label}` : whole;
}

// Gives "19 (39.6%)", or as much of that as is stated.
function amountText(count, share) {
  if (isStated(count, share)) return `${grouped(count)} (${percentText(share)})`;
  if (isStated(count)) return grouped(count);
  return isStated(share) ? percentText(share) : "an unstated number";
}

function querySentences(results, row) {
  const query = results.side(row);
  const amount = element("b", {}, amountText(query.count, query.support));
  if (results.referential(row).countsOccurrences) {
    return [
      [
        sideInWords(query),
        " occurs ",
        element("b", {}, counted(query.count, ["time", "times"])),
        ` in ${wholeOf(results, row)}.`,
      ],
    ];
  }
  return [[`Of ${wholeOf(results, row)}, `, amount, " ", predicate(query, query.count), "."]];
}

function ruleSentences(results, row) {
  const [antecedent, consequent] = results.sidesOf(row);
  const support = results.value(row, "support");
  if (isStated(results.value(row, "count")) || isStated(results.value(row, "confidence")) || !isStated(support)) {
    const together =
      isStated(support) && `Both sides hold together in ${percentText(support)} of ${wholeOf(results, row)}.`;
    return [confidenceSentence(results, row), baseRateSentence(results, row, consequent), together];
  }
  const share = element("b", {}, percentText(support));
  return [
    [`Of ${wholeOf(results, row)}, `, share, " ", predicate(antecedent), " and also ", predicate(consequent), "."],
  ];
}

function confidenceSentence(results, row) {
  const [antecedent, consequent] = results.sidesOf(row);
  const count = results.value(row, "count");
  const amount = element("b", {}, amountText(count, results.value(row, "confidence")));
  if (!antecedent.labels.length)
    return [`Of ${wholeOf(results, row)}, `, amount, " ", predicate(consequent, count), "."];

  const { individuals } = results.report;
  const those = isStated(antecedent.count) ? counted(antecedent.count, individuals) : individuals[1];
  const variables = antecedent.isInWords ? "" : ` (${results.referential(row).variables.join(", ")})`;
  const condition = [`Of the ${those}${variables} that `, predicate(antecedent, antecedent.count)];
  return [condition, ", ", amount, goesOn(consequent) ? " " : " also ", predicate(consequent, count), "."];
}

function baseRateSentence(results, row, consequent) {
  const lift = results.value(row, "lift");
  // A side that goes on from the antecedent has no rate of its own to compare with.
  if (!isStated(lift) || goesOn(consequent)) return null;
  const comparison = `That is ${shortNumber(lift)} times the rate among ${wholeOf(results, row)}`;
  if (!isStated(consequent.support)) return `${comparison}.`;
  const amount = amountText(consequent.count, consequent.support);
  return [`${comparison}, of which ${amount} `, predicate(consequent, consequent.count), "."];
}

function verdicts(results, row) {
  const sentences = [`Rule ${results.numbers[row]} in the file.`];
  if (results.isRedundant) {
    sentences.push(
      results.isRedundant[row]
        ? "Redundant: a simpler rule for the same outcome is as confident."
        : "No simpler rule for the same outcome is as confident.",
    );
  }
  if (results.significance) {
    const { levels, levelsMet } = results.significance;
    const strictest = levels[levelsMet[row] - 1];
    sentences.push(strictest ? `Significant at the level ${strictest}.` : `Not significant at the level ${levels[0]}.`);
  }
  return sentences.join(" ");
}

// Spells a result in mathematical notation. Each side quantifies the variables that are not counted.
function inLogic(results, row) {
  const { variables: countedVariables } = results.referential(row);
  const sides = results.sidesOf(row).map(({ atoms }) => {
    const body = atoms.map(atom => atom.logic).join(" ∧ ") || "true";
    const own = new Set(atoms.flatMap(atom => atom.variables).filter(name => !countedVariables.includes(name)));
    return own.size ? `(∃${[...own].join(", ")}: ${body})` : body;
  });
  return results.ofQueries ? sides[0] : `∀${countedVariables.join(", ")}: ${sides.join(" ⇒ ")}`;
}
