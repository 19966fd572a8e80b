// The rules or the queries of a listing. A result is a row number, from the best down, and each figure is a column.

const TIE_BREAKERS = ["confidence", "support", "count"]; // as in `xrm filter --by`
const ANTECEDENT = 0;
const CONSEQUENT = 1;
const ALL_DISTINCT = "all distinct"; // stands for the inequalities between every two terms of a Horn rule

class Results {
  constructor(view, report) {
    Object.assign(this, view);
    this.report = report;
    this.sides = view.sides.map(side => ({ ...side, labels: new Lists(side.labels), atoms: new Lists(side.atoms) }));
    this.names = new Names(view.atoms);
    this.allRows = view.numbers.map((_, row) => row);
    this.orders = new Map([[view.ranking, this.allRows]]);
    for (const measure of this.measures) measure.isWhole = isWholeMeasure(measure.name);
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
    const { labels, atoms, isInWords, counts, supports } = this.sides[position];
    const side = {
      labels: labels.at(row).map(label => this.labels[label]),
      atoms: atoms.at(row).map(atom => this.atoms[atom]),
      isInWords: Boolean(isInWords[row]),
      count: counts[row],
      support: supports[row],
    };
    if (position === ANTECEDENT && this.isAllDistinct?.[row]) {
      side.labels = [...side.labels.filter((_, place) => side.atoms[place].symbol !== "!="), ALL_DISTINCT];
    }
    return side;
  }

  sidesOf(row) {
    return this.sides.map((_, position) => this.side(row, position));
  }

  text(row) {
    return this.sidesOf(row)
      .map(side => side.labels.join(", ") || "true")
      .join(" ⇒ ");
  }

  referential(row) {
    return this.report.referentials[this.referentials[row]];
  }

  // Counts, for each name that a field offers, the rows that mention the name on any of the sides at these positions.
  countMentions(rows, positions) {
    const { offered, codesOfAtoms } = this.names;
    const counts = new Uint32Array(offered.length);
    const lastRow = new Int32Array(offered.length).fill(-1);
    const sides = positions.map(position => this.sides[position].atoms);
    for (const row of rows) {
      for (const { starts, cells } of sides) {
        for (let cell = starts[row]; cell < starts[row + 1]; cell++) {
          for (const code of codesOfAtoms[cells[cell]]) {
            if (lastRow[code] !== row) counts[code] += 1; // a row counts once, however often the row has the name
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
    const keys = [name, ...TIE_BREAKERS]
      .map(each => this.measure(each))
      .filter(isPresent)
      .map(sortingKeys);
    const compare = (first, second) => {
      for (const key of keys) {
        if (key[first] !== key[second]) return key[first] < key[second] ? -1 : 1;
      }
      return this.numbers[first] - this.numbers[second];
    };
    return this.allRows.slice().sort(compare);
  }
}

// Gives numbers that are lowest for the best figures, and infinite only for a missing figure.
function sortingKeys({ name, values }) {
  const sign = isBestWhenLow(name) ? 1 : -1;
  return values.map(value => (Number.isNaN(value) ? Infinity : Math.min(sign * value, Number.MAX_VALUE)));
}

function isBestWhenLow(name) {
  return name === "p_value";
}

function isWholeMeasure(name) {
  return /(count|length|size)$/.test(name);
}
