"""No option is ignored, or dropped when it is given twice."""

import shlex
import sqlite3
from contextlib import closing

import pytest
import typer.main

import xrm
from tests.conftest import EXAMPLES
from xrm.cli import app_for
from xrm_miners import Apriori

RELATIONAL = "mine relational shop --referential 'r(x) :- Cust(cid: x)'"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("options")
    for example in EXAMPLES.iterdir():
        (folder / example.name).symlink_to(example)
    (folder / "renamed.xml").symlink_to(EXAMPLES / "baskets.xrm")
    xrm.convert(EXAMPLES / "baskets.xrm", folder / "rules.csv")
    xrm.convert(EXAMPLES / "baskets.xrm", folder / "rules.pmml")
    xrm.mine("windowed", EXAMPLES / "jobs.csv", positive="failed", window=4, top_k=1).write(folder / "jobs.xrm")
    xrm.mine("episodes", EXAMPLES / "server.csv", forecast=True, level=1).write(folder / "server.xrm")
    (folder / "plain.xsl").write_text('<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform"/>')
    (folder / "untimed.csv").write_text("cpu\n1\n9\n1\n9\n")
    with closing(sqlite3.connect(folder / "shop.db")) as database:
        database.execute("CREATE TABLE Cust (cid)")
    return folder


def test_a_second_item_column_is_not_dropped(cli, file):
    data = file("bill,item,group\n1,quill,tool\n1,ink,fluid\n2,quill,tool\n2,wax,solid\n", "two-item-columns.csv")
    ran = cli("mine", "apriori", data, "--id", "bill", "--item", "item", "--item", "group")
    assert ran.status == 2
    assert "--item is given 2 times" in ran.err


def test_every_command_and_miner_refuses_an_option_that_is_given_twice(cli):
    commands = typer.main.get_command(app_for([])).commands
    del commands["mine"]
    mine = typer.main.get_command(app_for(["mine"])).commands["mine"]
    miners = {f"mine {name}": command for name, command in mine.commands.items()}
    assert len(miners) >= 5
    for name, command in (commands | miners).items():
        single = [each for each in command.params if each.opts[0].startswith("-") and not each.multiple]
        for parameter in single[-1:]:
            flag = parameter.opts[0]
            uses = [flag, *(parameter.secondary_opts or [flag])] if parameter.is_flag else [f"{flag}=1", flag, "2"]
            assert "is given 2 times" in cli(*name.split(), *uses).err, name


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        ("mine apriori baskets.csv --no-rules", "--minconf 0.5"),
        ("mine apriori baskets.csv --no-rules", "--minlift 2"),
        ("mine adaptive baskets.csv --no-rules", "--max-consequent 2"),
        ("mine adaptive baskets.csv --top-k 3", "--show-curve"),
        ("mine windowed jobs.csv --positive failed --by-row", "--frame frame"),
        ("mine episodes server.csv --discrete", "--states 3"),
        ("mine episodes server.csv --discrete", "--binning width"),
        ("mine episodes server.csv --no-timed", "--step 60"),
        ("mine episodes untimed.csv", "--step 60"),
        ("mine episodes untimed.csv --cuts cpu=5", "--states 3"),
        ("mine episodes server.csv --no-rules", "--max-rules 9"),
        (f"{RELATIONAL} --no-rules", "--minconf 0.9"),
        (f"{RELATIONAL} --consequent 'Sale(cid: x)'", "--max-rule-atoms 3"),
        (f"{RELATIONAL} --constant job", "--max-values 3"),
        (RELATIONAL.replace("shop", "shop.db"), "--encoding cp1252"),
        ("convert baskets.xrm -", "--encoding cp1252"),
        ("convert baskets.xrm -", "--precision 2"),
        ("convert baskets.xrm - --to pmml", "--form full"),
        ("convert rules.csv -", "--sheet one"),
        ("convert rules.csv -", "--figures %S"),
        ("convert rules.csv -", "--arff names.arff"),
        ("convert rules.pmml -", "--encoding cp1252"),
        ("show baskets.xrm", "--from weka"),
        ("show renamed.xml", "--from weka"),
        ("diff rules.csv baskets.xrm", "--from weka"),
        ("diff baskets.xrm baskets.xrm --format json", "--top 50"),
        ("filter baskets.xrm", "--correction holm"),
        ("filter baskets.xrm", "--tests 9"),
        ("filter baskets.xrm --significant 0.1 --correction none", "--tests 9"),
        ("explain professors.xrm R2 shop --sql", "--top 3"),
        ("verify professors.xrm", "--header"),
        ("verify professors.xrm shop", "--layout long"),
        ("verify professors.xrm shop.db", "--separator ,"),
        ("verify jobs.xrm jobs.csv", "--fold-case"),
        ("count professors.txt shop", "--item pid"),
        ("apply baskets.xrm baskets.csv", "--backtest"),
        ("apply jobs.xrm jobs.csv", "--top 1"),
        ("apply server.xrm server.csv", "--responses"),
        ("apply jobs.xrm jobs.csv", "--unlabelled skip"),
        ("apply jobs.xrm jobs.csv --by-row", "--frame frame"),
        ("apply server.xrm server.csv", "--holdout 0.1"),
        ("apply server.xrm server.csv --backtest", "--steps"),
        ("query baskets.xrm '//*[@count > $least]' --param least=1", "--param lest=1"),
        ("transform baskets.xrm plain.xsl", "--param top=1"),
    ],
)
def test_an_option_without_effect_is_refused(cli, folder, monkeypatch, command, unused):
    monkeypatch.chdir(folder)
    ran = cli(*shlex.split(command), *unused.split())
    assert ran.status == 2
    assert unused.split()[0] in ran.err
    assert "has no effect" in ran.err


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("convert baskets.xrm - --size 7", "contradicts --size 7"),
        ("query baskets.xrm $n --param n=1 --param n=2", "given twice"),
        ("verify - -", "only one of the files"),
        ("report baskets.xrm --data baskets.csv -o page.html", "windowed"),
        ("mine episodes server.csv --cuts cpu=10 --cuts cpu=50", "twice"),
    ],
)
def test_an_option_that_cannot_be_obeyed_is_refused(cli, folder, monkeypatch, command, said):
    monkeypatch.chdir(folder)
    ran = cli(*command.split())
    assert ran.status == 2
    assert said in ran.err


def test_python_names_the_keyword_of_a_miner_object():
    with pytest.raises(xrm.InputError, match="minconf= has no effect with rules=False"):
        xrm.mine(Apriori(rules=False, minconf=0.9), [["a"]])
    assert xrm.mine(Apriori(rules=False), [["a"]]).queries.height == 1
