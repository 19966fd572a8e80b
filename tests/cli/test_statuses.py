"""Status 1 is a verdict on a document, so no crash may end with that status."""

import pytest
from polars.exceptions import PanicException

from tests.conftest import EXAMPLES

DOCUMENT = EXAMPLES / "baskets.xrm"


def fail_with(error, monkeypatch):
    def fail(*arguments, **keywords):
        raise error

    monkeypatch.setattr("xrm.analysis.diffing.diff", fail)


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (KeyError("\x1b[2J"), "unexpected KeyError"),
        (RecursionError(), "nested more deeply"),
        (EOFError("cut"), "unexpected EOFError: cut"),
        (PanicException("index"), "unexpected PanicException: index"),
        (SystemExit(1), "unexpected SystemExit"),
        (SystemExit("gave up"), "gave up"),
    ],
)
def test_a_crash_has_a_status_of_its_own_and_no_traceback(cli, monkeypatch, error, said):
    fail_with(error, monkeypatch)
    ran = cli("diff", DOCUMENT, DOCUMENT)
    assert (ran.status, ran.out) == (3, "")
    assert said in ran.err
    assert "Traceback" not in ran.err


@pytest.mark.parametrize(("error", "status"), [(MemoryError(), 2), (OSError("no disk"), 2), (KeyboardInterrupt(), 130)])
def test_what_the_machine_or_the_user_stops_is_no_crash(cli, monkeypatch, error, status):
    fail_with(error, monkeypatch)
    assert cli("diff", DOCUMENT, DOCUMENT).status == status


def test_the_traceback_can_be_asked_for(cli, monkeypatch):
    fail_with(KeyError("key"), monkeypatch)
    monkeypatch.setenv("XRM_TRACEBACK", "1")
    ran = cli("diff", DOCUMENT, DOCUMENT)
    assert ran.status == 3
    assert ", in fail\n" in ran.err
