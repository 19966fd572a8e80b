// The panel of a listing's criteria. Each control has a `node`, and a `refresh()` that makes it show the selection.

const USUAL_LEVEL = 0.05;

function filterPanel(listing) {
  const { results, selection } = listing;
  const pickers = selection.places.map(place => new ItemPicker(listing, place));
  const groups = results.hasGroups ? [groupChoice(listing)] : [];
  const switches = results.ofQueries ? [] : [redundancySwitch(listing), significanceSwitch(listing)];
  const ranges = results.measures.filter(measure => measure.term).map(measure => rangeFields(listing, measure));
  const furtherRanges = ranges.filter(range => !range.isMain);
  const nodes = controls => controls.map(control => control.node);

  const further = folded("More measures", {}, nodes(furtherRanges));
  const tally = element("span", { class: "badge" });
  const matches = element("span", { class: "hint phone-only" });
  const node = folded(
    ["Filters ", tally, matches],
    { class: "filters", open: !isOnPhone() },
    nodes(groups),
    nodes(pickers),
    element("p", { class: "hint" }, "All choices apply together. For either of two items, type a|b."),
    nodes(ranges.filter(range => range.isMain)),
    furtherRanges.length > 0 && further,
    nodes(switches),
  );

  function refresh() {
    for (const control of [...groups, ...pickers, ...ranges, ...switches]) control.refresh();
    if (furtherRanges.some(range => range.isSet())) further.open = true;
    tally.textContent = listing.selection.criteriaCount || "";
    matches.textContent = counted(listing.rows.length, results.nouns);
  }
  return { node, refresh };
}

function groupChoice(listing) {
  const { referentials } = listing.results.report;
  const options = [["", "All groups"], ...referentials.map(({ id, label }) => [id, label])];
  const choose = id =>
    listing.change(selection => {
      selection.referential = referentials.find(each => each.id === id) ?? null;
    });
  const choice = dropdown(options, choose);
  const refresh = () => {
    choice.value = listing.selection.referential?.id ?? "";
  };
  return { node: labelled("Group", choice), refresh };
}

function rangeFields(listing, measure) {
  const range = () => listing.selection.ranges.get(measure.name);
  const message = element("p", { class: "problem", id: newId(), role: "status" });
  const [least, greatest] = extent(measure.values, listing.results.allRows);
  const field = (edge, words, example) =>
    element("input", {
      type: "text",
      inputmode: "decimal",
      autocomplete: "off",
      placeholder: shortNumber(example),
      "aria-label": `${measure.title} ${words}`,
      "aria-describedby": message.id,
      oninput: event => onTyping(edge, event.target.value),
    });
  const fields = { min: field("min", "at least", least), max: field("max", "at most", greatest) };

  function onTyping(edge, text) {
    const setEdge = () => Object.assign(range(), { [edge]: finiteOrNull(typedNumber(text)) });
    listing.change(setEdge, { isTyping: true });
  }

  function problem() {
    const { min, max } = range();
    const typed = Object.values(fields).map(each => typedNumber(each.value));
    const example = measure.isShare ? "0.5 or 50%" : "2";
    if (typed.some(Number.isNaN)) return `Not a number, so not used. Type one such as ${example}.`;
    const tooLarge = [min, max].find(value => measure.isShare && value > 1);
    if (tooLarge) return `${measure.title} runs from 0 to 1. For a percentage, type ${tooLarge}%.`;
    return min !== null && max !== null && min > max ? "The lower end is above the upper end." : "";
  }

  function refresh() {
    for (const [edge, each] of Object.entries(fields)) {
      // What is being typed stays as it is spelt, even while it is not yet a number.
      const typed = typedNumber(each.value);
      const isUnfinished = Number.isNaN(typed) && each === document.activeElement;
      if (typed !== range()[edge] && !isUnfinished) each.value = range()[edge] ?? "";
      each.setAttribute("aria-invalid", isUnfinished);
    }
    message.textContent = problem();
  }

  const node = element(
    "div",
    { class: "range" },
    element("span", { title: measure.meaning }, measure.title),
    fields.min,
    element("span", { class: "hint" }, "to"),
    fields.max,
    message,
  );
  const isMain = measure.isColumn && measure.name !== "lift_lower_bound";
  return { node, refresh, isMain, isSet: () => range().min !== null || range().max !== null };
}

function switchControl(title, explanation, isAvailable, onSwitch) {
  const note = element(
    "p",
    { class: "hint", id: newId() },
    isAvailable ? explanation : "This result does not state the figures that the test needs.",
  );
  const box = element("input", {
    type: "checkbox",
    disabled: !isAvailable,
    "aria-describedby": note.id,
    onchange: () => onSwitch(box.checked),
  });
  return { box, node: element("div", { class: "switch" }, element("label", {}, box, title), note) };
}

function redundancySwitch(listing) {
  const explanation = "Hides a rule if a simpler rule for the same outcome is as confident.";
  const onSwitch = isOn =>
    listing.change(selection => {
      selection.isNonRedundant = isOn;
    });
  const { box, node } = switchControl(
    "Non-redundant only",
    explanation,
    listing.results.isRedundant !== null,
    onSwitch,
  );
  return {
    node,
    refresh: () => {
      box.checked = listing.selection.isNonRedundant;
    },
  };
}

function significanceSwitch(listing) {
  const { significance, total } = listing.results;
  const test = `Fisher's exact test, with Holm's correction for ${counted(total, RULE_NOUNS)}`;
  const explanation = `Hides a rule that chance could explain: ${test}.`;
  const setLevel = level =>
    listing.change(selection => {
      selection.level = level;
    });
  const onSwitch = isOn => setLevel(isOn ? USUAL_LEVEL : null);
  const { box, node } = switchControl("Significant only", explanation, significance !== null, onSwitch);
  const options = (significance?.levels ?? []).map(level => [level, String(level)]);
  const levels = dropdown(options, level => setLevel(Number(level)));
  const levelChoice = labelled("Level", levels);
  node.append(levelChoice);

  function refresh() {
    const { level } = listing.selection;
    box.checked = level !== null;
    levelChoice.hidden = level === null;
    levels.value = level;
  }
  return { node, refresh };
}
