"""Options, declared once as typed fields.

The command line's flags, Python's keywords, their help and the provenance all come from that one declaration.
"""

import dataclasses
import functools
import math
import os
import typing
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, Self, TypeAlias, TypeVar, dataclass_transform

from xrm.base import front_end
from xrm.base.messages import clipped, quoted, suggestion
from xrm.base.unused import refuse_unused
from xrm.errors import InputError

Kept = TypeVar("Kept")
Given = TypeVar("Given")

_LARGEST_EXACT_WHOLE = 2**53  # Beyond this, a float cannot hold every whole number.
_LONGEST_SHOWN_VALUE = 80  # A message stays about one line long.


@dataclass(frozen=True)
class Option:
    """The description of a field: `max_length: Annotated[int, Option("The most items in a set.", least=1)] = 3`."""

    help: str
    least: float | None = None
    share: bool = False
    """Whether the value is a number from 0 to 1, which may be written 0.05, 5% or 1/20."""
    count_option: str = ""
    """The option to suggest when a share is given what looks like a count."""
    placeholder: str = ""
    """The word that stands for the value in the help, such as COLUMN. By default, the type gives the word."""
    has_opposite: bool = False
    """Whether a switch that is left out is settled from the data, so that the help also shows the --no- flag."""


class Converted(Generic[Kept, Given]):
    """The type of a field whose constructor takes a `Given`, and whose readers get a `Kept`.

    Only type checkers look at this class. The conversion itself is done by `Options`, for every field.
    """

    if TYPE_CHECKING:

        def __get__(self, options: object, owner: object) -> Kept: ...

        def __set__(self, options: object, value: Given) -> None: ...


GivenShare: TypeAlias = float | str
GivenTexts: TypeAlias = str | float | Iterable[str | float] | Mapping[str, float | Iterable[float]]

Share: TypeAlias = Converted[float, GivenShare]
"""A `float` that may be given as text, such as "5%"."""
OptionalShare: TypeAlias = Converted[float | None, GivenShare | None]
"""A `Share` that may be None."""
Amount: TypeAlias = Converted[str | None, str | float | None]
"""A number that may have a unit, such as 3 or "7d". The field keeps the text."""
Texts: TypeAlias = Converted[tuple[str, ...], GivenTexts]
"""A `tuple[str, ...]` that may be given as one value, as a list, or as `{"age": [18, 65]}` for "age=18,65"."""


def default(value: Kept) -> Converted[Kept, Any]:
    """Give a default to a field of the type `Share`, `OptionalShare` or `Texts`, in a way that type checkers accept."""
    return typing.cast(Converted[Kept, Any], value)


