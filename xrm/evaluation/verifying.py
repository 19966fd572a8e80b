"""The jobs that need data: verifying a document, counting one from text, and explaining a rule."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from xrm.analysis.editing import rule_row
from xrm.base.files import StrPath
from xrm.base.keywords import BasketKeywords
from xrm.base.options import share
from xrm.base.overwriting import writing_to
from xrm.base.signatures import takes
from xrm.checks import check
from xrm.checks.findings import Finding, Findings
from xrm.cluster.connecting import spread
from xrm.data.baskets.options import BasketOptions
from xrm.data.baskets.reading import Baskets
from xrm.errors import InvalidDocument, Problem
from xrm.io import opened
from xrm.logic.formulas import Formula, Not, conjunction
from xrm.logic.rewriting import closed_over
from xrm.model import readable
from xrm.model.declarations import Provenance, Referential, own_step
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.tables import has_values
from xrm.notation.reader import TextReader
from xrm.sql.sources import CannotEvaluate, Data, open_source
from xrm.xml.writer import require_valid

if TYPE_CHECKING:  # these load DuckDB and numba
    from xrm.sql.engine import Engine

log = logging.getLogger("xrm")


@takes(BasketOptions)
def verify(
    document: Document | StrPath,
    data: object = None,
    /,
    *,
    tolerance: float | str | None = None,
    output: StrPath | None = None,
    format: str | None = None,
    scheduler: str | None = None,
    client: Any = None,
    **options: Unpack[BasketKeywords],
) -> list[Problem]:
    """Recount a document on the data, and list whatever is not true.

    The data is read as the provenance says, unless a reading option overrides the provenance.

    Args:
        document: A document, or a path of results.
        data: Baskets, tables or triples, as a path, a frame or a mapping of frames. By default, the document's facts.
        tolerance: How far a stated ratio may be from the true ratio, such as 0.01 or "1%".
        output: A path to write the document to, with the true figures. An input's path is refused.
        format: The results' format, where the contents do not show the format.
        scheduler: The address of a dask scheduler whose workers read and count baskets, or "local".
        client: A dask client to use in place of `scheduler`.

    Returns:
        The problems. There are none if the document matches the data.

    Raises:
        InputError: The results, the data or an option cannot be used.

    Example:
        >>> xrm.verify("examples/baskets.xrm", "examples/baskets.csv")
        []
    """
    tolerance = share("tolerance", tolerance)
    with (
        writing_to(output, document, data),
        opened(document, format) as (found, problems, located),
        spread(data, scheduler, client) as data,
    ):
        if problems:
            return problems
        fresh, findings = _examined(
            found, _Engines(found, data, options), "verify", tolerance, is_kept=output is not None
        )
        problems = located(findings)
    if output is not None:
        _counted(fresh, problems).write(output)
    return problems


@takes(BasketOptions)
def recount(document: Document | StrPath, data: object = None, /, **options: Unpack[BasketKeywords]) -> Document:
    """Replace a document's figures with the figures that the data gives.

    Args:
        document: A document, or a path of results.
        data: Baskets, tables or triples, as a path, a frame or a mapping of frames. By default, the document's facts.

    Returns:
        A copy of the document with the true figures.

    Raises:
        InputError: The data cannot be read, or some result cannot be counted.
        InvalidDocument: The results fail a check.

    Example:
        >>> doc = xrm.mine("apriori", [["tea", "jam"], ["tea", "jam"]], min_count=2, rules=False)
        >>> xrm.recount(doc, [["tea", "jam"], ["tea"], ["tea"]]).queries.select("items", "count").rows()
        [(['jam'], 1), (['tea'], 3), (['jam', 'tea'], 1)]
    """
    with opened(document) as (found, problems, located):
        if problems:
            raise InvalidDocument(problems)
        fresh, findings = _examined(found, _Engines(found, data, options), "verify", None, is_kept=True)
        return _counted(fresh, located(findings))


def parse(text: str, /) -> Document:
    """Read the text notation, without counting anything.

    Args:
        text: Referentials, queries, rules and claims in the text notation.

    Returns:
        A document without figures.

    Raises:
        InputError: The text is not in the notation.
        InvalidDocument: The text has a mistake, such as a variable that nothing binds.

    Example:
        >>> xrm.parse("people(x) :- person(x)\\ntall(x) => heavy(x)").rules.height
        1
    """
    return checked_text(TextReader(text), "the text")


@takes(BasketOptions)
def count(text: str, data: object = None, /, *, file: str = "the text", **options: Unpack[BasketKeywords]) -> Document:
    """Count queries and rules that are written in the text notation.

    Args:
        text: Referentials, queries, rules and claims in the text notation.
        data: Baskets, tables or triples, as a path, a frame or a mapping of frames. By default, the text's facts.
        file: What messages call the text.

    Returns:
        A document with the figures that the data gives.

    Raises:
        InputError: The text or the data cannot be read.
        InvalidDocument: The text has a mistake, or the data breaks one of the text's claims.

    Example:
        >>> text = '''
        ... customer(x) :- Cust(cid: x)
        ... Cust(cid: x, job: "professor") => not Sale(cid: x, month: "May")
        ... '''
        >>> xrm.count(text, "examples/shop").rules.select("count", "confidence").row(0)
        (3, 0.6)
    """
    reader = TextReader(text, file)
    engines = _Engines(reader.document(), data, options)
    reader.columns = engines.data_for(None).columns if data is not None else reader.columns
    document = engines.document = checked_text(reader, file)
    fresh, findings = _examined(document, engines, "count", None, is_kept=True)
    problems = _in_text(findings, reader, file)
    document = _counted(fresh, problems)
    if problems:
        raise InvalidDocument(problems, f"the data contradicts {file}")
    return document


def checked_text(reader: TextReader, file: str) -> Document:
    document = reader.document()
    if problems := _in_text(check(document), reader, file):
        raise InvalidDocument(problems, f"{file} has mistakes")
    require_valid(document := in_form(document, "short"))
    return document


def _in_text(findings: Findings, reader: TextReader, file: str) -> list[Problem]:
    def line(finding: Finding) -> int | None:
        return next(iter(reader.lines[finding.place.kind][finding.place.row :]), None)

    return findings.capped(
        [Problem(file, line(each), each.place.xpath, each.code, each.message) for each in findings.listed]
    )


def _counted(fresh: Document | None, problems: list[Problem]) -> Document:
    refusals = [problem for problem in problems if problem.code == "not-recounted"]
    if fresh is None or refusals:
        raise CannotEvaluate("\n  ".join(["not everything could be counted:", *map(str, refusals)]))
    return fresh


class _Engines:
    """An engine for each way of reading the data that the document's provenance holds."""

    def __init__(self, document: Document, data: object, options: Mapping[str, Any]) -> None:
        self.document, self._data, self.options = document, data, options
        self.sources: dict[Provenance | None, Data] = {}
        self._engines: dict[int, Engine] = {}

    def data_for(self, referential: Referential | None) -> Data:
        steps = self.document.provenance
        step = next(
            (each for each in steps if referential and referential.provenance and each.id == referential.provenance),
            steps[0] if steps else None,
        )
        if step not in self.sources:
            self.sources[step] = open_source(self._data, self.document, step, self.options)
        return self.sources[step]

    def engine_for(self, referential: Referential | None) -> "Engine":
        from xrm.sql.engine import Engine

        data = self.data_for(referential)
        if id(data) not in self._engines:
            self._engines[id(data)] = Engine(self.document, data)
        return self._engines[id(data)]

    def __enter__(self) -> "_Engines":
        return self

    def __exit__(self, *_: object) -> None:
        for engine in self._engines.values():
            engine.close()


