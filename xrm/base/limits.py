"""The limits on input. docs/validation.md states them for users."""

MAX_PROBLEMS = 1000
"""Problems listed for one file; the rest are counted."""

MAX_DEPTH = 256
"""Nesting of elements. This is libxml2's own limit, which enforces it."""

MAX_TEXT_BYTES = 10_000_000
"""One text or attribute value. This is libxml2's own limit, which enforces it."""

MAX_CHILD_BYTES = 64 * 2**20
"""One child of the root, which has to be parsed whole."""

MAX_EXPANSION = 200
"""How many times its own size a gzip file may expand to, once past FREE_EXPANSION_BYTES."""

FREE_EXPANSION_BYTES = 256 * 2**20

MAX_EVALUATED_ATOMS = 1000
"""Atoms that one statement evaluates together, with views and each iff expanded."""
