"""What a format is, and how one is found."""

from collections.abc import Iterable
from functools import cache
from typing import IO, TYPE_CHECKING, Annotated, ClassVar

from xrm.base.messages import quoted, suggestion
from xrm.base.options import Option, Options
from xrm.errors import InputError, PluginError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from xrm.formats.common.inputs import Input
    from xrm.formats.common.listing import Listing
    from xrm.model.document import Document

GROUP = "xrm.formats"


class ResultOptions(Options):
    """What a file of results may leave unsaid."""

    size: Annotated[int | None, Option("How many individuals, such as baskets, were counted.", least=1)] = None
    precision: Annotated[int | None, Option("The decimals that the source's ratios were rounded to.", least=0)] = None
    encoding: Annotated[str | None, Option("The source's text encoding, if it is not UTF-8.")] = None
    sheet: Annotated[str | None, Option("The sheet of a workbook.")] = None
    figures: Annotated[str | None, Option("For Borgelt's output: its -v format, such as '(%a/%b, %C)'.")] = None
    arff: Annotated[str | None, Option("For Weka's output: the ARFF file, to tell names from values.")] = None


class Format:
    """A plugin that reads or writes results. An entry point in `xrm.formats` names it."""

    endings: ClassVar[tuple[str, ...]] = ()
    """An output with one of these gets this format."""

    def recognises(self, source: "Input") -> bool:
        """Whether `source.head` can be in no other format."""
        return False

    def read(self, source: "Input") -> "Document | Iterable[Listing]":
        """A document, or a listing for each referential. Raise `source.error` for a line that cannot be read."""
        raise NotImplementedError

    def write(self, document: "Document", file: IO[bytes]) -> None:
        """Raise InputError rather than change a rule's meaning."""
        raise NotImplementedError


@cache
def installed() -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name)}


def load(name: str) -> Format:
    try:
        found = installed()[name].load()()
        if not isinstance(found, Format):
            raise TypeError("it is not a subclass of xrm.Format")
    except Exception as error:
        raise PluginError(f"the format {quoted(name)} cannot be loaded: {error}") from error
    return found


def able_to(job: str) -> dict[str, Format]:
    """The formats that can `read`, or that can `write`. A broken plugin is reported only when it is asked for."""
    found = {}
    for name in installed():
        try:
            format = load(name)
        except PluginError:
            continue
        if getattr(type(format), job) is not getattr(Format, job):
            found[name] = format
    return found


def find(name: str, job: str) -> Format:
    if name in installed():
        load(name)
    if name not in (able := able_to(job)):
        hint = "" if name in installed() else suggestion(name, able)
        raise InputError(f"xrm cannot {job} {quoted(name)}, only xrm, {', '.join(able)}{hint}")
    return able[name]
