import gc
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, settings

from xrm.cli import main

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
XSD = ROOT / "schemas" / "xrm.xsd"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Nothing here multiplies large matrices, and OpenBLAS's idle threads spin in each process that imports numpy.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# At Python's default of 700, much of the time goes into searching the imported libraries for garbage.
ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)


def pytest_collection_modifyitems(items):
    """Start the first worker on tests that need none of xrm's kernels, or two workers would compile the same ones."""
    items.sort(key=lambda item: item.path.parent.name not in ("compiling", "xml"))


def pytest_collection_finish():
    """Leave the libraries and the tests, which stay until the end, out of every later search for garbage."""
    gc.freeze()


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """The command line, in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as leaving:
            main([str(each) for each in arguments])
        return Ran(leaving.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def file(tmp_path):
    def write(content, name="file.xrm"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def public_data():
    folder = Path(os.environ.get("XRM_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are not here; set XRM_DATA to their folder")
    return folder


def need(*programs):
    """Skip where an outside program or file is missing; in CI that is a failure."""
    for program in programs:
        if not (shutil.which(program) or Path(program).is_file()):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
