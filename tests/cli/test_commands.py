import io
import os
import random
import resource
import signal
import subprocess
import sys
import time

import pytest

import xrm
from tests.conftest import EXAMPLES, XSD

XRM = [sys.executable, "-B", "-m", "xrm"]  # under a limit on file sizes, Python would leave bytecode cut short
BASKETS = (EXAMPLES / "baskets.xrm").read_text()


def test_validate_goes_on_past_broken_files(cli, file, tmp_path):
    file(BASKETS, "all/good.xrm"), file(BASKETS[:700], "all/deep/cut.xrm"), file("no", "all/notes.txt")
    status, out, _ = cli("validate", tmp_path / "all")
    assert (status, out.splitlines()[-1]) == (1, "1 problem in 1 of 2 files")
    status, out, err = cli("validate", tmp_path / "absent.xrm", tmp_path / "all")
    assert status == 2
    assert "absent.xrm: No such file" in err
    assert "cut.xrm:" in out
    assert cli("validate", tmp_path / "all" / "good.xrm").status == 0


def test_an_empty_folder_is_not_a_pass(cli, tmp_path):
    assert cli("validate", tmp_path).status == 2


def test_standard_streams(cli, monkeypatch):
    written = cli("mine", "apriori", EXAMPLES / "baskets.csv", "--minsup", "20%", "-o", "-").out
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(written.encode())))
    assert cli("validate", "-")[:2] == (0, "<stdin>: valid\n")


def test_show_keeps_items_inert(cli, tmp_path):
    xrm.mine("apriori", [["[red]a\x9b2J", "b\nc"]], min_count=1).write(tmp_path / "out.xrm")
    assert r"[red]a\x9b2J => b\nc" in cli("show", tmp_path / "out.xrm").out


def test_schema(cli):
    assert cli("schema").out == XSD.read_text()


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["--help"], "polars numpy lxml llvmlite"),
        (["validate", EXAMPLES / "baskets.xrm"], "llvmlite duckdb pandas lark"),
        (["mine", "apriori", "-h"], "llvmlite"),
    ],
)
def test_heavy_libraries_are_loaded_only_where_needed(arguments, absent):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "xrm", *arguments], capture_output=True, text=True, check=True
    )
    assert {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}.isdisjoint(absent.split())


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run([*XRM, "schema"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert run.returncode
    assert run.stderr == b""


def test_a_full_disk_loses_nothing(file):
    output = file("as it was")
    run = subprocess.run(
        [*XRM, "mine", "apriori", EXAMPLES / "bike-shop.csv", "--min-count", "2", "-o", output],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert run.returncode == 2
    assert run.stderr.splitlines()[-1].startswith(f"xrm: error: cannot write {output}")
    assert [path.read_text() for path in output.parent.iterdir()] == ["as it was"]


@pytest.mark.parametrize("kind", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_during_the_write_loses_nothing(kind, file):
    data, output = file(" ".join("abcdefghijklmnopq"), "in/data.txt"), file("as it was", "out/out.xrm")
    with subprocess.Popen(
        [*XRM, "mine", "apriori", data, "--min-count", "1", "-o", output], stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None and len(list(output.parent.iterdir())) < 2:
            time.sleep(0.01)
        process.send_signal(kind)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == (-kind if kind == signal.SIGKILL else 128 + kind)
    assert output.read_text() == "as it was"
    assert kind == signal.SIGKILL or list(output.parent.iterdir()) == [output]


WRITERS = [
    ["convert", "IN", "OUT", "--to", "pmml"],
    ["convert", "IN", "OUT", "--to", "parquet"],
    ["filter", "IN", "-o", "OUT"],
    ["merge", "IN", "IN", "-o", "OUT"],
    ["measures", "IN", "-o", "OUT"],
    ["report", "IN", "-o", "OUT"],
    ["apply", "IN", EXAMPLES / "baskets.csv", "-o", "OUT"],
]


@pytest.mark.parametrize("arguments", WRITERS, ids=lambda each: each[0])
def test_every_writer_keeps_its_input_and_survives_a_full_disk_and_a_closed_pipe(cli, file, arguments):
    source, output = file((EXAMPLES / "baskets.xrm").read_text(), "in/in"), file("as it was", "out/out")

    def with_output(path):
        return [{"IN": source, "OUT": path}.get(each, each) for each in arguments]

    assert "also an input" in cli(*with_output(source)).err
    assert cli(*with_output(source.with_name("other"))).status == 0
    run = subprocess.run(
        [*XRM, *with_output(output)],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)),
    )
    assert (run.returncode, run.stderr.splitlines()[-1].startswith(f"xrm: error: cannot write {output}")) == (2, True)
    assert [path.read_text() for path in output.parent.iterdir()] == ["as it was"]
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run([*XRM, *with_output("-")], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (run.returncode, b"Traceback" in run.stderr, b"error" in run.stderr) == (141, False, False)


def test_ctrl_c_stops_a_long_search(file):
    rng = random.Random(1)
    data = file("".join(" ".join(f"i{n}" for n in range(90) if rng.random() < 0.8) + "\n" for _ in range(3000)))
    xrm.mine("apriori", EXAMPLES / "baskets.csv", min_count=1)  # compiled, so that the signal meets the search
    command = [*XRM, "mine", "apriori", data, "--min-count", "100", "--target", "maximal", "--max-results", "1e9"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        time.sleep(1.5)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(20) == 130  # unstopped, it would run for days
        finally:
            process.kill()
