"""What a format is, and how one is found."""

from collections.abc import Callable, Iterable
from typing import IO, TYPE_CHECKING, Annotated, ClassVar, Literal

from xrm.base.files import StrPath, open_output
from xrm.base.messages import quoted, suggestion
from xrm.base.options import Option, OptionalShare, Options, Texts, default
from xrm.base.registry import Registry
from xrm.errors import InputError, PluginError

if TYPE_CHECKING:
    from xrm.formats.common.inputs import Input
    from xrm.formats.common.listing import Listing
    from xrm.model.document import Document

GROUP = "xrm.formats"

COLUMN_OPTIONS = (
    "antecedent",
    "consequent",
    "rule",
    "items",
    "support",
    "confidence",
    "lift",
    "count",
    "antecedent_support",
)
TABLE_OPTIONS = (*COLUMN_OPTIONS, "percent", "split", "separator")
PROFILER_OPTIONS = ("table", "header", "error", "error_measure", "missing")
LAYOUT_OPTIONS = (*TABLE_OPTIONS, *PROFILER_OPTIONS, "line", "names", "max_gap", "window")
"""The options that only some formats take. Each format lists its own."""


class ResultOptions(Options):
    """What a file of results may leave unsaid."""

    size: Annotated[int | None, Option("How many individuals, such as baskets, were counted.", least=1)] = None
    precision: Annotated[int | None, Option("The decimals that the source's ratios were rounded to.", least=0)] = None
    encoding: Annotated[str | None, Option("The source's text encoding, if it is not UTF-8.")] = None
    sheet: Annotated[str | None, Option("The sheet of a workbook.")] = None
    figures: Annotated[
        str | None,
        Option("Borgelt's -v format, such as '(%a/%b, %C)'; pyfim's report; or AMIE's column titles."),
    ] = None
    arff: Annotated[
        str | None, Option("For Weka's output: the ARFF file, to tell names from values.", placeholder="FILE")
    ] = None
    names: Annotated[
        str | None,
        Option("For SPMF's or Borgelt's output: the data that was mined, to tell where names end.", placeholder="FILE"),
    ] = None
    antecedent: Annotated[
        Texts, Option("The column of antecedents, by name or number; or each item's column.", placeholder="COLUMN")
    ] = default(())
    consequent: Annotated[Texts, Option("The column of consequents; or each item's column.", placeholder="COLUMN")] = (
        default(())
    )
    rule: Annotated[str | None, Option("The column of whole rules, each with an arrow.", placeholder="COLUMN")] = None
    items: Annotated[Texts, Option("The column of itemsets; or each item's column.", placeholder="COLUMN")] = default(
        ()
    )
    support: Annotated[
        str | None, Option("The column of supports, as fractions or percentages.", placeholder="COLUMN")
    ] = None
    confidence: Annotated[str | None, Option("The column of confidences.", placeholder="COLUMN")] = None
    lift: Annotated[str | None, Option("The column of lifts.", placeholder="COLUMN")] = None
    count: Annotated[str | None, Option("The column of supports as numbers of baskets.", placeholder="COLUMN")] = None
    antecedent_support: Annotated[
        str | None, Option("The column of the antecedents' own supports.", placeholder="COLUMN")
    ] = None
    line: Annotated[
        Texts, Option("A line's template: '{antecedent} -> {consequent} {} {confidence}'.", placeholder="TEMPLATE")
    ] = default(())
    percent: Annotated[
        tuple[Literal["support", "confidence", "lift", "antecedent_support"], ...],
        Option("A figure that is a percentage. The figures that are not named are then fractions."),
    ] = ()
    split: Annotated[str | None, Option("What separates the items of a set, if not a comma; or 'space'.")] = None
    separator: Annotated[str | None, Option("What separates cells: one character, or 'tab' or 'space'.")] = None
    max_gap: Annotated[
        float | None, Option("For sequential patterns: the most time from step to step that was allowed.", least=0)
    ] = None
    window: Annotated[float | None, Option("For SPMF's episodes: the window they were mined with.", least=0)] = None
    table: Annotated[
        Texts, Option("For Desbordante's or Metanome's results: a table that was profiled.", placeholder="FILE")
    ] = default(())
    header: Annotated[
        bool | None, Option("Whether the first row of a profiled table names the columns.", has_opposite=True)
    ] = None
    error: Annotated[OptionalShare, Option("The error that the profiler allowed.", share=True)] = default(None)
    error_measure: Annotated[
        Literal["g1", "g3"] | None, Option("The measure of an FD's or a key's error; g1 by default.")
    ] = None
    missing: Annotated[
        Literal["equal", "distinct", "skipped"] | None, Option("How the profiler took missing values.")
    ] = None

    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """The columns that the user chose, by their role."""
        chosen = {role: getattr(self, role) for role in COLUMN_OPTIONS}
        return {role: names if isinstance(names, tuple) else (names,) for role, names in chosen.items() if names}


class Format:
    """A plugin that reads or writes results. An entry point in `xrm.formats` names the plugin."""

    endings: ClassVar[tuple[str, ...]] = ()
    """An output with one of these gets this format."""
    options: ClassVar[tuple[str, ...]] = ()
    """Which of the options for columns and lines the reader takes. The other such options are refused."""
    is_general: ClassVar[bool] = False
    """Whether the format gives way to any other format that recognises a source."""
    writes_folder: ClassVar[bool] = False
    """Whether the output is a folder, which `save` looks after."""

    def has_marked(self, source: "Input") -> bool:
        """Tell whether the source has a mark that this format's writer leaves. No other format is then asked."""
        return False

    def recognises(self, source: "Input") -> bool:
        """Whether `source.head` can be in no other format."""
        return False

    def read(self, source: "Input") -> "Document | Iterable[Listing]":
        """A document, or a listing for each referential. Raise `source.error` for a line that cannot be read."""
        raise NotImplementedError

    def write(self, document: "Document", file: IO[bytes]) -> None:
        """Raise InputError rather than change a rule's meaning."""
        raise NotImplementedError

    def save(self, document: "Document", path: StrPath) -> None:
        """Replace the file with what `write` gives. A format whose files hold other things too adds to the file."""
        with open_output(path) as file:
            self.write(document, file)


def _instance_of(format_class: Callable[[], object]) -> Format:
    format = format_class()
    if not isinstance(format, Format):
        raise TypeError(f"{type(format).__name__} is not a subclass of xrm.Format")
    return format


_FORMATS = Registry(GROUP, "format", _instance_of)


def able_to(job: str) -> dict[str, Format]:
    """Give the formats that can `read`, or that can `write`.

    Another package's broken plugin is reported only when that format is asked for. A broken format of xrm's own is
    reported at once, since its files would otherwise be taken for another format's.
    """
    able = {}
    for name, entry in _FORMATS.installed().items():
        try:
            format = _FORMATS.load(entry)
        except PluginError:
            if entry.module.startswith("xrm."):
                raise
            continue
        if _can(format, job):
            able[name] = format
    return able


def find(name: str, job: str) -> Format:
    """Load the format with this name, or raise an InputError that lists the formats that can do the job."""
    entry = _FORMATS.installed().get(name)
    format = None if entry is None else _FORMATS.load(entry)
    if format is not None and _can(format, job):
        return format
    able = able_to(job)
    hint = suggestion(name, able) if format is None else ""
    raise InputError(f"xrm cannot {job} {quoted(name)}, only xrm, {', '.join(able)}{hint}")


def _can(format: Format, job: str) -> bool:
    return getattr(type(format), job) is not getattr(Format, job)
