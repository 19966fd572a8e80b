// What the reader has asked of a listing. Each criterion has the name and the meaning of an option of `xrm filter`.

// `sides` are the positions of the sides that are looked at.
const RULE_PLACES = [
  { prefix: "antecedent-", title: "If", hint: "antecedent", sides: [0] },
  { prefix: "consequent-", title: "Then", hint: "consequent", sides: [1] },
  { prefix: "", title: "Either side", sides: [0, 1] },
];
const QUERY_PLACES = [{ prefix: "", title: "Items", sides: [0] }];

class Selection {
  // Reads the parameters of an address, and passes over any that this listing cannot honour.
  constructor(results, parameters = new URLSearchParams()) {
    this.results = results;
    this.places = results.ofQueries ? QUERY_PLACES : RULE_PLACES;
    this.items = this.places.flatMap(place => [
      ...parameters.getAll(`${place.prefix}has`).map(name => ({ place, name, isWanted: true })),
      ...parameters.getAll(`${place.prefix}lacks`).map(name => ({ place, name, isWanted: false })),
    ]);
    this.ranges = new Map();
    for (const { name, term } of results.measures) {
      const bound = edge => finiteOrNull(typedNumber(parameters.get(`${edge}-${name}`) ?? ""));
      if (term) this.ranges.set(name, { min: bound("min"), max: bound("max") });
    }
    const level = Number(parameters.get("significant"));
    this.level = results.significance?.levels.includes(level) ? level : null;
    this.isNonRedundant = results.isRedundant !== null && parameters.has("non-redundant");
    this.referential = results.report.referentials.find(({ id }) => id === parameters.get("referential")) ?? null;
    this.by = results.measure(parameters.get("by"))?.name ?? results.ranking;
    this.isReversed = parameters.has("reversed");
  }

  // Gives the criteria other than ranges, each as the name of an option and its value. A switch has no value.
  options() {
    const options = this.items.map(({ place, name, isWanted }) => [place.prefix + (isWanted ? "has" : "lacks"), name]);
    if (this.referential) options.push(["referential", this.referential.id]);
    if (this.isNonRedundant) options.push(["non-redundant"]);
    if (this.level) options.push(["significant", String(this.level)]);
    return options;
  }

  // Gives each edge of a range that is set.
  bounds() {
    const edges = [...this.ranges].flatMap(([name, range]) =>
      ["min", "max"].map(edge => ({ measure: this.results.measure(name), edge, value: range[edge] })),
    );
    return edges.filter(({ value }) => value !== null);
  }

  get criteriaCount() {
    return this.options().length + this.bounds().length;
  }

  get isAscending() {
    return isBestWhenLow(this.by) !== this.isReversed;
  }

  parameters() {
    const parameters = new URLSearchParams(this.options().map(([name, value = ""]) => [name, value]));
    for (const { measure, edge, value } of this.bounds()) parameters.set(`${edge}-${measure.name}`, value);
    if (this.by !== this.results.ranking) parameters.set("by", this.by);
    if (this.isReversed) parameters.set("reversed", "");
    return parameters;
  }

  // Replaces any earlier criterion on the same name in the same place.
  ask(place, name, isWanted) {
    const earlier = this.items.find(item => item.place === place && item.name === name);
    if (earlier) earlier.isWanted = isWanted;
    else this.items.push({ place, name, isWanted });
  }

  clear() {
    const { by, isReversed } = this;
    Object.assign(this, new Selection(this.results), { by, isReversed });
  }

  // Gives the rows that meet every criterion, in the chosen order.
  matchingRows() {
    let rows = this.results.bestFirst(this.by).slice();
    for (const passes of this.tests()) rows = keeping(rows, passes);
    if (!this.isReversed) return rows;
    // Rows without the measure stay last.
    const values = this.results.measure(this.by)?.values ?? [];
    rows.subarray(0, rows.findLastIndex(row => !Number.isNaN(values[row])) + 1).reverse();
    return rows;
  }

  *tests() {
    const { results } = this;
    for (const { place, name, isWanted } of this.items) {
      const isNamed = results.names.atomsMentioning(name);
      const [onFirst, onSecond = onFirst] = place.sides.map(position =>
        results.sides[position].atoms.holdsAny(isNamed),
      );
      yield row => Boolean(onFirst[row] || onSecond[row]) === isWanted;
    }
    // No comparison with NaN is true, so a row that lacks the measure is left out.
    for (const {
      measure: { values },
      edge,
      value,
    } of this.bounds()) {
      yield edge === "min" ? row => values[row] >= value : row => values[row] <= value;
    }
    if (this.referential) yield row => results.referential(row) === this.referential;
    if (this.isNonRedundant) yield row => !results.isRedundant[row];
    if (this.level) {
      const { levels, levelsMet } = results.significance;
      const looserLevels = levels.indexOf(this.level);
      yield row => levelsMet[row] > looserLevels;
    }
  }
}