@dataclass(frozen=True)
class Declared:
    """A field of an Options class, with its annotation taken apart."""

    name: str
    option: Option
    kind: type
    """The type of one value: bool, int, float or str."""
    choices: tuple[str, ...] = ()
    repeatable: bool = False
    optional: bool = False
    default: Any = None

    @property
    def spelling(self) -> str:
        """The name as a flag and a provenance spell it."""
        return front_end.flag_word(self.name)

    @property
    def is_required(self) -> bool:
        return self.default is dataclasses.MISSING

    def convert(self, value: Any) -> Any:
        """Check a value, which may be text from a command line, and give it the declared type."""
        if value is None and self.optional:
            return None
        if not self.repeatable:
            return self._convert_one(value)
        if isinstance(value, Mapping):
            value = [_as_assignment(name, values) for name, values in value.items()]
        return tuple(self._convert_one(each) for each in _several(value))

    def _convert_one(self, value: object) -> object:
        if self.kind is bool:
            return self._as_truth(value)
        if self.kind is str:
            return self._as_text(value)
        return self._as_number(value)

    def _as_truth(self, value: object) -> bool:
        word = str(value).lower()
        if word not in ("true", "false"):
            raise self._refusal(value, "true or false")
        return word == "true"

    def _as_text(self, value: object) -> str:
        if not isinstance(value, str | int | float | os.PathLike):
            raise self._refusal(value, "text")
        text = str(value)
        if self.choices or isinstance(value, bool):
            text = text.lower()
        if self.choices and text not in self.choices:
            raise self._refusal(value, f"one of {', '.join(self.choices)}")
        return text

    def _as_number(self, value: object) -> float:
        number = self._as_share(value) if self.option.share else _exact_number(str(value))
        if number is None:
            raise self._refusal(value, "a number")
        if self.kind is int and (number.denominator != 1 or abs(number) >= _LARGEST_EXACT_WHOLE):
            raise self._refusal(value, "a whole number of at most 15 digits")
        if self.option.least is not None and number < self.option.least:
            raise self._refusal(value, f"at least {self.option.least}")
        return int(number) if self.kind is int else float(number)

    def _as_share(self, value: object) -> Fraction:
        text = str(value).strip()
        is_percentage = text.endswith("%")
        number = _exact_number(text.removesuffix("%"))
        if number is None:
            raise self._refusal(value, "a share such as 0.05 or 5%")
        if is_percentage:
            number /= 100
        if not 0 <= number <= 1:
            advice = "" if is_percentage else self._advice_on_share(text, number)
            raise InputError(f"{self._as_given(value)} is not a share from 0 to 1{advice}")
        return number

    def _advice_on_share(self, text: str, number: Fraction) -> str:
        """Say how to write the percentage or the count that a number above 1 probably means."""
        fixes = []
        if 1 < number <= 100:
            fixes.append(f"{front_end.option(self.name, text + '%')} for a percentage")
        if self.option.count_option and number > 1 and number.denominator == 1:
            fixes.append(f"{front_end.option(self.option.count_option, int(number))} for a count")
        return "; write " + ", or ".join(fixes) if fixes else ""

    def _refusal(self, value: object, expected: str) -> InputError:
        return InputError(f"{self._as_given(value)}: expected {expected}")

    def _as_given(self, value: object) -> str:
        """Spell the option and its value as the user typed them."""
        if not isinstance(value, int | float | NoneType):
            value = clipped(str(value), _LONGEST_SHOWN_VALUE)
        return front_end.option(self.name, value)


def _exact_number(text: str) -> Fraction | None:
    """Read a decimal or a fraction without rounding. Give None for any other text."""
    try:
        if "/" in text:
            return Fraction(text)
        # The float comes first, because the exact value of 1e999999999 or 1e-999999999 would fill the memory.
        rounded = float(text)
        if not math.isfinite(rounded):
            return None
        return Fraction(text) if rounded else Fraction(0)
    except (ValueError, ZeroDivisionError):
        return None


def _several(value: Any) -> Iterable[Any]:
    """Take a single value as a list of one."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return value
    return [value]


def _as_assignment(name: str, values: object) -> str:
    """Spell a mapping's entry as the command line does: age=18,65."""
    return f"{name}={','.join(map(str, _several(values)))}"


