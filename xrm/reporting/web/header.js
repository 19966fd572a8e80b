// The top of the page: what the result is, what is left out, and what the measures mean.

function pageTitle({ views, overview }) {
  const main = views.find(view => view.type === "listing") ?? views[0];
  const subject = main ? counted(main.total ?? main.size, main.nouns) : "No results";
  return overview.sources ? `${subject} from ${overview.sources}` : subject;
}

function header(report) {
  const { maker, statements, provenance, definitions: views } = report.overview;
  return element(
    "header",
    {},
    element("h1", {}, pageTitle(report)),
    report.views.filter(view => view.size < view.total).map(leftOutNotice),
    definitions(statements, { class: "statements" }),
    element(
      "div",
      { class: "asides" },
      glossary(report),
      provenance.length > 0 &&
        folded("Provenance", {}, maker ? element("p", {}, `Made by ${maker}.`) : null, provenance.map(provenanceStep)),
      views.length > 0 &&
        folded(
          "Definitions",
          {},
          views.map(view => element("p", { class: "logic" }, view)),
        ),
    ),
  );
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
  const section = ({ nouns, measures }) => [
    listings.length > 1 && element("h2", {}, `For ${nouns[1]}`),
    definitions(
      measures.map(({ title, meaning }) => [title, meaning]),
      { class: "glossary" },
    ),
  ];
  return listings.length > 0 && folded("What the measures mean", {}, listings.map(section));
}

function provenanceStep({ tool, version, algorithm, sources, parameters }) {
  const files = sources.map(({ name, sha256 }) => ["file", sha256 ? `${name}, SHA-256 ${sha256}` : name]);
  return [
    element("h2", {}, [tool, version, algorithm].filter(Boolean).join(" ") || "An unnamed tool"),
    definitions([...files, ...parameters], { class: "glossary" }),
  ];
}
