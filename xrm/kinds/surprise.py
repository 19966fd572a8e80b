"""How surprising each episode is, from the frequencies that its document lists. docs/episodes.md has the definition."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from xrm.base.lists import Mask
from xrm.logic.formulas import Atom, Variable
from xrm.model.document import Document

_EVENT = ("resource", "state")
_MOVE = ("resource", "before", "state")


def surprises(document: Document, groups: Mapping[str, Sequence[tuple[str, str]]], is_episode: Mask) -> pl.Series:
    """Give the surprise, in bits, of each query of a short-form document, or null for a query that is no episode.

    A closed result does not list the parts of its episodes. A part is as frequent as the most frequent episode that
    contains the part, so the frequencies of single events and of single changes can be found all the same.
    """
    events = _events(document, groups, is_episode)
    frequencies = events.group_by(_EVENT).agg(frequency=pl.col("count").max())
    earlier = events.select("query", "resource", position=pl.col("position") + 1, before="state")
    events = events.join(earlier, on=["query", "resource", "position"], how="left")
    is_change = pl.col("before").ne(pl.col("state")).fill_null(False)

    changes = events.filter(is_change).join(frequencies, left_on=["resource", "before"], right_on=_EVENT)
    # Adding 1 keeps a change that always comes from counting for as little as no change.
    chance = pl.col("count").max().over(_MOVE) / (pl.col("frequency") + 1)
    chances = changes.with_columns(chance=chance).group_by("query").agg(pl.col("chance").sort().product())
    rarest = events.filter(~is_change).join(frequencies, on=_EVENT).group_by("query").agg(pl.col("frequency").min())

    queries = pl.DataFrame({"query": np.arange(len(is_episode)), "count": document.query_table["count"]})
    for figures in rarest, chances:
        queries = queries.join(figures, on="query", how="left", maintain_order="left")
    chance = pl.col("chance").fill_null(1)
    expected = pl.col("frequency") * chance
    excess = pl.col("count") * (pl.col("count") / expected).log(2)
    surprise = excess.clip(lower_bound=0) + (1 / chance).log(2)
    return queries.select(pl.when(surprise.is_finite()).then(surprise)).to_series()


def _events(document: Document, groups: Mapping[str, Sequence[tuple[str, str]]], is_episode: Mask) -> pl.DataFrame:
    """Give a row for each event of each episode, with the position of the event's group and the episode's count."""
    rows = []
    for row, declared in enumerate(document.atoms):
        match declared.atom:
            case Atom(symbol, (Variable(start), _)) if symbol in groups:
                # Group n starts at the variable `ln`, and the first group at `start`.
                position = int(start[1:]) if start[1:].isdecimal() else 1
                rows += [(row, position, resource, state) for resource, state in groups[symbol]]
    schema = {"atom": pl.Int64, "position": pl.Int64, "resource": pl.String, "state": pl.String}
    events_of_atoms = pl.DataFrame(rows, schema, orient="row").with_columns(pl.col(_EVENT).rank("dense"))

    atoms = document.query_atoms.keeping_cells(is_episode[document.query_atoms.owners])
    uses = pl.DataFrame({"query": atoms.owners, "atom": atoms.cells}).cast(pl.Int64)
    return uses.with_columns(count=document.query_table["count"].gather(atoms.owners)).join(events_of_atoms, on="atom")
