"""How a message names an option or a job: with flags on the command line, and with keywords in Python.

The library never spells an option itself. A message gives the option's name to `option`, and the front end that is
running decides the spelling.
"""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeAlias

from xrm.base.messages import printable

Settings: TypeAlias = Mapping[str, object]
"""Values by option name, as Python's keywords take them. The value `...` stands for one that the user must supply."""


def flag_word(name: str) -> str:
    """Spell an option's name as a flag has it. A name such as `class_` ends in an underscore only for Python's sake."""
    return name.removesuffix("_").replace("_", "-")


class FrontEnd(Protocol):
    """One way to call xrm."""

    def spell_settings(self, settings: Settings) -> str: ...

    def spell_call(self, job: str, settings: Settings, paths: Sequence[str] = ()) -> str: ...


class Python:
    """Spells `min_count=2, header=False` and `xrm.convert(..., size=9)`."""

    def spell_settings(self, settings: Settings) -> str:
        return ", ".join(f"{name}={self._spell_value(value)}" for name, value in settings.items())

    def spell_call(self, job: str, settings: Settings, paths: Sequence[str] = ()) -> str:
        if paths:
            arguments = [*map(repr, paths), self.spell_settings(settings)]
            return f"xrm.{job}({', '.join(filter(None, arguments))})"
        return f"xrm.{job}(..., {self.spell_settings(settings)})" if settings else f"xrm.{job}"

    def _spell_value(self, value: object) -> str:
        if value is ...:
            return ""
        if isinstance(value, list | tuple):
            return repr(value[0]) if len(value) == 1 else repr(list(value))
        return repr(value)


class CommandLine:
    """Spells `--min-count 2 --no-header` and `xrm convert --size 9`."""

    def spell_settings(self, settings: Settings) -> str:
        return " ".join(self._spell_flag(name, value) for name, value in settings.items())

    def spell_call(self, job: str, settings: Settings, paths: Sequence[str] = ()) -> str:
        words = ["xrm", job, *(shlex.quote(printable(path)) for path in paths), self.spell_settings(settings)]
        return " ".join(words).rstrip()

    def _spell_flag(self, name: str, value: object) -> str:
        # `from` cannot be a keyword in Python, which calls the option `format`.
        word = "from" if name == "format" else flag_word(name)
        if isinstance(value, list | tuple):
            return " ".join(self._spell_flag(name, each) for each in value)
        if value is ... or value is True:
            return f"--{word}"
        if value is False:
            return f"--no-{word}"
        return f"--{word} {shlex.quote(printable(str(value)))}"


_PYTHON = Python()
_current: ContextVar[FrontEnd] = ContextVar("front_end", default=_PYTHON)


def current_front_end() -> FrontEnd:
    """Give the front end that is running, which is Python unless `speaking_as` chose another."""
    return _current.get()


@contextmanager
def speaking_as(front_end: FrontEnd) -> Iterator[None]:
    """Let this front end spell the messages that are made inside the block."""
    token = _current.set(front_end)
    try:
        yield
    finally:
        _current.reset(token)


def option(name: str, value: object = ...) -> str:
    """Spell one option for a message: `option("min_count", 2)` is `--min-count 2` or `min_count=2`."""
    return options({name: value})


def options(settings: Settings) -> str:
    """Spell several options, as the user would type them together."""
    return current_front_end().spell_settings(settings)


def call(job: str, /, *paths: str, **settings: object) -> str:
    """Spell a job for a message: `call("convert", size=...)` is `xrm convert --size` or `xrm.convert(..., size=)`."""
    return current_front_end().spell_call(job, settings, paths)
