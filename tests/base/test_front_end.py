"""Each front end spells options in its own way."""

import pytest

from xrm.base.front_end import CommandLine, call, option, options, speaking_as
from xrm.base.threads import parallel_map


@pytest.mark.parametrize(
    ("settings", "keywords", "flags"),
    [
        ({"min_count": ...}, "min_count=", "--min-count"),
        ({"min_count": 2, "header": False}, "min_count=2, header=False", "--min-count 2 --no-header"),
        ({"id": ["a b", "c"], "fold_case": True}, "id=['a b', 'c'], fold_case=True", "--id 'a b' --id c --fold-case"),
        ({"format": "spmf"}, "format='spmf'", "--from spmf"),
        ({"item": "\x1b[2J"}, r"item='\x1b[2J'", r"--item '\x1b[2J'"),
    ],
)
def test_options_are_spelt_for_the_caller(settings, keywords, flags):
    assert options(settings) == keywords
    with speaking_as(CommandLine()):
        assert options(settings) == flags


def test_a_job_is_spelt_for_the_caller():
    assert call("convert", size=...) == "xrm.convert(..., size=)"
    with speaking_as(CommandLine()):
        assert call("convert", size=...) == "xrm convert --size"


def test_threads_speak_as_their_caller_does():
    with speaking_as(CommandLine()):
        assert list(parallel_map(option, ["top", "by", "size"])) == ["--top", "--by", "--size"]
