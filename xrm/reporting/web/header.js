// The top of the page: what the result is, what is left out, and what the measures mean.

function pageTitle({ views, overview }) {
  const main = views.find(view => view.type === "listing") ?? views[0];
  const subject = main ? counted(main.total ?? main.size, main.nouns) : "No results";
  return overview.sources ? `${subject} from ${overview.sources}` : subject;
}

function header(report) {
  const title = element("h1", {}, pageTitle(report));
  const notices = report.views.filter(view => view.size < view.total).map(leftOutNotice);
  const statements = definitions(report.overview.statements, { class: "statements" });
  const { overview } = report;
  const asides = [glossary(report), conditionsAside(overview), provenanceAside(overview), definitionsAside(overview)];
  return element("header", {}, title, notices, statements, element("div", { class: "asides" }, asides));
}

function leftOutNotice({ size, total, nouns, ranking, type }) {
  const leftOut = element("b", {}, `${counted(total - size, nouns)} left out.`);
  const others = type === "listing" ? ` Filters here search only those; xrm filter searches all.` : "";
  return element(
    "p",
    { class: "partial" },
    leftOut,
    ` This page holds the best ${grouped(size)} of ${counted(total, nouns)}, by ${ranking}.${others} `,
    "For others, filter first, or give xrm report another --top or --by.",
  );
}

function glossary({ views }) {
  const listings = views.filter(view => view.measures?.length);
  const section = ({ nouns, measures }) => {
    const entries = measures.map(({ title, meaning }) => [title, meaning]);
    return [listings.length > 1 && element("h2", {}, `For ${nouns[1]}`), definitions(entries, { class: "glossary" })];
  };
  return listings.length > 0 && folded("What the measures mean", {}, listings.map(section));
}

function conditionsAside({ glossary }) {
  return glossary.length > 0 && folded("How to read a condition", {}, definitions(glossary, { class: "glossary" }));
}

function definitionsAside(overview) {
  const lines = overview.definitions.map(definition => element("p", { class: "logic" }, definition));
  return lines.length > 0 && folded("Definitions", {}, lines);
}

function provenanceAside({ provenance }) {
  return provenance.length > 0 && folded("Provenance", {}, provenance.map(provenanceStep));
}

function provenanceStep({ tool, version, algorithm, sources, parameters }) {
  const files = sources.map(({ name, sha256 }) => ["file", sha256 ? `${name}, SHA-256 ${sha256}` : name]);
  return [
    element("h2", {}, [tool, version, algorithm].filter(Boolean).join(" ") || "An unnamed tool"),
    definitions([...files, ...parameters], { class: "glossary" }),
  ];
}
