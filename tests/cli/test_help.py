"""`--help` lists every command whole, and its examples are commands that xrm accepts."""

import re
import shlex

import pytest
import typer

from xrm.cli import app_for
from xrm.cli.catalogue import EXAMPLES, TASKS


def parsed(words):
    """Parse a command line, without running the command."""
    command = typer.main.get_command(app_for(words))
    while hasattr(command, "commands"):
        name, *words = words
        command = command.commands[name]
    return command.make_context(name, words).params


def test_every_command_serves_one_task():
    listed = [name for names in TASKS.values() for name in names]
    assert sorted(listed) == sorted(typer.main.get_command(app_for([])).commands)


@pytest.mark.parametrize("command", ["", "mine", "mine apriori", "verify", "validate", "apply"])
def test_help_has_no_noise_and_cuts_nothing_off(command, cli):
    ran = cli(*command.split(), "--help")
    assert ran.status == 0
    assert not re.search(r"[{<]|[a-z]\.\.\.", ran.out)
    assert f"\n  {EXAMPLES[f'xrm {command}'.strip()][0]}\n" in ran.out


def test_only_a_switch_that_can_be_on_by_default_shows_its_twin(cli):
    shown = cli("mine", "apriori", "-h").out
    assert re.findall(r"--no-[\w-]+", shown) == ["--no-rules", "--no-header"]
    assert parsed(["mine", "apriori", "sales.csv", "--no-fold-case"])["fold_case"] is False


def test_every_example_parses():
    for name, examples in EXAMPLES.items():
        for example in examples:
            assert example.startswith(f"{name} ")
            if "--help" not in example:
                assert parsed(shlex.split(example)[1:])
