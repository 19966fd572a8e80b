"""`xrm mine`: a subcommand for each installed plugin, with flags from its options."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from xrm.cli.command import GuardedCommand
from xrm.cli.flags import Output, Scheduler, given, with_flags
from xrm.cli.outputs import deliver, document_format
from xrm.cli.printing import say
from xrm.errors import PluginError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


def add_miners(group: typer.Typer, wanted: str) -> None:
    """Add the miner that is asked for, or all miners for a listing. A broken plugin does not stop the others."""
    from xrm.mining import plugins

    is_listing = not wanted or wanted.startswith("-")
    if not is_listing:
        _add_miner(group, plugins.find(wanted))
        return
    for entry in plugins.installed().values():
        try:
            _add_miner(group, entry)
        except PluginError as error:
            say(str(error))


def _add_miner(group: typer.Typer, entry: "EntryPoint") -> None:
    from xrm.mining import plugins

    miner = plugins.load(entry)
    left_out = () if miner.can_spread else ("scheduler",)
    command = with_flags(_command(entry.name), miner, without=left_out)
    # A docstring's example is in Python, and so is no help on the command line.
    help, _, _ = (miner.__doc__ or "").partition("Example:")
    group.command(entry.name, help=help, cls=GuardedCommand)(command)


def _command(name: str) -> Callable[..., None]:
    def mine(
        data: Annotated[str, typer.Argument(metavar="DATA", help="The data to mine; - for standard input.")],
        output: Output = None,
        scheduler: Scheduler = None,
        **options: Any,
    ) -> None:
        from xrm.mining import gate

        document_format(output)  # refuses a name such as rules.xlsx before the search
        document = gate.mine(name, data, scheduler=scheduler, **given(options))
        deliver(document, output)

    return mine