def _examined(
    document: Document, engines: _Engines, job: str, tolerance: float | None, *, is_kept: bool
) -> tuple[Document | None, Findings]:
    from xrm.evaluation import claims, comparing, recounting

    findings, true = Findings(), recounting.Recount.of(document)
    with engines:
        for number, referential in enumerate(document.referentials):
            recounting.recount(engines.engine_for(referential), number, true)
        claimed = list(claims.check_claims(engines.engine_for(next(iter(document.referentials), None))))
    comparing.compare(document, true, tolerance, findings, with_thresholds=job == "verify")
    findings.extend([*claimed, *(Finding("not-recounted", place, cause) for cause, place in true.refusals.items())])
    tables = document.query_table, document.rule_table
    if beyond := [
        name
        for name in ("measures", "closed", "maximal")
        if any(name in each and has_values(each[name]) for each in tables)
    ]:
        log.info(f"Counts and their ratios are checked. These are the miner's word: {', '.join(beyond)}")
    if not is_kept or true.refusals:
        return None, findings
    sources = tuple(dict.fromkeys(source for data in engines.sources.values() for source in data.sources))
    step = replace(own_step(job), sources=sources, parameters=BasketOptions.of(engines.options).parameters())
    comparing.compare(document, true, None, changes := Findings())
    return comparing.refreshed(document, true, step, has_changed=bool(changes.total)), findings


