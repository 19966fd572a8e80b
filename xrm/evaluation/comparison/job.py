"""The job `compare`: each result's figures in every group, with the surest differences first."""

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, Unpack

import numpy as np
import polars as pl

from xrm.base import limits
from xrm.base.files import subject_name
from xrm.base.front_end import call, option
from xrm.base.keywords import CompareKeywords
from xrm.base.lists import Rows
from xrm.base.messages import counted, quoted
from xrm.base.options import inherited_values
from xrm.base.signatures import takes
from xrm.base.threads import blocks
from xrm.base.unused import refuse_unused
from xrm.data.baskets.baskets import Baskets
from xrm.data.baskets.options import BasketOptions
from xrm.errors import InputError
from xrm.evaluation.comparison.lineup import Group, Lineup, groups_of, sizes_of
from xrm.evaluation.comparison.options import Comparing
from xrm.evaluation.comparison.standing_out import Standing, standing_out
from xrm.evaluation.comparison.tallies import CountedTallies, Sample, StatedTallies
from xrm.evaluation.engines import Engines
from xrm.evaluation.members import baskets_listed_by
from xrm.figures.completing import completed
from xrm.io import as_document
from xrm.model.document import Document
from xrm.model.forms import in_form

_Counts: TypeAlias = StatedTallies | CountedTallies

_CELLS_AT_ONCE = 2**20  # of results by groups; a block takes some twenty matrices of floats
_MAKE_THE_ITEMS = ("cuts", "fold-case", "hierarchy", "category")
_COUNTS_CHECKED = 200  # are ample to tell the mined baskets from other baskets of the same number
_TAILS = 2  # a group may be higher or lower


@takes(Comparing)
def compare(
    *sources: object, data: object = None, format: str | None = None, **options: Unpack[CompareKeywords]
) -> pl.DataFrame:
    """Put each rule's figures in several groups side by side, and rank the rules by how surely the groups differ.

    Results without rules have their itemsets compared.

    Args:
        *sources: A document that was mined with `group_by`, or several documents, paths or frames of results.
        data: The baskets that were mined, or a list with the data of each source. Every rule is then counted in every
            group. Without the data, a rule that a group does not list gets a bound there.
        format: The results' format, where the contents do not show the format.

    Returns:
        A polars frame of `rule`, `p_value`, the `figure` that differs most surely, the group that `stands_out`, and in
        which `direction`. For each group's label L follow "L count", "L support", "L confidence", "L lift" and
        "L is_bound". Where that is true, each true figure is below the figure given. An unknown figure is null.

    Raises:
        InputError: There is only one group, the results lack their counts, or the data is not what was mined.
        InvalidDocument: The results fail a check.

    Example:
        >>> north = xrm.mine("apriori", [["tea", "jam"]] * 45 + [["tea"]] * 5, min_count=20)
        >>> south = xrm.mine("apriori", [["tea", "jam"]] * 9 + [["tea"]] * 41, min_count=20)
        >>> found = xrm.compare(north, south, by="confidence")
        >>> found.select("rule", "document 1 confidence", "document 2 confidence", "document 2 is_bound").row(0)
        ('tea => jam', 0.9, 0.4, True)
    """
    settings = Comparing.of(options)
    reading = inherited_values(settings, BasketOptions)
    if data is None:
        refuse_unused({name: value for name, value in options.items() if name in reading}, f"without {option('data')}")
    documents = [completed(in_form(as_document(source, format), "short")) for source in sources]
    names = [_name_of(source, number) for number, source in enumerate(sources, 1)]
    groups = groups_of(documents, names, settings.group)
    _require_the_same_items(documents, groups)
    lineup = Lineup.of(documents, groups)
    if lineup.sides is None and settings.by == "confidence":
        raise InputError(f"{option('by', 'confidence')} needs rules, and these results have none")
    _refuse_too_many(lineup, groups, settings.top)

    counts: _Counts = StatedTallies(lineup, documents, groups)
    if data is not None:
        if None in lineup.names:
            raise InputError(
                f"{option('data')} is for itemsets and the rules between them, and these are other results"
            )
        counts = CountedTallies(lineup, _samples(documents, groups, data, reading))
        _require_the_mined_data(lineup, counts, groups)
    testable = ["support"] if lineup.sides is None else ["confidence", "support"]
    figures = [settings.by] if settings.by else testable
    ranking = _ranking(lineup, counts, groups, figures)
    if settings.top is not None:
        ranking = ranking.head(settings.top)
    results = ranking["result"].to_numpy()
    side_by_side = _side_by_side(lineup, counts, groups, results)
    return pl.DataFrame([lineup.texts(results), *ranking.drop("result"), *side_by_side])


