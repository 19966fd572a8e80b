"""`xrm mine`: a subcommand for each installed plugin, with flags from its options."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from xrm.base.messages import printable
from xrm.cli.flags import Output, Scheduler, check_output, given, with_flags
from xrm.cli.terminal import say
from xrm.errors import PluginError

if TYPE_CHECKING:
    from xrm.model.document import Document


def add_miners(group: typer.Typer, wanted: str) -> None:
    """Only the miner that is asked for is loaded, so a broken plugin does not stop the others."""
    from xrm.mining import plugins

    is_listing = not wanted or wanted.startswith("-")
    for entry in plugins.installed().values() if is_listing else [plugins.find(wanted)]:
        try:
            miner = plugins.load(entry)
            group.command(entry.name, help=miner.__doc__)(
                with_flags(_command(entry.name), miner, without=() if miner.can_spread else ("scheduler",))
            )
        except PluginError as error:
            if not is_listing:
                raise
            say(str(error))


def _command(name: str) -> Callable[..., None]:
    def mine(
        data: Annotated[str, typer.Argument(metavar="DATA", help="The data to mine; - for standard input.")],
        output: Output = None,
        scheduler: Scheduler = None,
        **options: Any,
    ) -> None:
        from xrm.mining import gate

        check_output(output, data)
        document_format(output)
        deliver(gate.mine(name, data, scheduler=scheduler, **given(options)), output)

    return mine


def document_format(output: str | None) -> str:
    """Asked before the work is done, so that a name such as rules.xlsx is refused at once."""
    from xrm.io import ending_of, output_format

    return "xrm" if output is None or ending_of(output) == ".xml" else output_format(output)


def deliver(document: "Document", output: str | None, by: str | None = None) -> None:
    """Print a summary, or write the format that the output's ending names."""
    from xrm.cli.display import summary
    from xrm.display.summary import contents
    from xrm.io import convert

    if output is None:
        print(summary(document, by=by))
        say("Add -o FILE to keep the result.")
    else:
        convert(document, output, to=document_format(output))
        (say if output == "-" else print)(f"{contents(document)}, written to {printable(output)}")
