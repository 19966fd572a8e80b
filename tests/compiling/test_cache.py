"""Compiled kernels, as later and simultaneous processes find them."""

import os
import subprocess
import sys

import pytest

# `steps` starts as a constant, and reaches a recursive call.
CALLER = """
from xrm.compiling import kernel
from callee import doubled
from settings import OFFSET

@kernel
def walk(depth, total):
    steps = 0
    for _ in range(depth):
        steps += 1
    if depth == 0:
        return doubled(total) + OFFSET
    return walk(depth - 1, steps)
"""
CALLEE = """
from xrm.compiling import kernel

@kernel
def doubled(number):
    return 2 * number

@kernel
def is_even(number):
    if number == 0:
        return True
    return is_odd(number - 1)

@kernel
def is_odd(number):
    if number == 0:
        return False
    return is_even(number - 1)
"""


@pytest.fixture
def run(file, tmp_path):
    for name, text in {"caller": CALLER, "callee": CALLEE, "settings": "OFFSET = 10"}.items():
        file(text, f"code/{name}.py")

    def run(expression="walk(3, 0)", cache=tmp_path / "cache", before="pass"):
        """The value, and whether anything was compiled."""
        script = f"{before}; import logging; logging.basicConfig(level='INFO'); from caller import *; from callee import *; print({expression})"
        done = subprocess.run(
            [sys.executable, "-B", "-c", script],
            cwd=tmp_path / "code",
            env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), "Compiling" in done.stderr

    return run


def test_a_kernel_is_compiled_once_and_leaves_nothing_beside_its_source(run, tmp_path):
    assert run("walk(3, 0), len(walk._dispatcher.signatures)") == ("12 1", True)
    assert run("walk(3, 0), 'numba' in __import__('sys').modules") == ("12 False", False)
    assert {path.suffix for path in (tmp_path / "code").iterdir()} == {".py"}


def test_kernels_that_call_each_other_run_again(run):
    for _ in range(2):
        assert run("is_even(4), is_odd(4)")[0] == "True False"


def test_a_change_in_another_file_is_noticed(run, file):
    assert run()[0] == "12"
    file(CALLEE.replace("2 *", "3 *"), "code/callee.py")
    assert run()[0] == "13"
    file("OFFSET = 20", "code/settings.py")
    assert run()[0] == "23"


def test_damaged_machine_code_is_compiled_again_and_mended(run, tmp_path):
    run("doubled(4)")
    (entry,) = (tmp_path / "cache" / "xrm").iterdir()
    content = entry.read_bytes()
    code = content.index(b"\x7fELF") if sys.platform == "linux" else len(content) // 2
    entry.write_bytes(content[:code] + b"\xff" * 200 + content[code + 200 :])  # still a sound pickle
    assert run("doubled(4)") == ("8", True)
    assert run("doubled(4)") == ("8", False)


@pytest.mark.parametrize(
    "change",
    [
        "import numba, sys; sys.modules['xrm.compiling.dispatcher'] = None",  # as when an import of an internal fails
        "from numba.core.compiler import CompileResult as kind; del kind._find_referenced_environments",
        "import xrm.compiling.machine_code as code; code._UNPICKLE = 'no assembly'",
    ],
)
def test_kernels_run_when_numbas_internals_change(run, change):
    assert run(before=change)[0] == "12"


def test_no_place_for_the_cache(run, file):
    assert run(cache=file("not a folder") / "cache") == ("12", True)


def test_code_that_needs_an_unknown_symbol_is_compiled_again(run):
    run("doubled(4)")
    assert run("doubled(4)", before="import llvmlite.binding as llvm; llvm.address_of_symbol = lambda _: None") == (
        "8",
        True,
    )
