"""Which entries of the kernel cache are trusted."""

import os

import pytest

from xrm.compiling.cache import read_entry, write_entry


@pytest.fixture
def entry(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    umask = os.umask(0)
    try:
        write_entry("kernel", b"code")
    finally:
        os.umask(umask)
    assert read_entry("kernel") == b"code"
    return tmp_path / "xrm" / "kernel"


def test_any_damage_is_noticed(entry):
    whole = entry.read_bytes()
    for place in range(len(whole)):
        flipped = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        for damaged in flipped, whole[:place], whole + b"\0":
            entry.write_bytes(damaged)
            assert read_entry("kernel") is None


def test_an_entry_does_not_pass_for_another(entry):
    entry.rename(entry.with_name("other"))
    assert read_entry("other") is None


@pytest.mark.parametrize("mode", [0o664, 0o646])
def test_a_file_that_others_can_write_is_replaced(entry, mode):
    entry.chmod(mode)
    assert read_entry("kernel") is None
    write_entry("kernel", b"new")
    assert read_entry("kernel") == b"new"


@pytest.mark.parametrize("mode", [0o775, 0o757, 0o1777])
def test_a_folder_that_others_can_write_is_not_used(entry, mode, caplog):
    entry.parent.chmod(mode)
    assert read_entry("kernel") is None
    write_entry("other", b"code")
    assert list(entry.parent.iterdir()) == [entry]
    assert "NUMBA_CACHE_DIR" in caplog.text


def test_another_users_entry_is_not_used(entry, monkeypatch):
    if os.geteuid() == 0:
        os.chown(entry, 1000, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: entry.stat().st_uid + 1)
    assert read_entry("kernel") is None
