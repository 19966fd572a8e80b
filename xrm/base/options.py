"""Options declared once, as typed fields. The command line's flags, their help and the provenance come from them."""

import dataclasses
import math
import numbers
import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, dataclass_transform

from xrm.base.messages import quoted, suggestion
from xrm.errors import InputError


@dataclass(frozen=True)
class Option:
    """Describes a field: `max_length: Annotated[int, Option("The most items in a set.", least=1)] = 3`."""

    help: str
    least: float | None = None
    share: bool = False
    """A number from 0 to 1, which may be written 0.05, 5% or 1/20."""
    count_flag: str = ""
    """The option to suggest when a share is given what looks like a count."""


@dataclass(frozen=True)
class Declared:
    """A field of an Options class, with its annotation taken apart."""

    name: str
    option: Option
    kind: type
    choices: tuple[str, ...]
    repeatable: bool
    optional: bool
    default: Any

    @property
    def spelling(self) -> str:
        return self.name.replace("_", "-")

    def convert(self, value: Any) -> Any:
        if value is None and self.optional:
            return None
        if not self.repeatable:
            return self._convert_one(value)
        if isinstance(value, Mapping):  # {"age": [18, 65]} for age=18,65
            value = [f"{name}={','.join(map(str, _several(each)))}" for name, each in value.items()]
        return tuple(map(self._convert_one, _several(value)))

    def _convert_one(self, value: Any) -> Any:
        said = f"--{self.spelling} {value if isinstance(value, numbers.Number) else quoted(str(value))}"
        if self.kind is bool:
            if str(value).lower() not in ("true", "false"):
                raise InputError(f"{said}: expected true or false")
            return str(value).lower() == "true"
        if self.kind is not str:
            return self._number(str(value).strip(), said)
        if not isinstance(value, str | int | float):
            raise InputError(f"{said}: expected text")
        if self.choices and str(value).lower() not in self.choices:
            raise InputError(f"{said}: expected one of {', '.join(self.choices)}")
        return str(value).lower() if self.choices or isinstance(value, bool) else str(value)

    def _number(self, text: str, said: str) -> float:
        percent = self.option.share and text.endswith("%")
        digits = text.removesuffix("%").strip() if percent else text
        try:
            if "/" not in digits and not math.isfinite(float(digits)):
                raise ValueError
            exact = (Fraction(digits) if "/" in digits or float(digits) else Fraction()) / (100 if percent else 1)
        except (ValueError, ZeroDivisionError):
            forms = "a share such as 0.05 or 5%" if self.option.share else "a number"
            raise InputError(f"{said}: expected {forms}") from None
        if self.option.share and not 0 <= exact <= 1:
            fixes = [f"{text}% for a percentage"] if 1 < exact <= 100 and not percent else []
            if self.option.count_flag and exact > 1 and exact.denominator == 1 and not percent:
                fixes.append(f"{self.option.count_flag} {exact} for a count")
            hint = "; write " + ", or ".join(fixes) if fixes else ""
            raise InputError(f"--{self.spelling} {text} is not a share from 0 to 1{hint}")
        if self.kind is int and (exact.denominator != 1 or abs(exact) >= 2**53):
            raise InputError(f"{said}: expected a whole number of at most 15 digits")
        if self.option.least is not None and exact < self.option.least:
            raise InputError(f"{said}: expected at least {self.option.least}")
        return int(exact) if self.kind is int else float(exact)


def _several(value: Any) -> Iterable[Any]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Options:
    """Subclasses are frozen dataclasses whose values are checked, and converted if given as text.

    A field is a bool, int, float, str or Literal of strings; or a `tuple[X, ...]` or `X | None` of one.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        for declared in declared_options(type(self)):
            object.__setattr__(self, declared.name, declared.convert(getattr(self, declared.name)))

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Like calling the class, with a helpful error for a name that is unknown or missing."""
        known = {declared.name: declared for declared in declared_options(cls)}
        for name in values.keys() - known.keys():
            raise InputError(f"there is no option {quoted(name)}{suggestion(name, known)}")
        for name in known.keys() - values.keys():
            if known[name].default is dataclasses.MISSING:
                raise InputError(f"--{known[name].spelling} is needed. {known[name].option.help}")
        return cls(**values)

    @classmethod
    def from_parameters(cls, parameters: Iterable[tuple[str, str]]) -> Self:
        """The inverse of `parameters`. Names that belong to other options are passed over."""
        parameters, values = list(parameters), dict[str, Any]()
        for declared in declared_options(cls):
            if found := [value for name, value in parameters if name == declared.spelling]:
                values[declared.name] = found if declared.repeatable else found[-1]
        return cls.of(values)

    def parameters(self) -> tuple[tuple[str, str], ...]:
        """The options that have a value, as a provenance lists them."""
        pairs = []
        for declared in declared_options(type(self)):
            value = getattr(self, declared.name)
            for each in value if isinstance(value, tuple) else () if value is None else (value,):
                pairs.append((declared.spelling, str(each).lower() if isinstance(each, bool) else str(each)))
        return tuple(pairs)


def share(name: str, value: object) -> float | None:
    """An option that is a share, such as 0.05 or "5%", or None."""
    found: float | None = Declared(name, Option("", share=True), float, (), False, True, None).convert(value)
    return found


def declared_options(options: type) -> tuple[Declared, ...]:
    return _declared_options(options)


@cache
def _declared_options(options: type) -> tuple[Declared, ...]:
    hints = typing.get_type_hints(options, include_extras=True)
    fields = dataclasses.fields(options) if dataclasses.is_dataclass(options) else ()
    return tuple(_declared(each.name, hints[each.name], each.default) for each in fields)


def _declared(name: str, hint: Any, default: Any) -> Declared:
    option = Option("")
    if typing.get_origin(hint) is Annotated:
        hint, option = typing.get_args(hint)
    optional = typing.get_origin(hint) in (typing.Union, UnionType)
    if optional:
        (hint,) = set(typing.get_args(hint)) - {NoneType}
    repeatable = typing.get_origin(hint) is tuple
    hint = typing.get_args(hint)[0] if repeatable else hint
    choices = typing.get_args(hint) if typing.get_origin(hint) is Literal else ()
    if not choices and hint not in (bool, int, float, str):
        raise TypeError(f"the option {name} cannot have the type {hint}")
    return Declared(name, option, str if choices else hint, choices, repeatable, optional, default)
