"""Every function and class for users is documented, and its example runs."""

import doctest
import inspect
import re
import shutil

import pytest

import xrm
import xrm_miners
from tests.conftest import EXAMPLES

PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in (xrm, xrm.testing, xrm_miners)
    for name in package.__all__
}
FUNCTIONS = [name for name, value in PUBLIC.items() if inspect.isfunction(value)]
CLASSES = [name for name, value in PUBLIC.items() if inspect.isclass(value) and not issubclass(value, Exception)]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_argument_and_the_result_are_described(name):
    docstring = inspect.getdoc(PUBLIC[name])
    signature = inspect.signature(PUBLIC[name])
    described = set(re.findall(r"(?m)^    \**(\w+): ", docstring))
    # The keywords of a plugin's applier, whose default is `...`, are described by that plugin.
    expected = {each.name for each in signature.parameters.values() if each.default is not ...}
    assert expected - described == set()
    assert ("\nReturns:\n" in docstring) == (signature.return_annotation is not None)


@pytest.mark.parametrize("name", FUNCTIONS + CLASSES)
def test_the_example_runs(name, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"xrm": xrm, "xrm_miners": xrm_miners}
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, names, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert outcome.attempted > 0
    assert outcome.failed == 0