# Not marked as frozen here: mypy would then give an inherited `Converted` field the type that the constructor takes.
@dataclass_transform(kw_only_default=True)
class Options:
    """The base of frozen dataclasses whose values are checked, and converted if they are given as text.

    A field is a bool, int, float, str or Literal of strings; a `tuple[X, ...]` or `X | None` of one of these; or a
    `Share`, `OptionalShare` or `Texts`.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)
        cls.__init__ = _checking_names(cls.__init__)  # type: ignore[method-assign]

    def __post_init__(self) -> None:
        for declared in declared_options(type(self)):
            converted = declared.convert(getattr(self, declared.name))
            object.__setattr__(self, declared.name, converted)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Make the options from values by name, where the names are not known until the program runs."""
        return cls(**values)

    @classmethod
    def from_parameters(cls, parameters: Iterable[tuple[str, str]]) -> Self:
        """Make the options from a provenance's parameters. Names that belong to other options are passed over."""
        parameters = list(parameters)
        values: dict[str, object] = {}
        for declared in declared_options(cls):
            recorded = [value for name, value in parameters if name == declared.spelling]
            if recorded:
                values[declared.name] = recorded if declared.repeatable else recorded[-1]
        return cls.of(values)

    def unused_options(self) -> dict[str, str]:
        """Name the options that the other options leave without effect, each with a reason like "with --no-rules"."""
        return {}

    def refuse_unused(self, given: Mapping[str, object] | None = None) -> None:
        """Raise InputError if one of the `given` options has no effect: by default, one that is not at its default."""
        if given is None:
            fields = declared_options(type(self))
            given = {each.name: ... for each in fields if getattr(self, each.name) != each.default}
        for name, reason in self.unused_options().items():
            refuse_unused({name: given.get(name)}, reason)

    def parameters(self) -> tuple[tuple[str, str], ...]:
        """List the options that have a value, as a provenance does."""
        pairs = []
        for declared in declared_options(type(self)):
            value = getattr(self, declared.name)
            if value is None:
                continue
            for each in _several(value):
                text = str(each).lower() if isinstance(each, bool) else str(each)
                pairs.append((declared.spelling, text))
        return tuple(pairs)


def _checking_names(initialise: Callable[..., None]) -> Callable[..., None]:
    """Make a constructor explain a keyword that is unknown or missing, in place of Python's TypeError."""

    @functools.wraps(initialise)
    def checked(options: Options, /, **values: object) -> None:
        fields = declared_options(type(options))
        refuse_unknown(values, [declared.name for declared in fields])
        for declared in fields:
            if declared.is_required and declared.name not in values:
                raise InputError(f"{front_end.option(declared.name)} is needed. {declared.option.help}")
        initialise(options, **values)

    return checked


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    """Raise an InputError, which suggests the nearest option, for the first name that is not a known option."""
    for name in names:
        if name not in known:
            raise InputError(f"there is no option {quoted(name)}{suggestion(name, known)}")


def stated_values(options: Options) -> dict[str, Any]:
    """Give by name each option that has a value."""
    return {name: value for name, value in vars(options).items() if value not in (None, ())}


def inherited_values(options: Options, base: type[Options]) -> dict[str, Any]:
    """Give by name the options that are fields of a base class."""
    return {declared.name: getattr(options, declared.name) for declared in declared_options(base)}


def share(name: str, value: object) -> float | None:
    """Convert a lone option that is a share, such as 0.05 or "5%". None stays None."""
    declared = Declared(name, Option("", share=True), float, optional=True)
    converted: float | None = declared.convert(value)
    return converted


def declared_options(options: type) -> tuple[Declared, ...]:
    """List the fields of an Options class. Raise TypeError for a field of a type that no option can have."""
    return _declared_options(options)


@functools.cache
def _declared_options(options: type) -> tuple[Declared, ...]:
    if not dataclasses.is_dataclass(options):
        return ()
    hints = typing.get_type_hints(options, include_extras=True)
    return tuple(_declared(field.name, hints[field.name], field.default) for field in dataclasses.fields(options))


def _declared(name: str, hint: Any, default: object) -> Declared:
    """Take an annotation apart, from the outside inwards."""
    option = Option("")
    if typing.get_origin(hint) is Annotated:
        hint, option = typing.get_args(hint)

    if typing.get_origin(hint) is Converted:
        hint = typing.get_args(hint)[0]

    optional = typing.get_origin(hint) in (typing.Union, UnionType)
    if optional:
        (hint,) = set(typing.get_args(hint)) - {NoneType}

    repeatable = typing.get_origin(hint) is tuple
    if repeatable:
        hint = typing.get_args(hint)[0]

    choices: tuple[str, ...] = ()
    if typing.get_origin(hint) is Literal:
        choices = typing.get_args(hint)
        hint = str

    if hint not in (bool, int, float, str):
        raise TypeError(f"the option {name} cannot have the type {hint}")
    return Declared(name, option, hint, choices, repeatable, optional, default)
