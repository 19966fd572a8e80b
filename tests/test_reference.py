"""The manual's generated pages say what the code says today."""

from tests.reference import COMMAND, pages


def test_the_reference_is_not_stale():
    stale = [path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, f"the code has changed; run `{COMMAND}` and commit the result"
