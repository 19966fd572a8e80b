// One name that stands for several: `tea|coffee` is either item, and `size=*` is any size.
// These functions follow xrm/base/item_patterns.py, and a test holds both to the same answers.

const OR_MARK = "|";
const ANY_VALUE = "=*";

// `names` is a Map whose keys are the names that exist. A name that is spelt just like the pattern wins.
function matchingNames(pattern, names) {
  return alternativesOf(pattern.trim(), names).flatMap(alternative => {
    if (names.has(alternative)) return [alternative];
    if (!alternative.endsWith(ANY_VALUE)) return [];
    const column = alternative.slice(0, -1);
    return [...names.keys()].filter(name => name.startsWith(column));
  });
}

// Cuts the pattern at each bar, except at a bar inside a name.
function alternativesOf(pattern, names) {
  const pieces = pattern.split(OR_MARK);
  const leading = length => pieces.slice(0, length).join(OR_MARK).trim();
  const alternatives = [];
  while (pieces.length) {
    let taken = pieces.length;
    while (taken > 1 && !names.has(leading(taken))) taken -= 1;
    alternatives.push(leading(taken));
    pieces.splice(0, taken);
  }
  return alternatives;
}

// Gives `size=*` for each column that has several values among the names.
function columnPatterns(names) {
  const columns = Map.groupBy(names.filter(name => /^[^=("]+=/.test(name)), name => name.split("=")[0]);
  return [...columns].filter(([, values]) => values.length > 1).map(([column]) => column + ANY_VALUE);
}
