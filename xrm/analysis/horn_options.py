"""The options of `xrm apply` and `xrm evaluate` for Horn rules."""

from typing import Annotated, Literal

from xrm.base.options import Option
from xrm.data.tables.options import FileOptions


class HornRanking(FileOptions):
    """How Horn rules are ranked, and which of their predictions count."""

    by: Annotated[
        str | None,
        Option("For Horn rules: the measure to rank by, such as pca-confidence; confidence by default."),
    ] = None
    unseen: Annotated[
        int | None,
        Option("For Horn rules: wrong predictions to add to each rule's confidence; 5 by default.", least=0),
    ] = None
    reflexive: Annotated[bool, Option("For Horn rules: keep predictions whose subject is their object.")] = False


class FactOptions(HornRanking):
    """Which new facts `xrm apply` gives."""

    subject: Annotated[str | None, Option("For Horn rules: give only facts with this subject, as in (s, p, ?).")] = None
    relation: Annotated[str | None, Option("For Horn rules: give only facts of this relation.")] = None
    object: Annotated[str | None, Option("For Horn rules: give only facts with this object, as in (?, p, o).")] = None
    top: Annotated[int | None, Option("For Horn rules: give only the best N facts; all by default.", least=1)] = None


class LinkOptions(HornRanking):
    """How `xrm evaluate` sums up the ranks."""

    top: Annotated[int, Option("For Horn rules: the last rank that counts.", least=1)] = 100
    ties: Annotated[
        Literal["even", "frequency"],
        Option("For Horn rules: whether tied entities share their ranks, or the one in more training triples wins."),
    ] = "even"
    per: Annotated[
        Literal["relation", "direction"] | None,
        Option("For Horn rules: score each relation, or each direction, apart."),
    ] = None
