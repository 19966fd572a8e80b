"""The manual's generated pages say what the code says today."""

import subprocess
import sys

from tests.conftest import ROOT


def test_the_reference_is_not_stale(tmp_path):
    # A process of its own, since the pages describe xrm as it is imported, and not as other tests leave it.
    subprocess.run([sys.executable, "-m", "tests.reference", tmp_path], cwd=ROOT, check=True)
    generated = {path.name: path.read_text("utf-8").splitlines() for path in tmp_path.iterdir()}
    assert generated.keys() == {"command-reference.md", "python-reference.md"}
    for name, lines in generated.items():
        committed = (ROOT / "docs" / name).read_text("utf-8").splitlines()
        assert committed == lines, "the code has changed; run `python -m tests.reference` and commit the result"