def _name_of(source: object, number: int) -> str:
    return subject_name(source) if isinstance(source, str | os.PathLike) else f"document {number}"


def _require_the_same_items(documents: Sequence[Document], groups: Sequence[Group]) -> None:
    """Refuse groups whose items were made in different ways, since an item of one would seem absent from another."""
    first_label = None
    first_reading: set[tuple[str, str]] = set()
    steps = {documents[group.source].step_of(group.referential): group.label for group in groups}
    for step, label in steps.items():
        if step is None or "layout" not in dict(step.parameters):  # another tool's reading is not known
            continue
        reading = {pair for pair in step.parameters if pair[0] in _MAKE_THE_ITEMS and pair[1] != "false"}
        if first_label is not None and reading != first_reading:
            name, _ = min(reading ^ first_reading)
            raise InputError(
                f"{quoted(first_label)} and {quoted(label)} have different items, since they differ in "
                f"{option(name.replace('-', '_'))}. Mine both with the same setting, "
                f"or in one run with {option('group_by')}"
            )
        first_label = label
        first_reading = reading


def _refuse_too_many(lineup: Lineup, groups: Sequence[Group], top: int | None) -> None:
    results = f"{len(lineup):,} results in {counted(len(groups), 'group')}"
    if len(lineup) * len(groups) > limits.MAX_COMPARED_CELLS:
        fix = f"Choose groups with {option('group')}, or results with {call('filter')}"
        raise InputError(f"{results} are too many to test; the limit is {limits.MAX_COMPARED_CELLS:,} pairs. {fix}")
    shown = len(lineup) if top is None else min(len(lineup), top)
    if shown * len(groups) > limits.MAX_COMPARISON_CELLS:
        fix = f"Add {option('top', limits.MAX_COMPARISON_CELLS // len(groups))} or less"
        raise InputError(f"{results} are too many for one table. {fix}")


def _samples(
    documents: Sequence[Document], groups: Sequence[Group], data: object, reading: Mapping[str, Any]
) -> list[Sample]:
    """Read each group's baskets, as the provenance says."""
    # A list of lists of texts is baskets, and any other list has the data of each source or of each group.
    is_several = isinstance(data, list | tuple) and not any(map(_is_basket, data))
    pieces = list(data) if isinstance(data, list | tuple) and is_several else [data]
    if len(pieces) == 1:
        piece_of_group = [0 for _ in groups]
    elif len(pieces) == len(documents):
        piece_of_group = [group.source for group in groups]
    elif len(pieces) == len(groups):
        piece_of_group = list(range(len(groups)))
    else:
        raise InputError(f"give {option('data')} once, or once for each of the {counted(len(documents), 'document')}")

    opened: dict[tuple[int, int], Engines] = {}
    samples = []
    for (label, source, referential), piece in zip(groups, piece_of_group, strict=True):
        engines = opened.setdefault((source, piece), Engines(documents[source], pieces[piece], reading))
        found = engines.data_for(referential)
        baskets = baskets_listed_by(documents[source], referential.view, found.baskets)
        if baskets is None or not isinstance(found.baskets, Baskets):
            raise InputError(f"{quoted(label)} is neither all the baskets of {found.name} nor one group of these")
        if baskets.height != referential.size:
            raise InputError(
                f"{quoted(label)} was mined on {counted(referential.size or 0, 'basket')}, and has {baskets.height:,} "
                f"in {found.name}. Give the data that was mined; {call('drift')} tests new data"
            )
        samples.append(Sample(baskets, found.baskets))
    return samples


