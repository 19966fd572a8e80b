// The names by which a filter finds atoms: items, predicates and constants.
//
// One pattern can stand for several names: `tea|coffee` is either item, and `size=*` is any size.
// `meantBy` follows xrm/base/item_patterns.py, and a test holds both to the same answers.

const OR_MARK = "|";
const ANY_VALUE = "=*";
const COLUMN_OF_NAME = /^[^=("|]+(?==.)/; // `size` in `size=large`

class Names {
  constructor(atoms) {
    this.atoms = atoms;
    this.known = new Set(atoms.flatMap(atom => atom.names));
    // The names that a field offers include `size=*`, wherever a column has several values.
    const patterns = [...this.known].map(columnPattern).filter(pattern => pattern && !this.known.has(pattern));
    const repeated = patterns.sort().filter((pattern, position) => pattern === patterns[position + 1]);
    this.offered = [...this.known, ...new Set(repeated)];
    const codes = new Map(this.offered.map((name, code) => [name, code]));
    const withPattern = name => (this.known.has(columnPattern(name)) ? [name] : [name, columnPattern(name)]);
    this.codesOfAtoms = atoms.map(atom =>
      atom.names
        .flatMap(withPattern)
        .map(name => codes.get(name))
        .filter(isPresent),
    );
  }

  // Marks each atom that has a name for which the pattern stands.
  atomsMentioning(pattern) {
    const meant = new Set(this.meantBy(pattern));
    return this.atoms.map(atom => atom.names.some(name => meant.has(name)));
  }

  // A name that is spelt just like the pattern, or like an alternative, is all that this pattern or alternative means.
  meantBy(pattern) {
    if (this.known.has(pattern)) return [pattern];
    return this.alternativesOf(pattern).flatMap(alternative => {
      if (this.known.has(alternative) || !alternative.endsWith(ANY_VALUE)) return [alternative];
      const start = alternative.slice(0, -1);
      return [...this.known].filter(name => name.startsWith(start));
    });
  }

  // Cuts the pattern at each bar, except at a bar inside a name.
  alternativesOf(pattern) {
    const pieces = pattern.split(OR_MARK);
    const leading = length => pieces.slice(0, length).join(OR_MARK).trim();
    const alternatives = [];
    while (pieces.length) {
      let taken = pieces.length;
      while (taken > 1 && !this.known.has(leading(taken))) taken -= 1;
      alternatives.push(leading(taken));
      pieces.splice(0, taken);
    }
    return alternatives;
  }
}

function columnPattern(name) {
  const column = COLUMN_OF_NAME.exec(name);
  return column && column[0] + ANY_VALUE;
}
