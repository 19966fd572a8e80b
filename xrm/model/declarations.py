"""Everything in a document besides its queries and rules. docs/format.md gives the meaning of each."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from xrm.logic.formulas import Atom, Formula, Truth

Counting: TypeAlias = Literal["distinct", "non-overlapped", "estimated"]
Missing: TypeAlias = Literal["equal", "distinct"]
ErrorMeasure: TypeAlias = Literal["g1", "g3", "values"]


@dataclass(frozen=True)
class Source:
    """A file that a step read."""

    name: str
    sha256: str | None = None


@dataclass(frozen=True)
class Provenance:
    """One step that made the document. `parameters` holds (name, value) pairs, and a name may repeat."""

    tool: str | None = None
    version: str | None = None
    algorithm: str | None = None
    sources: tuple[Source, ...] = ()
    parameters: tuple[tuple[str, str], ...] = ()
    id: str | None = None


def own_step(algorithm: str, **parameters: object) -> Provenance:
    """Make a provenance step of xrm's own. A parameter that is None is left out."""
    from importlib.metadata import version

    given = ((name.replace("_", "-"), str(value).lower()) for name, value in parameters.items() if value is not None)
    return Provenance("xrm", version("xrm"), algorithm, parameters=tuple(given))


@dataclass(frozen=True)
class Predicate:
    """A relation that atoms can name. `signature` is the arity, or the attributes' names."""

    symbol: str
    signature: int | tuple[str, ...]

    @property
    def arity(self) -> int:
        return self.signature if isinstance(self.signature, int) else len(self.signature)

    @property
    def attributes(self) -> tuple[str, ...]:
        return () if isinstance(self.signature, int) else self.signature


@dataclass(frozen=True)
class DeclaredAtom:
    """A building block of short-form queries. It asserts nothing."""

    id: str
    atom: Atom | Truth


@dataclass(frozen=True)
class AtomRefs:
    """The short form of a view's query: the conjunction of the declared atoms with these ids."""

    ids: tuple[str, ...]


Query: TypeAlias = Formula | AtomRefs


@dataclass(frozen=True)
class View:
    """Defines the predicate `symbol`, over these variables, by a query."""

    symbol: str
    variables: tuple[str, ...]
    query: Query


@dataclass(frozen=True)
class Referential:
    """The individuals being counted: the answers of `view` or, without one, just their `variables`."""

    id: str
    view: str | None = None
    variables: tuple[str, ...] = ()
    size: int | None = None
    precision: int | None = None
    counting: Counting = "distinct"
    provenance: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class Threshold:
    """A least support or confidence, for the referential with this id or else for all."""

    value: float
    referential: str | None = None


@dataclass(frozen=True)
class AllowedError:
    """The most that a dependency may be off: a share of pairs of rows (g1), of rows (g3), or of distinct values."""

    share: float
    measure: ErrorMeasure


@dataclass(frozen=True)
class Dependency:
    """The claim that, in the predicate `symbol`, the determinants' values fix the dependents' values.

    Without `error` the claim is exact. `missing` says whether two missing values are equal or distinct; without it,
    rows with a missing value are left out. `Key` and `Inclusion` have the same two fields.
    """

    id: str
    symbol: str
    determinants: tuple[str, ...]
    dependents: tuple[str, ...]
    error: AllowedError | None = None
    missing: Missing | None = None

    @property
    def attributes(self) -> tuple[str, ...]:
        """The attributes of both sides."""
        return (*self.determinants, *self.dependents)


@dataclass(frozen=True)
class Key:
    """The claim that no two rows of the predicate `symbol` agree on all these attributes."""

    id: str
    symbol: str
    attributes: tuple[str, ...]
    error: AllowedError | None = None
    missing: Missing | None = None


@dataclass(frozen=True)
class Inclusion:
    """The claim that the values of these attributes, in each row of `symbol`, are in some row of `target`."""

    id: str
    symbol: str
    attributes: tuple[str, ...]
    target: str
    target_attributes: tuple[str, ...]
    error: AllowedError | None = None
    missing: Missing | None = None


TableClaim: TypeAlias = Dependency | Key | Inclusion


@dataclass(frozen=True)
class Constraint:
    """The claim that a formula is true of the data."""

    id: str
    formula: Formula


@dataclass(frozen=True)
class Extension:
    """Elements of other namespaces, each as canonical XML."""

    elements: tuple[str, ...]
