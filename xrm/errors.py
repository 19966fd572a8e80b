"""What can go wrong: problems in a document, and the errors that xrm raises."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xrm.base.front_end import Settings, option, options
from xrm.base.messages import counted, quoted

_ITEMS_SHOWN = 4  # enough to recognise a basket by, and few enough for one line
_PROBLEMS_SHOWN = 10  # a traceback stays on one screen; `problems` has the rest


@dataclass(frozen=True)
class Problem:
    """One fault of a document.

    Attributes:
        file: The file's name.
        line: The line of the fault, or None where the document is not in a file.
        xpath: The element or the attribute at fault.
        code: The kind of fault, which programs can rely on.
        message: The cause, in words.

    Example:
        >>> problem = xrm.verify("examples/baskets.xrm", [["bread", "butter", "milk"]])[0]
        >>> problem.file
        'examples/baskets.xrm'
    """

    file: str
    line: int | None
    xpath: str
    code: str
    message: str
    excerpt: str = field(default="", compare=False, repr=False)

    def __str__(self) -> str:
        place = f"{self.file}: {self.xpath}" if self.line is None else f"{self.file}:{self.line}"
        return f"{place}: {self.code}: {self.message}"


class XrmError(Exception):
    """The base of every error that xrm raises on purpose."""


class InputError(XrmError, ValueError):
    """An option or a file cannot be used as given."""


@dataclass(frozen=True)
class Preview:
    """What reading the data with an offer's options gave."""

    baskets: int
    items: int
    first_basket: tuple[str, ...]
    rows: int | None = None
    """How many of the first rows were read, or None if all the data was."""

    def __str__(self) -> str:
        names = [quoted(item) for item in self.first_basket[:_ITEMS_SHOWN]]
        if len(self.first_basket) > _ITEMS_SHOWN:
            names.append(f"and {len(self.first_basket) - _ITEMS_SHOWN:,} more")
        figures = f"{counted(self.baskets, 'basket')}, {counted(self.items, 'item')}"
        if self.rows is not None:
            figures += f" in the first {self.rows:,} rows"
        return f"{figures}; first basket: {', '.join(names) or 'empty'}"


@dataclass(frozen=True)
class Offer:
    """One way to settle a doubt: the options to add, and the case in which those options are right."""

    options: Settings
    meaning: str
    preview: Preview | None = None


class Ambiguous(InputError):
    """A file can be read in more than one way. Each of the `offers` names the options that choose one way.

    The likeliest offer comes first. To take an offer, repeat the call with `**offer.options` added.
    """

    def __init__(self, doubt: str, offers: Sequence[Offer]) -> None:
        super().__init__(doubt, offers)
        self.doubt = doubt
        self.offers = list(offers)

    def __str__(self) -> str:
        lines = [f"{self.doubt}. Add one of:"]
        for offer in self.offers:
            lines.append(f"  {options(offer.options)}   if {offer.meaning}")
            if offer.preview is not None:
                lines.append(f"      {offer.preview}")
        return "\n".join(lines)


class OptionNeeded(InputError):
    """A file can be read only with an option, whose value the user must supply. `wanted` describes the value."""

    def __init__(self, cause: str, name: str, wanted: str) -> None:
        super().__init__(cause, name, wanted)
        self.cause = cause
        self.name = name
        self.wanted = wanted

    def __str__(self) -> str:
        return f"{self.cause}. Add {option(self.name)} with {self.wanted}"


class Unrecognised(InputError):
    """The user has to say what format a file is in."""


class InvalidDocument(XrmError, ValueError):
    """A document failed validation; `problems` says where and why."""

    def __init__(self, problems: Sequence[Problem], headline: str = "") -> None:
        super().__init__(problems, headline)
        self.problems = list(problems)
        self.headline = headline or f"{problems[0].file} is not valid XRM"

    def __str__(self) -> str:
        lines = [f"{self.headline}:", *map(str, self.problems[:_PROBLEMS_SHOWN])]
        if len(self.problems) > _PROBLEMS_SHOWN:
            lines.append(f"and {len(self.problems) - _PROBLEMS_SHOWN:,} more")
        return "\n  ".join(lines)


class PluginError(XrmError):
    """A miner could not be loaded, failed, or returned something that is not a valid document."""
