// The rules or the queries of a listing. A result is a row number, from the best down, and each figure is a column.

const TIE_BREAKERS = ["confidence", "support", "count"]; // as in `xrm filter --by`
const ANTECEDENT = 0;
const CONSEQUENT = 1;

class Results {
  constructor(view, report) {
    Object.assign(this, view);
    this.report = report;
    this.labelLists = new Lists(view.sides.labelLists);
    this.atomLists = new Lists(view.sides.atomLists);
    this.allRows = Uint32Array.from(view.numbers.keys());
    this.orders = new Map([[view.ranking, this.allRows]]);
    for (const measure of this.measures) measure.isWhole = isWholeMeasure(measure.name);
    this.indexNames();
    // Horn rules have a referential for each shape of head, which means nothing to a reader.
    const isGroup = ({ id, label, size }) => label !== id || size !== null;
    this.hasGroups = report.referentials.length > 1 && report.referentials.some(isGroup);
  }

  // Numbers the names by which a filter finds atoms.
  indexNames() {
    this.nameCodes = new Map();
    const codeOf = name => {
      if (!this.nameCodes.has(name)) this.nameCodes.set(name, this.nameCodes.size);
      return this.nameCodes.get(name);
    };
    this.namesOfAtoms = this.sides.atoms.map(atom => atom.names.map(codeOf));
    this.names = [...this.nameCodes.keys()];
  }

  measure(name) {
    return this.measures.find(measure => measure.name === name);
  }

  value(row, name) {
    return this.measure(name)?.values[row] ?? NaN;
  }

  figure(row, measure) {
    const value = measure.values[row];
    if (measure.name === "p_value") return pValueText(value);
    return measure.isWhole && Number.isInteger(value) ? grouped(value) : figureText(value, measure.decimals?.[row]);
  }

  // A rule has two sides, and a query has one.
  side(row, position = 0) {
    const code = this.sideCodes[position][row];
    return {
      labels: this.labelLists.at(code).map(label => this.sides.labels[label]),
      atoms: this.atomLists.at(code).map(atom => this.sides.atoms[atom]),
      count: this.sides.counts[code],
      support: this.sides.supports[code],
    };
  }

  sidesOf(row) {
    return this.sideCodes.map((_, position) => this.side(row, position));
  }

  text(row) {
    return this.sidesOf(row).map(side => side.labels.join(", ") || "true").join(" ⇒ ");
  }

  referential(row) {
    return this.report.referentials[this.sides.referentials[this.sideCodes[0][row]]];
  }

  // Marks each side that mentions the name.
  sidesMentioning(name) {
    const code = this.nameCodes.get(name);
    return this.atomLists.holdsAny(this.namesOfAtoms.map(codes => codes.includes(code)));
  }

  // Counts, for each name, the rows that mention the name on any of the sides at these positions.
  countMentions(rows, positions) {
    const counts = new Uint32Array(this.names.length);
    const lastRow = new Int32Array(this.names.length).fill(-1);
    const { starts, cells } = this.atomLists;
    for (const row of rows) {
      for (const position of positions) {
        const side = this.sideCodes[position][row];
        for (let cell = starts[side]; cell < starts[side + 1]; cell++) {
          for (const code of this.namesOfAtoms[cells[cell]]) {
            if (lastRow[code] !== row) counts[code] += 1;
            lastRow[code] = row;
          }
        }
      }
    }
    return counts;
  }

  // Gives all rows from the best down, by this measure. Rows without the measure come last.
  bestFirst(name) {
    if (!this.orders.has(name)) this.orders.set(name, this.sortedBy(name));
    return this.orders.get(name);
  }

  sortedBy(name) {
    const keys = [name, ...TIE_BREAKERS].filter(each => this.measure(each)).map(each => {
      const sign = isBestWhenLow(each) ? 1 : -1;
      return this.measure(each).values.map(value => (Number.isNaN(value) ? Infinity : sign * Math.min(value, Number.MAX_VALUE)));
    });
    const compare = (first, second) => {
      for (const key of keys) {
        if (key[first] !== key[second]) return key[first] < key[second] ? -1 : 1;
      }
      return this.numbers[first] - this.numbers[second];
    };
    return this.allRows.slice().sort(compare);
  }
}

function isBestWhenLow(name) {
  return name === "p_value";
}

function isWholeMeasure(name) {
  return /(count|length|size)$/.test(name);
}
