"""Rules put together to predict: in order, or with weights. Both name rules and outcomes by their ids."""

from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, TypeAlias

Link: TypeAlias = Literal["identity", "logistic", "softmax"]


class Tally(NamedTuple):
    """How many individuals an entry of a decision list decides, and for how many of them the entry is correct."""

    decides: int | None = None
    correct: int | None = None

    @property
    def probability(self) -> float | None:
        """The share of the decisions that are correct, if there are any."""
        if not self.decides or self.correct is None:
            return None
        return self.correct / self.decides


@dataclass(frozen=True)
class DecisionList:
    """Rules in order. The first rule that fires decides, and if none does, the query `otherwise` is predicted.

    Attributes:
        tallies: A tally for each entry: the rules, and then `otherwise`. Tallies that are left out state nothing.
    """

    noun: ClassVar = "decision list"

    id: str
    referential: str
    rules: tuple[str, ...] = ()
    otherwise: str | None = None
    tallies: tuple[Tally, ...] = ()

    def __post_init__(self) -> None:
        if not self.tallies:
            object.__setattr__(self, "tallies", (Tally(),) * len(self.entries))
        if len(self.tallies) != len(self.entries):
            raise ValueError("a decision list needs a tally for each rule and for its default, or no tally at all")

    @property
    def entries(self) -> tuple[str, ...]:
        """The ids of the rules, and then the id of the query `otherwise`."""
        return (*self.rules, *self.outcomes)

    @property
    def outcomes(self) -> tuple[str, ...]:
        """The queries that the list names itself, and not through a rule."""
        return () if self.otherwise is None else (self.otherwise,)


@dataclass(frozen=True)
class WeightedModel:
    """A fitted model. An outcome's score is its intercept plus the weights of the firing rules that predict it.

    Attributes:
        intercepts: Pairs of an outcome, which is a query's id, and its intercept.
        weights: Pairs of a rule's id and its weight.
        link: How scores become probabilities.
    """

    noun: ClassVar = "weighted model"

    id: str
    referential: str
    intercepts: tuple[tuple[str, float], ...] = ()
    weights: tuple[tuple[str, float], ...] = ()
    link: Link = "identity"

    @property
    def rules(self) -> tuple[str, ...]:
        """The rules that have a weight."""
        return tuple(rule for rule, _ in self.weights)

    @property
    def outcomes(self) -> tuple[str, ...]:
        """The queries that have an intercept."""
        return tuple(outcome for outcome, _ in self.intercepts)


Predictor: TypeAlias = DecisionList | WeightedModel
