// The report's pictures of Horn rules: one rule as a small graph, and the relations that the matching rules predict.

const RELATIONS_SHOWN = 10;

function isEdge(atom) {
  return atom.terms?.length === 2 && atom.terms.every(isPresent) && !["=", "!="].includes(atom.symbol);
}

// Gives the atoms that are edges, with the head last; or null if the rule is not about a graph.
function edgesOf(results, row) {
  if (results.ofQueries) return null;
  const [body, head] = results.sidesOf(row).map(side => side.atoms.filter(atom => atom.symbol !== "!="));
  const atoms = [...body, ...head];
  return head.length === 1 && atoms.every(isEdge) ? atoms : null;
}

// Lists the terms along the body's path from the head's subject, with the head's object last.
function termsInOrder(edges) {
  const keyOf = term => `${term.isVariable} ${term.name}`;
  const [subject, object] = edges.at(-1).terms.map(keyOf);
  const reached = new Set([subject]);
  for (const key of reached) {
    const neighbours = edges
      .slice(0, -1)
      .filter(edge => edge.terms.map(keyOf).includes(key))
      .flatMap(edge => edge.terms.map(keyOf));
    for (const neighbour of neighbours) if (neighbour !== object) reached.add(neighbour);
  }
  const terms = new Map(edges.flatMap(edge => edge.terms).map(term => [keyOf(term), term]));
  const allButObject = [...terms.keys()].filter(key => key !== object);
  const keys = [...new Set([...reached, ...allButObject, object])];
  return { terms: keys.map(key => terms.get(key)), positionOf: term => keys.indexOf(keyOf(term)) };
}

// Each term is a vertical line, and each atom an arrow between two lines, under the atom's relation.
function rulePicture(results, row) {
  const edges = edgesOf(results, row);
  if (!edges) return null;
  const { terms, positionOf } = termsInOrder(edges);
  const share = position => (position + 0.5) / terms.length;
  const percent = value => `${100 * value}%`;
  const edgeView = (edge, position) => {
    const [from, to] = edge.terms.map(term => share(positionOf(term)));
    const isHead = position === edges.length - 1;
    const style = `margin-left: ${percent(Math.min(from, to))}; width: ${percent(Math.abs(to - from))}`;
    const classes = ["edge", to < from && "backward", to === from && "loop", isHead && "predicted"]
      .filter(isPresent)
      .join(" ");
    return element("div", { class: classes, style }, element("bdi", {}, edge.symbol));
  };
  const termView = term =>
    element("span", {}, element("bdi", { class: term.isVariable ? "variable" : "item" }, term.name));
  return element(
    "figure",
    { class: "horn-rule" },
    element("div", { class: "terms" }, terms.map(termView)),
    element(
      "div",
      { class: "edges", style: `background-size: ${percent(1 / terms.length)} 100%` },
      edges.map(edgeView),
    ),
    element("figcaption", {}, "Where the solid facts are in the graph, the rule predicts the dashed fact."),
  );
}

function gapSentences(results, row) {
  const pca = results.value(row, "pca_confidence");
  const judged = results.value(row, "pca_body_size");
  const coverage = results.value(row, "head_coverage");
  const sentences = [];
  if (isStated(pca)) {
    const predictions = isStated(judged) ? counted(judged, ["prediction", "predictions"]) : "predictions";
    sentences.push(`A graph has gaps. Of the ${predictions} about an entity that has this relation at all,`);
    sentences.push(`${percentText(pca)} are right.`);
  }
  if (isStated(coverage)) sentences.push(`The rule gives ${percentText(coverage)} of the relation's known facts.`);
  return sentences.length ? paragraph(sentences.join(" ")) : null;
}

function predictedRelations(listing) {
  const { results } = listing;
  if (results.ofQueries) return null;
  const list = element("ul");
  const caption = element("figcaption");
  const heads = results.sides[CONSEQUENT].atoms;

  function countByRelation() {
    const byAtom = new Uint32Array(results.atoms.length);
    for (const row of listing.rows) {
      const hasHead = heads.starts[row + 1] > heads.starts[row];
      if (hasHead) byAtom[heads.cells[heads.starts[row]]] += 1;
    }
    const counts = new Map();
    results.atoms.forEach(({ symbol }, atom) => {
      if (symbol && byAtom[atom]) counts.set(symbol, (counts.get(symbol) ?? 0) + byAtom[atom]);
    });
    return [...counts].sort((a, b) => b[1] - a[1]);
  }

  function choose(relation) {
    listing.change(selection => selection.ask(RULE_PLACES[CONSEQUENT], relation, true));
    list.querySelector("button")?.focus();
  }

  function entry(relation, count, greatest) {
    const content = [element("bdi", { title: relation }, relation), withBar(grouped(count), count / greatest)];
    const chooser = button(content, () => choose(relation));
    return element("li", {}, chooser);
  }

  function refresh() {
    const counts = countByRelation();
    const entries = counts.slice(0, RELATIONS_SHOWN).map(([relation, count]) => entry(relation, count, counts[0][1]));
    setChildren(list, entries);
    const relations = counted(counts.length, ["relation", "relations"]);
    caption.textContent = `The matching rules predict ${relations}. Choose a relation to see its rules.`;
  }
  const title = element("p", { class: "legend" }, element("b", {}, "Relations with the most rules"));
  return { node: element("figure", { class: "relations" }, title, list, caption), refresh };
}

PICTURES.push(gapSentences, rulePicture);
OVERVIEWS.push(predictedRelations);
