"""Choosing the rules that matter."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np

from xrm.analysis.choosing_dependencies import NAME_CRITERIA, chosen_dependencies, is_of_dependencies
from xrm.analysis.conditions import rows_meeting
from xrm.analysis.criteria import Criteria
from xrm.analysis.directions import are_outdone_by_reverse
from xrm.analysis.measuring import Figures
from xrm.analysis.mentions import Mentions
from xrm.analysis.narrowing import Meant, narrowed, say_lost_claims
from xrm.base.front_end import option
from xrm.base.keywords import FilterKeywords
from xrm.base.lists import Mask
from xrm.base.messages import counted, quoted, suggestion
from xrm.base.signatures import takes
from xrm.data.tables.sheet import listing
from xrm.errors import InputError
from xrm.figures.intervals import floats
from xrm.io import as_document
from xrm.kinds.horn import are_horn
from xrm.kinds.itemsets import are_itemsets
from xrm.kinds.sequences import with_sequels_as_consequents
from xrm.model.declarations import Referential, own_step
from xrm.model.document import Document
from xrm.model.forms import in_form
from xrm.model.pruning import is_of_rules, keeping, keeping_referentials


class _Choice(NamedTuple):
    """For each query and for each rule, whether it is chosen."""

    queries: Mask
    rules: Mask


@takes(Criteria)
def filter(source: object, /, *, format: str | None = None, **keywords: Unpack[FilterKeywords]) -> Document:
    """Keep the rules that meet every criterion. In results without rules, keep such frequent queries.

    Args:
        source: A document, or a path or a frame of results.
        format: The results' format, where the contents do not show the format.

    Returns:
        A document with these results, and with just the declarations that they need.

    Raises:
        InputError: A criterion is wrong, or needs figures that the results lack.
        InvalidDocument: The results fail a check.

    Example:
        >>> best = xrm.filter("examples/baskets.xrm", consequent_has="milk", where="confidence >= 80%", top=1)
        >>> best.rules.select("antecedent", "consequent").rows()
        [(['bread', 'butter'], ['milk'])]
    """
    criteria = Criteria.of(keywords)
    document = as_document(source, format)
    if is_of_dependencies(document):
        return _record_criteria(chosen_dependencies(document, criteria, keywords.keys()), criteria, keywords.keys())
    of_queries = criteria.queries or not is_of_rules(document)

    candidates = _in_scope(document, criteria)
    if criteria.xpath:
        selected = _selected_by_xpath(document, criteria.xpath)
        candidates = _Choice(candidates.queries & selected.queries, candidates.rules & selected.rules)
        if selected.queries.any() and not selected.rules.any():
            of_queries = True
    else:  # Only an XPath can choose a query that is merely a rule's side.
        candidates = _Choice(candidates.queries & document.is_listed, candidates.rules)

    figures = Figures(document, of_queries=of_queries)
    content_tests, meant = _test_contents(document, criteria, of_queries=of_queries)
    tests = [*content_tests, *_test_figures(figures, criteria)]
    is_kept = candidates.queries if of_queries else candidates.rules
    for passes in tests:
        is_kept = is_kept & passes
    if criteria.best_direction:
        if of_queries:
            raise InputError(f"{option('best_direction')} is about rules, and these are queries")
        is_kept = is_kept & ~are_outdone_by_reverse(document, floats(figures.needed("confidence")), is_kept)
    rows = np.flatnonzero(is_kept)
    ranked_by = ""
    if criteria.top is not None or criteria.by:
        ranked_by, best_rows = figures.ranked(criteria.by, rows, criteria.top)
        rows = best_rows.to_numpy()

    original = document
    top_by = "" if criteria.top is None else ranked_by
    document = narrowed(document, criteria, meant, rows, of_queries=of_queries, ranked_by=top_by)
    if of_queries:
        document = replace(keeping(document, rules=[], queries=rows), minconfs=())
    elif tests or criteria.best_direction or criteria.top is not None:
        document = keeping(document, rules=rows, queries=[])
    else:  # Only the scope was narrowed, and a scope holds queries as well as rules.
        document = keeping(document, rules=rows, queries=np.flatnonzero(candidates.queries))
    if criteria.referential is not None:
        document = keeping_referentials(document, {_chosen_referential(original, criteria.referential).id})
    say_lost_claims(original, document)
    return _record_criteria(document, criteria, keywords.keys())


def _record_criteria(document: Document, criteria: Criteria, given: Collection[str]) -> Document:
    """Add a step to the provenance, with the criteria that were given and the correction that a test used."""
    names = {name.replace("_", "-") for name in given}
    if criteria.significant:
        names.add("correction")
    parameters = tuple((name, value) for name, value in criteria.parameters() if name in names)
    step = replace(own_step("filter"), parameters=parameters)
    return replace(document, provenance=(*document.provenance, step))


def _in_scope(document: Document, criteria: Criteria) -> _Choice:
    """Choose the queries and the rules that are of the right kind, and over the right referential."""
    queries = np.ones(document.query_table.height, np.bool_)
    if criteria.referential is not None:
        chosen = _chosen_referential(document, criteria.referential)
        queries = document.query_referentials == document.referential_rows[chosen.id]
    if criteria.only == "itemsets":
        queries = queries & are_itemsets(in_form(document, "short"))

    rules = queries[document.antecedents] & queries[document.consequents]
    if criteria.only == "horn":  # Only a rule can be a Horn clause.
        return _Choice(np.zeros_like(queries), rules & are_horn(in_form(document, "short")))
    return _Choice(queries, rules)


def _chosen_referential(document: Document, name: str) -> Referential:
    """Find a referential by its id, or else by its label."""
    if name in document.referential_rows:
        return document.referentials[document.referential_rows[name]]
    labelled = [referential for referential in document.referentials if referential.label == name]
    if len(labelled) == 1:
        return labelled[0]
    if labelled:
        raise InputError(f"{quoted(name)} is the label of {listing([each.id for each in labelled])}; give one's id")
    choices = [referential.label or referential.id for referential in document.referentials]
    raise InputError(f"there is no referential {quoted(name)}, only {listing(choices)}{suggestion(name, choices)}")


def _selected_by_xpath(document: Document, expression: str) -> _Choice:
    from xrm.querying.trees import tree_of
    from xrm.querying.xpath import XPath
    from xrm.xml.parsing import qualified

    path = XPath(expression)
    tree = tree_of(document)
    items = path.items(tree, {})
    query_tag = qualified("Frequent-Query")
    rule_tag = qualified("Association-Rule")
    if any(getattr(item, "tag", None) not in (query_tag, rule_tag) for item in items):
        example = "//Association-Rule[@lift > 2]"
        raise InputError(f"{option('xpath')} must select whole rules or queries, as {example} does")
    selected = set(items)

    def are_selected(tag: str) -> Mask:
        return np.fromiter(map(selected.__contains__, tree.root.iterchildren(tag)), np.bool_)

    return _Choice(are_selected(query_tag), are_selected(rule_tag))


def _test_contents(document: Document, criteria: Criteria, *, of_queries: bool) -> tuple[list[Mask], Meant]:
    """For each name that a result must have or must lack, tell which results pass, and what the name stands for."""
    given = [criterion for criterion in NAME_CRITERIA if getattr(criteria, criterion)]
    tests: list[Mask] = []
    meant: Meant = {}
    if not given:
        return tests, meant
    if not of_queries:
        document = with_sequels_as_consequents(document)
    mentions = Mentions(document)
    for criterion in given:
        side, _, verb = criterion.rpartition("_")
        if side and of_queries:
            raise InputError(f"{option(criterion)} is about rules; for queries there is {option(verb)}")
        for name in getattr(criteria, criterion):
            meant[name] = mentions.meant_by(name)
            has_name = mentions.of(meant[name])
            if not of_queries:
                has_name = _on_side(document, side, has_name)
            tests.append(has_name if verb == "has" else ~has_name)
    return tests, meant


def _on_side(document: Document, side: str, is_marked: Mask) -> Mask:
    """Tell for each rule whether the query on this side is marked. The side "" stands for either side."""
    if side == "antecedent":
        return is_marked[document.antecedents]
    if side == "consequent":
        return is_marked[document.consequents]
    return is_marked[document.antecedents] | is_marked[document.consequents]


def _test_figures(figures: Figures, criteria: Criteria) -> Iterator[Mask]:
    """For each criterion on figures, tell which results pass."""
    for condition in criteria.where:
        yield rows_meeting(figures, condition)

    needs_rules = criteria.non_redundant or criteria.significant is not None
    if needs_rules and figures.noun == "query":
        raise InputError(
            f"{option('non_redundant')} and {option('significant')} are about rules, and these are queries"
        )
    if criteria.non_redundant:
        figures.needed("confidence")
        yield ~figures.are_redundant()
    if criteria.significant is not None:
        yield _are_significant(figures, criteria.significant, criteria)


def _are_significant(figures: Figures, level: float, criteria: Criteria) -> Mask:
    from xrm.figures.significance import adjusted

    p_values = floats(figures.needed("p_value"))
    untestable = int(np.isnan(p_values).sum())
    if untestable:
        raise InputError(f"significance cannot be tested: {counted(untestable, 'rule')} lack the counts")
    test_count = criteria.tests or len(p_values)
    if test_count < len(p_values):
        raise InputError(f"significance cannot be tested: {option('tests')} is below the {len(p_values):,} rules")
    return adjusted(p_values, criteria.correction, test_count) <= level
