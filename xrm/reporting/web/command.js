// The `xrm filter` command that gives a selection, spelt for a shell such as bash or zsh.

const PLAIN_WORD = /^[\w.\/+,:@%-]+$/;
// A terminal would obey these characters when the command is pasted, or would hide them.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/u;
const UNNAMED_FILE = "rules.xrm";

function filterCommand(selection) {
  const { results } = selection;
  const { file, format } = results.report.source;
  const options = [];
  if (file && format) options.push(["from", format]);
  if (results.ofQueries) options.push(["queries"]);
  options.push(...selection.options());
  const conditions = selection
    .bounds()
    .map(({ measure, edge, value }) => `${measure.term} ${edge === "min" ? ">=" : "<="} ${value}`);
  if (conditions.length) options.push(["where", conditions.join(" and ")]);
  if (selection.by !== results.ranking || results.isRankingChosen) options.push(["by", selection.by]);

  const path = file?.startsWith("-") ? `./${file}` : (file ?? UNNAMED_FILE);
  return ["xrm filter", shellWord(path), ...options.map(spelledOption)].join(" ");
}

function commandLead({ size, total, nouns, report }) {
  const scope = size < total ? `In a terminal, on all ${counted(total, nouns)}` : "The same in a terminal";
  return report.source.file ? `${scope}: ` : `${scope}, once the result is saved as ${UNNAMED_FILE}: `;
}

function spelledOption([name, value]) {
  if (value === undefined) return `--${name}`;
  return `--${name}${value.startsWith("-") ? "=" : " "}${shellWord(value)}`;
}

function shellWord(text) {
  if (PLAIN_WORD.test(text)) return text;
  if (!UNPRINTABLE.test(text)) return `'${text.replaceAll("'", "'\\''")}'`;
  const needsEscape = character => UNPRINTABLE.test(character) || "\\'".includes(character);
  return `$'${[...text].map(character => (needsEscape(character) ? asByteEscapes(character) : character)).join("")}'`;
}

function asByteEscapes(character) {
  return Array.from(new TextEncoder().encode(character), byte => `\\x${byte.toString(16).padStart(2, "0")}`).join("");
}
