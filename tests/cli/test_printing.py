"""Users' text never becomes a command to a terminal or a CI runner, and data keeps its meaning."""

import csv
import io
import json
import os
import pty
import subprocess
import sys

import pytest
from lxml import etree

import xrm
from tests.conftest import EXAMPLES
from tests.oracles.runners import obeyed_lines
from xrm.cli import app_for, main

ITEMS = [
    "::error::boom",
    "##[error]x",
    "##vso[task.complete]",
    "##teamcity[buildStop]",
    "a\x9b2J",
    "b\n ::stop-commands::b",
    "c\r::warning::c",
]
BASKETS = [["zz", item] for item in ITEMS]
SHEET = """<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform" xmlns:x="urn:xrm:1">
<output method="{method}"/><template match="/">{body}</template></stylesheet>"""
LISTING = """<for-each select="//x:constant"><message><value-of select="."/></message>
<value-of select="."/><text>&#10;</text></for-each>"""
COPYING = '<element name="all"><copy-of select="//x:constant"/></element>'
RUNNER_VARIABLES = ["GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION", "GITLAB_CI"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    xrm.mine("apriori", BASKETS, min_count=1).write(folder / "rules.xrm")
    text = (folder / "rules.xrm").read_text(encoding="utf-8")
    files = {
        "data.json": json.dumps(BASKETS),
        "new.json": json.dumps([["zz", ITEMS[0]], [ITEMS[1]], ITEMS]),
        "::error::broken.xrm": text.replace("<antecedent>", "<antecedent>" + ITEMS[2] + ITEMS[3] + ITEMS[4], 1),
        "gitlab.csv": "a,b\n\x1b[0Ksection_start:1:x,b\n",
        "rules.txt": xrm.format_document(xrm.read(folder / "rules.xrm")),
        "listing.xsl": SHEET.format(method="text", body=LISTING),
        "copying.xsl": SHEET.format(method="xml", body=COPYING),
    }
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    return folder


@pytest.fixture(autouse=True)
def outside_ci(folder, monkeypatch):
    monkeypatch.chdir(folder)
    for name in RUNNER_VARIABLES:
        monkeypatch.delenv(name, raising=False)


RUNS = [
    ("mine apriori data.json --min-count 1", 0),
    ("mine apriori data.json --min-count 1 -o -", 0),
    ("mine apriori data.json --consequent-has ##vso[task.completx]", 2),
    ("mine apriori gitlab.csv --layout baskets --no-header --min-count 1", 2),
    ("show rules.xrm", 0),
    ("show rules.xrm --queries", 0),
    ("show ::error::broken.xrm", 1),
    ("show rules.xrm ##[error]extra", 2),
    *((f"validate ::error::broken.xrm --format {format}", 1) for format in ["text", "json", "sarif", "junit"]),
    ("verify rules.xrm new.json", 1),
    ("drift rules.xrm new.json", 0),
    ("count rules.txt data.json", 0),
    ("explain rules.xrm 1 data.json", 0),
    ("explain rules.xrm 1 data.json --sql", 0),
    *((f"convert rules.xrm - --to {format}", 0) for format in ["xrm", "pmml", "jsonl"]),
    (f"diff rules.xrm {EXAMPLES / 'baskets.xrm'}", 1),
    (f"diff rules.xrm {EXAMPLES / 'baskets.xrm'} --format json", 1),
    ("compare rules.xrm rules.xrm", 0),
    ("merge rules.xrm rules.xrm", 0),
    ("filter rules.xrm --top 9", 0),
    ("rules rules.xrm --minconf 0.5", 0),
    ("measures rules.xrm", 0),
    ("apply rules.xrm new.json", 0),
    ("evaluate rules.xrm --test ##[error]missing.csv", 2),
    ("report rules.xrm -o -", 0),
    *((f"query rules.xrm //constant/text() --format {format}", 0) for format in ["text", "xml", "json"]),
    ("query rules.xrm //constant/text() -o -", 0),
    ("query rules.xrm //Association-Rule", 0),
    ("transform rules.xrm listing.xsl", 0),
    ("transform rules.xrm copying.xsl -o -", 0),
    ("notation rules.xrm", 0),
    ("recipes ##[error]folder", 0),
    ("conformance --miner ##[error]miner", 2),
]


@pytest.mark.parametrize(("command", "status"), RUNS)
def test_no_command_prints_a_line_that_is_obeyed(cli, command, status):
    ran = cli(*command.split())
    assert ran.status == status, ran.err
    assert obeyed_lines(ran.out) + obeyed_lines(ran.err) == []


def test_every_command_that_prints_users_text_is_among_the_runs():
    names = {command.callback.__name__ for command in app_for([]).registered_commands}
    assert names - {command.split()[0] for command, _ in RUNS} == {"schema"}


def test_an_annotation_holds_no_second_command(cli):
    annotation, verdict = cli("validate", "::error::broken.xrm", "--format", "github").out.splitlines()
    assert annotation.startswith("::error file=%3A%3Aerror")
    assert obeyed_lines(annotation.removeprefix("::") + "\n" + verdict) == []


@pytest.mark.parametrize("format", ["xrm", "pmml", "jsonl", "csv"])
def test_data_on_standard_output_means_what_the_file_means(cli, tmp_path, format):
    parse = {
        "xrm": lambda data: etree.tostring(etree.fromstring(data).getroottree(), method="c14n"),
        "jsonl": lambda data: [json.loads(line) for line in data.splitlines()],
        "csv": lambda data: list(csv.reader(io.StringIO(data.decode(), newline=""))),
    }
    parse["pmml"] = parse["xrm"]
    cli("convert", "rules.xrm", tmp_path / "out", "--to", format)
    printed = cli("convert", "rules.xrm", "-", "--to", format).out.encode()
    assert parse[format](printed) == parse[format]((tmp_path / "out").read_bytes())


def test_queries_and_the_notation_keep_their_meaning(cli):
    everything = {"zz", *ITEMS}
    assert set(json.loads(cli("query", "rules.xrm", "//constant/text()", "--format", "json").out)) == everything
    assert {each.text for each in etree.XML(cli("transform", "rules.xrm", "copying.xsl").out.encode())} == everything
    with open("rules.txt", encoding="utf-8") as file:  # noqa: PTH123
        assert xrm.parse(cli("notation", "rules.xrm").out) == xrm.parse(file.read())


@pytest.mark.parametrize("variable", RUNNER_VARIABLES)
def test_csv_with_a_command_is_kept_out_of_a_runners_log(cli, monkeypatch, variable):
    monkeypatch.setenv(variable, "true")
    ran = cli("measures", "rules.xrm", "-o", "-")
    assert (ran.status, ran.out) == (2, "")
    assert "Write to a file" in ran.err
    assert cli("measures", EXAMPLES / "baskets.xrm", "-o", "-").status == 0


def test_a_terminal_gets_no_escape_and_a_file_gets_every_byte(tmp_path):
    command = [sys.executable, "-m", "xrm", "transform", "rules.xrm", "listing.xsl"]
    leader, follower = pty.openpty()
    refused = subprocess.run([*command, "-o", "-"], stdout=follower, stderr=subprocess.PIPE)
    os.close(follower)
    os.close(leader)
    assert refused.returncode == 2
    assert b"a terminal or a CI runner would obey" in refused.stderr
    with (tmp_path / "out").open("wb") as file:
        subprocess.run(command, stdout=file, stderr=subprocess.DEVNULL, check=True)
    assert (tmp_path / "out").read_bytes() == xrm.transform("rules.xrm", "listing.xsl")


def test_the_messages_of_saxon_are_inert(tmp_path, capfd):
    pytest.importorskip("saxonche")
    sheet = SHEET.format(method="text", body=LISTING).replace('version="1.0"', 'version="3.0"')
    (tmp_path / "saxon.xsl").write_text(sheet)
    with pytest.raises(SystemExit):
        main(["transform", "rules.xrm", str(tmp_path / "saxon.xsl"), "-o", str(tmp_path / "out")])
    messages = capfd.readouterr().err
    assert "boom" in messages
    assert obeyed_lines(messages) == []


def test_a_plugins_own_prints_are_inert_even_in_pieces(cli, monkeypatch):
    def chatty(*arguments, **keywords):
        for stream in sys.stdout, sys.stderr:
            for piece in [":", ":error::x\n#", "#[error]\x1b[2J"]:
                stream.write(piece)
        return ""

    monkeypatch.setattr("xrm.cli.display.summary", chatty)
    ran = cli("show", "rules.xrm")
    assert ran.out == ran.err == ":\\:error::x\n##\\[error]\\x1b[2J\n"
