"""Choosing the rules that matter."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.analysis.criteria import Criteria
from xrm.analysis.measuring import Figures
from xrm.base.lists import flattened
from xrm.base.messages import counted, quoted, suggestion
from xrm.errors import InputError
from xrm.figures.intervals import floats
from xrm.io import as_document
from xrm.kinds.horn import are_horn
from xrm.kinds.itemsets import are_itemsets
from xrm.kinds.readable import Words
from xrm.logic.formulas import Atom, Formula, leaves
from xrm.model.declarations import own_step
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.pruning import is_of_rules, keeping

Mask = NDArray[np.bool_]
log = logging.getLogger("xrm")
_SIDES = ("antecedent", "consequent")


def filter(source: object, /, *, format: str | None = None, **criteria: Any) -> Document:
    """The rules that meet every criterion, with just the declarations that they need. Without rules, the queries."""
    document, options = as_document(source, format), Criteria.of(criteria)
    is_listed = ~document.query_table["auxiliary"].fill_null(False).to_numpy()
    of_queries = options.queries or not is_of_rules(document)
    may_query, may_rule = _in_scope(document, options)
    if options.xpath:
        selected = _selected(document, options.xpath)
        of_queries |= bool(selected[0].any() and not selected[1].any())
        may_query, may_rule = may_query & selected[0], may_rule & selected[1]
        is_listed |= selected[0]
    figures = Figures(document, of_queries=of_queries)
    is_kept = may_query & is_listed if of_queries else may_rule
    masks = [*_by_contents(document, options, of_queries=of_queries), *_by_figures(figures, options)]
    for mask in masks:
        is_kept = is_kept & mask
    rows = np.flatnonzero(is_kept)
    if options.top is not None or options.by:
        rows = figures.ranked(options.by, rows, options.top)[1].to_numpy()
    if of_queries:
        document = replace(keeping(document, rules=[], queries=rows), minconfs=())
    else:
        keeps_queries = not masks and options.top is None
        document = keeping(document, rules=rows, queries=np.flatnonzero(may_query & is_listed & keeps_queries))
    given = [
        (name, value)
        for name, value in options.parameters()
        if name.replace("-", "_") in criteria or (name == "correction" and options.significant)
    ]
    return replace(document, provenance=(*document.provenance, replace(own_step("filter"), parameters=tuple(given))))


def _in_scope(document: Document, options: Criteria) -> tuple[Mask, Mask]:
    """Which queries and which rules are of the right kind, and over the right referential."""
    queries = np.ones(document.query_table.height, np.bool_)
    if options.referential is not None:
        if options.referential not in (ids := [each.id for each in document.referentials]):
            raise InputError(
                f"there is no referential {quoted(options.referential)}, only {', '.join(map(quoted, ids))}"
            )
        queries = document.query_table["referential"].to_numpy() == ids.index(options.referential)
    if options.only == "itemsets":
        queries = queries & are_itemsets(in_form(document, "short"))
    left, right = (queries[document.rule_table[side].to_numpy()] for side in _SIDES)
    if options.only == "horn":
        return np.zeros_like(queries), left & are_horn(in_form(document, "short"))
    return queries, left & right


def _selected(document: Document, expression: str) -> tuple[Mask, Mask]:
    from xrm.querying.trees import tree_of
    from xrm.querying.xpath import XPath
    from xrm.xml.parsing import qualified

    path, tree = XPath(expression), tree_of(document)
    items, tags = path.items(tree, {}), [qualified("Frequent-Query"), qualified("Association-Rule")]
    if any(getattr(item, "tag", None) not in tags for item in items):
        raise InputError("--xpath must select whole rules or queries, as //Association-Rule[@lift > 2] does")
    chosen = set(items)
    queries, rules = (np.fromiter(map(chosen.__contains__, tree.root.iterchildren(tag)), np.bool_) for tag in tags)
    return queries, rules


def _by_contents(document: Document, options: Criteria, *, of_queries: bool) -> Iterator[Mask]:
    places = [
        (side, verb)
        for side in ("", "antecedent_", "consequent_")
        for verb in ("has", "lacks")
        if getattr(options, side + verb)
    ]
    mentions = _Mentions(document) if places else None
    for side, verb in places:
        if side and of_queries:
            raise InputError(f"--{side[:-1]}-{verb} is about rules; for queries there is --{verb}")
        for name in getattr(options, side + verb):
            assert mentions
            has = mentions.of(name)
            if not of_queries:
                has = np.logical_or.reduce(
                    [has[document.rule_table[each].to_numpy()] for each in ([side[:-1]] if side else _SIDES)]
                )
            yield has if verb == "has" else ~has


class _Mentions:
    """Finds the queries that mention a name. The document's kinds say which names an atom mentions."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._words = Words(document)
        self._atoms = [self._names(each.atom) for each in document.atoms]
        self._formulas = {id: self._names(formula) for id, formula in document.query_formulas.items()}

    def _names(self, formula: Formula) -> set[str]:
        names = set[str]()
        for atom in leaves(formula):
            if isinstance(atom, Atom):
                names |= self._words.mentions(atom)
        return names

    def of(self, name: str) -> Mask:
        table, name = self._document.query_table, name.strip()
        is_in = np.array([name in names for names in self._atoms], np.bool_)
        ids = [id for id, names in self._formulas.items() if name in names]
        if not is_in.any() and not ids:
            known = sorted(set[str]().union(*self._atoms, *self._formulas.values()))
            log.warning(f"Nothing here mentions {quoted(name)}{suggestion(name, known)}")
        cells, lengths = flattened(table["atoms"])
        found = table["id"].is_in(ids).to_numpy(writable=True) if ids else np.zeros(table.height, np.bool_)
        found[np.searchsorted(np.cumsum(lengths), np.flatnonzero(is_in[cells.to_numpy()]), side="right")] = True
        return found


