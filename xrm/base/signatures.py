"""Real keywords for a function that takes declared options.

    @takes(Criteria)
    def filter(source: object, /, **criteria: Unpack[FilterKeywords]) -> Document: ...

Type checkers and editors read the TypedDict, which is generated from the Options class. The decorator shows the same
keywords to `inspect.signature` and `help`, and refuses any other keyword.
"""

import functools
import inspect
import typing
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import ParamSpec, TypeVar

from xrm.base.options import Declared, Options, declared_options, refuse_unknown

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def takes(
    options: type[Options] = Options, *, and_others: bool = False
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Spell out a function's `**keywords` in its signature and its docstring.

    Args:
        options: The class that declares the keywords' defaults and help, if any class does.
        and_others: Whether a plugin may add keywords, in which case the function must check the names itself.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        declared = {each.name: each for each in declared_options(options)}
        signature = inspect.signature(function)
        *own, catch_all = signature.parameters.values()
        added = _keyword_parameters(catch_all, declared)
        known = {each.name for each in [*own, *added] if each.kind is not Parameter.POSITIONAL_ONLY} | set(declared)
        positional = {each.name for each in own} - known

        @functools.wraps(function)
        def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            misplaced = positional.intersection(keywords)
            if misplaced:
                raise TypeError(f"{function.__name__}() takes {min(misplaced)!r} by position, not as a keyword")
            if not and_others:
                refuse_unknown(keywords, known)
            return function(*arguments, **keywords)

        others = [Parameter(catch_all.name, Parameter.VAR_KEYWORD)] if and_others else []
        checked.__signature__ = signature.replace(parameters=[*own, *added, *others])  # type: ignore[attr-defined]
        described = [declared[each.name] for each in added if each.name in declared]
        checked.__doc__ = _with_help(inspect.getdoc(function) or "", described)
        return checked

    return decorate


def _keyword_parameters(catch_all: Parameter, declared: Mapping[str, Declared]) -> list[Parameter]:
    """Make a parameter for each key of the TypedDict in `**keywords: Unpack[...]`."""
    (typed_dict,) = typing.get_args(catch_all.annotation)
    parameters = []
    for name, annotation in typed_dict.__annotations__.items():
        # `...` stands for a keyword that may be left out, but has no declared default.
        default = declared[name].default if name in declared else ...
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation))
    return parameters


def _with_help(docstring: str, options: list[Declared]) -> str:
    """Add a line for each option to a docstring, between the arguments and the result."""
    if not options:
        return docstring
    section = "\n\nKeyword Args:" + "".join(f"\n    {each.name}: {each.option.help}" for each in options)
    before, heading, after = docstring.partition("\n\nReturns:")
    return before + section + heading + after
