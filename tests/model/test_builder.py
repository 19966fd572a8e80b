"""Building a document."""

import xrm
from tests.conftest import EXAMPLES
from xrm.plugin import DocumentBuilder


def test_a_known_atom_keeps_its_row_and_a_new_one_gets_a_free_id():
    start = xrm.read(EXAMPLES / "baskets.xrm")
    builder = DocumentBuilder(start)
    new = xrm.parse_formula('item(t, "new")')
    assert builder.add_atoms([start.atoms[1].atom, new, new]) == [1, len(start.atoms), len(start.atoms)]
    built = builder.build()
    assert len(built.atoms_by_id) == len(start.atoms) + 1
    assert built.rules.equals(start.rules)
    assert xrm.validate(built) == []
