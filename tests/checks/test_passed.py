"""A command checks a document once, and a document that a caller has held is checked again."""

import pytest

import xrm
from xrm import checks
from xrm.base.passed import checking_once

BASKETS = [["tea", "jam"], ["tea", "jam", "bun"], ["tea"]]


def test_a_command_checks_what_it_reads_and_writes_once(cli, tmp_path, monkeypatch):
    xrm.mine("apriori", BASKETS, min_count=2).write(tmp_path / "in.xrm")
    checked = []
    run_checks = checks._run_checks

    def counting(document, loose_ends):
        checked.append(document)
        return run_checks(document, loose_ends)

    monkeypatch.setattr(checks, "_run_checks", counting)
    cli("convert", tmp_path / "in.xrm", tmp_path / "out.xrm")
    assert len(checked) == 1
    xrm.convert(tmp_path / "in.xrm", tmp_path / "out.xrm")
    assert len(checked) == 2
    assert (tmp_path / "out.xrm").read_bytes() == (tmp_path / "in.xrm").read_bytes()


def test_a_table_that_is_changed_in_place_is_checked_again(tmp_path):
    with checking_once():
        document = xrm.mine("apriori", BASKETS, min_count=2)
    document.rule_table[0, "count"] = 3
    with pytest.raises(xrm.InvalidDocument):
        document.write(tmp_path / "out.xrm")


def test_a_document_that_failed_fails_again():
    document = xrm.mine("apriori", BASKETS, min_count=2)
    document.rule_table[0, "count"] = 3
    with checking_once():
        assert checks.check(document).total
        assert checks.check(document).total