def _require_the_mined_data(lineup: Lineup, counts: CountedTallies, groups: Sequence[Group]) -> None:
    """Refuse data that has a group's size but not the group's counts, as two files in the wrong order have."""
    stated = lineup.stated
    is_exact = np.array([group.referential.precision is None for group in groups])
    exact = np.flatnonzero(is_exact[stated.groups])
    if not len(exact):
        return
    checked = exact[:: math.ceil(len(exact) / _COUNTS_CHECKED)]
    found = counts.of_sets(stated.sets[checked])[np.arange(len(checked)), stated.groups[checked]]
    wrong = checked[found != stated.counts[checked]]
    if len(wrong):
        label = groups[stated.groups[wrong[0]]].label
        raise InputError(
            f"the data does not give the counts that {quoted(label)} states. Give the data that was mined, "
            f"in the order of the results; {call('verify')} shows which counts differ"
        )


def _is_basket(value: object) -> bool:
    return isinstance(value, list | tuple | set | frozenset) and all(isinstance(item, str | int) for item in value)


def _ranking(lineup: Lineup, counts: _Counts, groups: Sequence[Group], figures: Sequence[str]) -> pl.DataFrame:
    """Test every result, and list the results from the surest difference down."""
    sizes = sizes_of(groups)
    tests = []
    for block in blocks(len(lineup), max(_CELLS_AT_ONCE // len(groups), 1)):
        results = np.arange(block.start, block.stop)
        tallies = counts.of(results)
        tests += [_as_frame(results, figure, standing_out(tallies, sizes, figure)) for figure in figures]
    in_order = pl.concat(tests).sort(
        "p_value", "deviance", "result", descending=[False, True, False], maintain_order=True
    )
    surest = in_order.unique("result", keep="first", maintain_order=True)

    # Bonferroni's correction, for all that was looked at. With two groups, either against the other is one test.
    tested_groups = len(groups) if len(groups) > 2 else 1
    looked_at = _TAILS * len(lineup) * len(figures) * tested_groups
    labels = pl.Series([group.label for group in groups])
    departs = pl.col("deviance") > 0
    return surest.select(
        "result",
        p_value=(pl.col("p_value") * looked_at).clip(upper_bound=1),
        figure=pl.when(departs).then("figure"),
        stands_out=pl.when(departs).then(labels.gather(surest["group"])),
        direction=pl.when(departs).then(pl.when("is_higher").then(pl.lit("higher")).otherwise(pl.lit("lower"))),
    )


def _as_frame(results: Rows, figure: str, standing: Standing) -> pl.DataFrame:
    return pl.DataFrame({"result": results, **standing._asdict()}).with_columns(figure=pl.lit(figure))


def _side_by_side(lineup: Lineup, counts: _Counts, groups: Sequence[Group], results: Rows) -> list[pl.Series]:
    """Give each group's columns. A bound is the least value that the figure is surely below, and so is never 0.

    A bound above 1 says nothing of a share, and is left out.
    """
    sizes = sizes_of(groups)
    tallies = counts.of(results)
    is_bound = ~counts.is_stated(results)
    count = tallies.most + is_bound
    with np.errstate(invalid="ignore", divide="ignore"):
        figures = {"count": count, "support": np.where(count <= sizes, count / sizes, np.nan)}
        if lineup.sides is not None:
            figures["confidence"] = np.where(count <= tallies.antecedent, count / tallies.antecedent, np.nan)
            figures["lift"] = np.where(
                tallies.consequent > 0, figures["confidence"] * sizes / tallies.consequent, np.nan
            )

    columns = []
    for number, group in enumerate(groups):
        for name, values in figures.items():
            column = pl.Series(f"{group.label} {name}", np.ascontiguousarray(values[:, number]), nan_to_null=True)
            columns.append(column.cast(pl.Int64) if name == "count" else column)
        columns.append(pl.Series(f"{group.label} is_bound", np.ascontiguousarray(is_bound[:, number])))
    return columns
