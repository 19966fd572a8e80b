"""`xrm mine`: a subcommand for each installed plugin, with flags from its options."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from xrm.cli.documents import File
from xrm.cli.flags import check_output, given, with_flags
from xrm.cli.terminal import say
from xrm.errors import PluginError
from xrm.files import open_output
from xrm.wording import printable

if TYPE_CHECKING:
    from xrm.model.document import Document

Output = Annotated[
    str | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="The document to write; - for standard output.", show_default=False
    ),
]


def add_miners(group: typer.Typer, wanted: str) -> None:
    """Only the miner that is asked for is loaded, so a broken plugin does not stop the others."""
    from xrm.mining import plugins

    is_listing = not wanted or wanted.startswith("-")
    for entry in plugins.installed().values() if is_listing else [plugins.find(wanted)]:
        try:
            miner = plugins.load(entry)
            group.command(entry.name, help=miner.__doc__)(with_flags(_command(entry.name), miner))
        except PluginError as error:
            if not is_listing:
                raise
            say(str(error))


def _command(name: str) -> Callable[..., None]:
    def mine(
        data: Annotated[str, typer.Argument(metavar="DATA", help="The data to mine; - for standard input.")],
        output: Output = None,
        **options: Any,
    ) -> None:
        from xrm.mining import gate

        check_output(output, data)
        deliver(gate.mine(name, data, **given(options)), output)

    return mine


def deliver(document: "Document", output: str | None) -> None:
    from xrm.cli.display import contents, summary

    if output is None:
        print(summary(document))
        say("Add -o FILE to keep the result.")
    else:
        document.write(output)
        (say if output == "-" else print)(f"{contents(document)}, written to {printable(output)}")


def apply_command(*, with_options: bool) -> Callable[..., None]:
    """Its flags are those of every installed miner's applier, so plugins are loaded only if it is the one to run."""

    def apply(
        file: File,
        data: Annotated[str, typer.Argument(metavar="DATA", help="New data, of the kind that was mined.")],
        output: Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="Write CSV here.")] = None,
        **options: Any,
    ) -> None:
        """Put a mined document to work on new data, such as to locate windowed rules."""
        from xrm.cli.display import aligned, as_csv
        from xrm.mining import applying

        check_output(output, file, data)
        frame = applying.apply(file, data, **given(options))
        if output is None:
            print("\n".join(aligned(frame.get_columns())))
        else:
            with open_output(output) as target:
                target.write(as_csv(frame))

    appliers: list[type] = []
    if with_options:
        from xrm.mining import plugins

        for entry in plugins.installed().values():
            with suppress(PluginError):  # reported if the document turns out to be that plugin's
                appliers += filter(None, [plugins.load(entry).applier])
    return with_flags(apply, *appliers)