def _by_figures(figures: Figures, options: Criteria) -> Iterator[Mask]:
    yield from (_where(figures, condition) for condition in options.where)
    if figures.noun == "query" and (options.non_redundant or options.significant is not None):
        raise InputError("--non-redundant and --significant are about rules, and these are queries")
    if options.non_redundant:
        figures.needed("confidence")
        yield ~(floats(figures["improvement"]) <= 0)
    if options.significant is not None:
        from xrm.figures.significance import adjusted

        p = floats(figures.needed("p_value"))
        if (lacking := int(np.isnan(p).sum())) or (options.tests or len(p)) < len(p):
            cause = (
                f"{counted(lacking, 'rule')} lack the counts" if lacking else f"--tests is below the {len(p):,} rules"
            )
            raise InputError(f"significance cannot be tested: {cause}")
        yield adjusted(p, options.correction, options.tests or len(p)) <= options.significant


def _where(figures: Figures, condition: str) -> Mask:
    """The condition is SQL, and may also be spelt as in Python or R."""
    said = f"--where {quoted(condition)}"
    if len(condition) > 2000:
        raise InputError(f"{said}: a condition can have at most 2,000 characters")
    if re.search(r"(?i)['$]|\b(?:select|from)\b", condition):  # a subquery could read a file
        raise InputError(f"{said}: a condition has only measures and numbers; for items there is --has")
    text = re.sub(
        r"[a-z_]\w*(?:-[a-z_]\w*)+",
        lambda name: name[0].replace("-", "_") if name[0] in figures else name[0],
        condition.lower(),
    )
    text = re.sub(r"(\d*\.?\d+) ?%(?!\s*[\d(])", r"\1e-2", re.sub(r"\|+", " or ", re.sub("&+", " and ", text)))
    try:
        expression = pl.sql_expr(f"({text})")
        names = dict.fromkeys(name for name in expression.meta.root_names() if name != "inf")
        columns = (figures.needed(name).alias(name) for name in names)
        # Another tool may have stored 4/5 as 0.7999999999999999.
        table = pl.DataFrame(
            [each.fill_null(False) if each.dtype == pl.Boolean else each.cast(pl.Float64) for each in columns]
        )
        table = table.with_columns(pl.col(pl.Float64).round_sig_figs(14), inf=float("inf"))
        found = table.select(expression).to_series()
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"{said} cannot be read: {str(error).splitlines()[0]}. One such is 'lift > 2 and count >= 10'"
        ) from None
    if (
        found.dtype != pl.Boolean
        or not names
        or len(found) != figures.table.height
        or re.search(r"[<>]=?[^<>a-z]*\w+\s*[<>]", text)
    ):
        raise InputError(f"{said} is not a condition on measures, as 'lift > 2 and lift < 5' is")
    if share := re.search(r"\b(support|confidence)\s*>=?\s*([1-9]\d+|[2-9])(?![\d.]*e)", text):
        log.warning(f"{said}: {share[1]} is a share from 0 to 1; write {share[2]}% for a percentage")
    if unknown := found.null_count():
        log.warning(f"{said} leaves out {unknown:,} for which a measure is undefined or not stated")
    return found.fill_null(False).to_numpy()
