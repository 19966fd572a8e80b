"""The command line: argument parsing and display only. Heavy libraries are imported by the command that needs them."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, NoReturn

import typer

from xrm.analysis.criteria import Criteria
from xrm.base.front_end import CommandLine, speaking_as
from xrm.cli import analysis, comparing, conformance, documents, evaluation, mining, querying, statuses, validation
from xrm.cli.command import GuardedCommand
from xrm.cli.flags import with_flags
from xrm.cli.help import HelpfulGroup
from xrm.cli.printing import guarded_streams
from xrm.cli.terminal import attached
from xrm.data.sequences.options import DataOptions
from xrm.evaluation.comparison.options import Comparing
from xrm.evaluation.completeness.options import StatedBounds
from xrm.formats.common.plugins import ResultOptions
from xrm.mining.options import InductionOptions

# At Python's default of 700, searching the libraries for garbage took a quarter of a small job's time.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000

# numpy starts a thread for each core, and by default each thread spins for 50 ms before it sleeps.
_BLAS_SPIN_CYCLES_LOG2 = "20"

# polars' allocator gives freed memory back after half a second. By default the memory then counts as the process's for
# a second more, and comes on top of what numpy needs next.
_POLARS_ALLOCATOR_SETTINGS = "muzzy_decay_ms:0"

_ABOUT_MINING = """Find rules in baskets, tables, sequences or a knowledge graph.

Choose the miner that suits your data. For a shop's baskets, or for any one table, start with apriori.
"""


def run() -> NoReturn:
    """Run `main` in a process of its own, which can afford to collect garbage seldom."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", _BLAS_SPIN_CYCLES_LOG2)
    os.environ.setdefault("_RJEM_MALLOC_CONF", _POLARS_ALLOCATOR_SETTINGS)
    try:
        main()
    finally:
        gc.freeze()  # spares the last collection, at exit


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run one command, and exit with its status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    with speaking_as(CommandLine()):
        try:
            with guarded_streams(), attached():
                status = _status_of(words)
        except SystemExit:  # a signal, just before or after the command
            raise
        except BaseException as error:  # a panic in polars is no Exception
            status = statuses.report_failure(error)
    sys.exit(status)


def _status_of(arguments: list[str]) -> int | str | None:
    """Run the command, which typer always ends by raising SystemExit."""
    try:
        app_for(arguments)(arguments, prog_name="xrm")
    except SystemExit as leaving:
        if isinstance(leaving.__context__, BrokenPipeError):
            return statuses.CLOSED_PIPE
        return leaving.code
    return statuses.FINE


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """Put the commands together. Plugins are slow to load, so only a command that needs their flags gets them."""
    command_name = arguments[0] if arguments else ""
    miner_name = arguments[1] if len(arguments) > 1 else ""
    app = _group("COMMAND ...")
    app.callback()(_root)
    miners = _group("MINER DATA [OPTIONS]")
    app.add_typer(miners, name="mine", help=_ABOUT_MINING)
    if command_name == "mine":
        mining.add_miners(miners, miner_name)
        return app

    commands = _commands_and_their_options(command_name)
    # Preparing every command takes as long as validating a small file.
    named = [command for command in commands if command.__name__ == command_name]
    only_lists_commands = list(arguments) in (["--help"], ["-h"], ["--version"])
    for command in named or commands:
        options = () if only_lists_commands else commands[command]
        app.command(cls=GuardedCommand)(with_flags(command, *options) if options else command)
    return app


def _commands_and_their_options(command_name: str) -> dict[Callable[..., None], tuple[type, ...]]:
    """List each command but `mine`, with the classes whose options are still to become flags of the command."""
    return {
        documents.show: (),
        validation.validate: (),
        evaluation.verify: (StatedBounds, DataOptions),
        evaluation.drift: (DataOptions,),
        evaluation.count: (DataOptions,),
        evaluation.explain: (DataOptions,),
        documents.convert: (ResultOptions,),
        analysis.diff: (),
        comparing.compare: (Comparing,),
        analysis.merge: (),
        analysis.filter: (Criteria,),
        analysis.rules: (InductionOptions,),
        analysis.measures: (),
        analysis.apply_command(with_options=command_name == "apply"): (),
        analysis.evaluate_command(with_options=command_name == "evaluate"): (),
        analysis.report: (),
        querying.query: (),
        querying.transform: (),
        querying.recipes: (),
        documents.notation: (),
        documents.schema: (),
        conformance.conformance: (),
    }


def _group(usage: str) -> typer.Typer:
    return typer.Typer(
        cls=HelpfulGroup,
        subcommand_metavar=usage,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"xrm {version('xrm')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find rules in data, and check the rules that any tool has found.

    `xrm COMMAND --help` describes a command. The exit status is 0 if all is well, 1 if a check fails, 2 for wrong usage
    or unreadable input, and 3 for a fault in xrm or a plugin.
    """
