// Work on typed arrays, in plain loops, since a filter goes through 200,000 rows at each keystroke.

// Moves the values that pass to the front, and gives that part. A typed array's own `filter` is several times slower.
function keeping(values, passes) {
  let kept = 0;
  for (let position = 0; position < values.length; position++) {
    if (!passes(values[position])) continue;
    values[kept] = values[position];
    kept += 1;
  }
  return values.subarray(0, kept);
}

// Gives the least and the greatest finite value in these rows. Without any, the least is Infinity.
function extent(values, rows) {
  let least = Infinity;
  let greatest = -Infinity;
  for (let position = 0; position < rows.length; position++) {
    const value = values[rows[position]];
    if (!Number.isFinite(value)) continue;
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  return [least, greatest];
}

// Many short lists of codes, end to end in one array.
class Lists {
  constructor({ lengths, cells }) {
    this.height = lengths.length;
    this.cells = cells;
    this.starts = new Uint32Array(lengths.length + 1);
    for (let list = 0; list < lengths.length; list++) this.starts[list + 1] = this.starts[list] + lengths[list];
  }

  at(list) {
    return Array.from(this.cells.subarray(this.starts[list], this.starts[list + 1]));
  }

  // Marks each list that has a cell `c` for which `isWanted[c]` is true.
  holdsAny(isWanted) {
    const marks = new Uint8Array(this.height);
    for (let list = 0; list < this.height; list++) {
      for (let cell = this.starts[list]; cell < this.starts[list + 1]; cell++) {
        if (isWanted[this.cells[cell]]) marks[list] = 1;
      }
    }
    return marks;
  }
}