@dataclass(frozen=True)
class Explanation:
    """Who supports a rule and who contradicts the rule, as `xrm.explain` gives them.

    Example:
        >>> xrm.explain("examples/baskets.xrm", 1, "examples/baskets.csv").contradicting.height
        1
    """

    rule: str
    supporting: pl.DataFrame
    """The individuals that satisfy both sides."""
    contradicting: pl.DataFrame
    """Those that satisfy the antecedent alone."""
    sql: str
    """A DuckDB query, over tables named as the predicates, that lists both kinds."""


@takes(BasketOptions)
def explain(
    document: Document | StrPath,
    rule: str | int,
    data: object = None,
    /,
    *,
    format: str | None = None,
    **options: Unpack[BasketKeywords],
) -> Explanation:
    """Find who supports a rule, and who contradicts the rule.

    Args:
        document: A document, or a path of results.
        rule: The rule's id, its number from 1, or its text as xrm shows it.
        data: Baskets, tables or triples, as a path, a frame or a mapping of frames. By default, the document's facts.
        format: The results' format, where the contents do not show the format.

    Returns:
        The rule as text, the individuals of both kinds, and SQL that lists them.

    Raises:
        InputError: There is no such rule, or the data cannot be read.
        InvalidDocument: The results fail a check.

    Example:
        >>> why = xrm.explain("examples/baskets.xrm", 1, "examples/baskets.csv")
        >>> why.supporting.height, why.contradicting.height
        (4, 1)
    """
    from xrm.evaluation.recounting import individuals_of, query_formula

    with opened(document, format) as (found, problems, _):
        if problems:
            raise InvalidDocument(problems)
    row = rule_row(found, rule)
    left, right = found.rule_table.select("antecedent", "consequent").row(row)
    referential = found.referentials[found.query_table["referential"][left]]
    variables = list(dict.fromkeys(found.individuals(referential)))
    antecedent, consequent = (closed_over(query_formula(found, side), variables) for side in (left, right))
    within = [antecedent, *individuals_of(found, referential)]
    formulas: dict[str, Formula] = {
        "supporting": conjunction([*within, consequent]),
        "contradicting": conjunction([*within, Not(consequent)]),
    }
    with _Engines(found, data, options) as engines:
        engine = engines.engine_for(referential)
        frames = [engine.values(each, variables).drop("q") for each in formulas.values()]
        last = "SELECT *, true AS supports FROM supporting UNION ALL SELECT *, false FROM contradicting"
        sql = f"{engine.sql(formulas, variables)}\n{last}"
    baskets = engine.data.baskets if len(variables) == 1 else None
    supporting, contradicting = (_readable(frame, variables, baskets) for frame in frames)
    return Explanation(readable.texts(found, found.rule_table[row : row + 1])[0], supporting, contradicting, sql)


def _readable(individuals: pl.DataFrame, variables: list[str], baskets: object) -> pl.DataFrame:
    """In order, with numbers as numbers; and baskets by their own ids, where the data has any."""
    individuals = individuals.rename(dict(zip(individuals.columns, variables, strict=True)))
    individuals = individuals.sort(key for name in variables for key in (pl.col(name).cast(float, strict=False), name))
    if isinstance(baskets, Baskets):
        return baskets.ids.gather(individuals.to_series().cast(pl.Int64) - 1).cast(pl.String).to_frame(variables[0])
    return individuals
