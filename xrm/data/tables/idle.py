"""Options that could have no effect on the data at hand. Such an option is refused, and never passed over."""

from collections.abc import Mapping

from xrm.base.front_end import option
from xrm.data.tables.delimited import DelimitedSheet
from xrm.data.tables.opening import Opened
from xrm.data.tables.options import FileOptions
from xrm.errors import InputError


class IdleOption(InputError):
    """The option `name` does not apply to this data."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message, name)
        self.name = name

    def __str__(self) -> str:
        return str(self.args[0])


def idle_file_options(opened: Opened, options: FileOptions) -> dict[str, str]:
    """Give each option that the data's container has no use for, with the reason."""
    has_lines = opened.kind in ("text", "workbook")
    is_binary = opened.content is None or opened.kind == "workbook" or opened.content.startswith(b"PAR1")
    idle = {}
    if options.separator is not None and opened.kind != "text":
        idle["separator"] = "this is not delimited text"
    if options.encoding is not None and is_binary:
        idle["encoding"] = "this is not a text file"
    if options.sheet is not None and opened.kind != "workbook":
        idle["sheet"] = "this is not a workbook"
    if options.skip_rows and not has_lines:
        idle["skip_rows"] = "this is neither delimited text nor a workbook"
    has_names = opened.kind != "lists" and not isinstance(opened.sheet, DelimitedSheet)
    if not has_lines and options.header not in (None, has_names):
        idle["header"] = "the columns have names of their own" if has_names else "these baskets have no columns"
    return idle


def refuse_idle(data_name: str, options: object, idle: Mapping[str, str]) -> None:
    """Raise IdleOption if any option is idle. `idle` gives the reason for each, and `options` the values."""
    if idle:
        name = next(iter(idle))
        raise IdleOption(f"{data_name}: {option(name, getattr(options, name))} does not apply: {idle[name]}", name)
