"""What `--help` says of a command, as plain data and as text. The manual's reference is made from the same data.

Commands and parameters are typed as `Any`: their base classes are click's in an old typer, and private in a new typer.
"""

import inspect
from typing import Any, NamedTuple, get_args

from typer.core import TyperCommand, TyperGroup

from xrm.cli.catalogue import EXAMPLES, TASKS

ARGUMENTS = "Arguments"
OPTIONS = "Options"
READING_OPTIONS = "Options for reading the data"


class Entry(NamedTuple):
    """One line of a help page: a command, an argument or an option, with its meaning."""

    term: str
    meaning: str


class Help(NamedTuple):
    """All that the help says of one command, whatever the terminal's width and the release of typer."""

    usage: str
    """What follows the command's name."""
    paragraphs: list[str]
    examples: tuple[str, ...]
    sections: dict[str, list[Entry]]


def help_of(command: Any, name: str) -> Help:
    """Describe a command or a group of commands, whose whole name is like "xrm mine apriori"."""
    sections = _command_sections(command) | _parameter_sections(command)
    return Help(" ".join(_usage_words(command)), _paragraphs(command), EXAMPLES.get(name, ()), sections)


class HelpfulCommand(TyperCommand):
    """A command whose help is laid out by xrm."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return _usage_words(self)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_help(self, ctx.command_path, formatter)


class HelpfulGroup(TyperGroup):
    """A group whose help lists the commands by task, each with its whole summary."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return _usage_words(self)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_help(self, ctx.command_path, formatter)


def _write_help(command: Any, name: str, formatter: Any) -> None:
    page = help_of(command, name)
    formatter.write_usage(name, page.usage)
    for paragraph in page.paragraphs:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(paragraph)
    if page.examples:
        with formatter.section("Examples" if len(page.examples) > 1 else "Example"):
            for example in page.examples:
                formatter.write(f"  {example}\n")  # never wrapped, so that the line can be copied
    is_group = isinstance(command, TyperGroup)
    shared_width = max(map(len, command.commands), default=0) if is_group else 0
    for heading, entries in page.sections.items():
        with formatter.section(heading):
            formatter.write_dl([(entry.term.ljust(shared_width), entry.meaning) for entry in entries])


def _paragraphs(command: Any) -> list[str]:
    paragraphs = inspect.cleandoc(command.help or "").split("\n\n")
    return [" ".join(paragraph.split()) for paragraph in paragraphs if paragraph.strip()]


def _usage_words(command: Any) -> list[str]:
    if isinstance(command, TyperGroup):
        return [command.subcommand_metavar]
    arguments = [parameter for parameter in command.params if _is_argument(parameter)]
    names = [argument.metavar if argument.required else f"[{argument.metavar}]" for argument in arguments]
    return [*names, "[OPTIONS]"] if len(command.params) > len(arguments) else names


def _command_sections(command: Any) -> dict[str, list[Entry]]:
    """List a group's commands under their tasks. The commands that serve no listed task are the miners."""
    if not isinstance(command, TyperGroup):
        return {}
    summaries = {name: " ".join(_paragraphs(member)[:1]) for name, member in command.commands.items()}
    if "mine" not in summaries:
        return {"Miners": [Entry(name, summary) for name, summary in summaries.items()]} if summaries else {}
    return {task: [Entry(name, summaries[name]) for name in names] for task, names in TASKS.items()}


def _parameter_sections(command: Any) -> dict[str, list[Entry]]:
    sections: dict[str, list[Entry]] = {ARGUMENTS: [], OPTIONS: []}
    for parameter in command.params:
        if _is_argument(parameter):
            sections[ARGUMENTS].append(Entry(parameter.metavar, _argument_help(command, parameter.name)))
        else:
            heading = parameter.rich_help_panel or OPTIONS
            sections.setdefault(heading, []).append(Entry(_spelling(parameter), _meaning(parameter)))
    if READING_OPTIONS in sections:
        sections[READING_OPTIONS] = sections.pop(READING_OPTIONS)  # the longest section comes last
    return {heading: entries for heading, entries in sections.items() if entries}


def _argument_help(command: Any, name: str) -> str:
    """Take an argument's help from its declaration, since an old typer loses that help under a new click."""
    _, declaration = get_args(inspect.signature(command.callback).parameters[name].annotation)
    return str(declaration.help)


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _spelling(option: Any) -> str:
    """Spell an option. A switch shows its --no- twin only if it states a default, since otherwise the switch is off."""
    flags = ", ".join(sorted(option.opts, key=len))
    if option.metavar:
        return f"{flags} {option.metavar}"
    if isinstance(option.show_default, str):
        return " / ".join([flags, *option.secondary_opts])
    return flags


def _meaning(option: Any) -> str:
    if option.required:
        return f"{option.help}  [required]"
    if isinstance(option.show_default, str):
        return f"{option.help}  [default: {option.show_default}]"
    if option.metavar and option.default is not None:
        return f"{option.help}  [default: {option.default}]"
    return str(option.help)
