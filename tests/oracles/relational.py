"""Conjunctive queries by brute force."""

from itertools import combinations_with_replacement, permutations


# An atom is a table and its terms. A term is a constant such as "0", the individual "x", or another variable.
def mappings(atoms, rows, known):
    """Every way to give the atoms' variables values, so that each atom is one of the rows of its table."""
    if not atoms:
        yield known
    for row in rows.get(atoms[0][0], ()) if atoms else ():
        more = dict(known)
        if all(
            cell == term if term.isdigit() else more.setdefault(term, cell) == cell
            for term, cell in zip(atoms[0][1], row, strict=True)
        ):
            yield from mappings(atoms[1:], rows, more)


def implies(known, wanted):
    rows = {table: [terms for name, terms in known if name == table] for table, _ in known}
    return next(mappings(wanted, rows, {"x": "x"}), None) is not None


def canonical(atoms):
    def spelt(order):
        names = {}
        return tuple(
            (
                table,
                tuple(
                    term if term.isdigit() or term == "x" else names.setdefault(term, f"v{len(names)}")
                    for term in terms
                ),
            )
            for table, terms in order
        )

    return min(map(spelt, permutations(atoms)))


def parts_of(atoms):
    parts = []
    for atom in atoms:
        names = {term for term in atom[1] if term[0] == "v"}
        linked = [part for part in parts if any(names & set(terms) for _, terms in part)]
        parts = [part for part in parts if part not in linked] + [[atom, *(each for part in linked for each in part)]]
    return parts


def every_query(schema, most):
    """`schema` gives each column's kind, None if it joins nothing, and its constants."""

    def fill(cells, kinds):
        if not cells:
            yield ()
            return
        kind, constants = cells[0]
        shared = [name for name, own in kinds.items() if kind and own == kind]
        for term in [*constants, *shared, f"v{len(kinds)}"]:
            for rest in fill(cells[1:], kinds if term.isdigit() else {**kinds, term: kind}):
                yield term, *rest

    for size in range(1, most + 1):
        for tables in combinations_with_replacement(schema, size):
            for terms in map(iter, fill([cell for table in tables for cell in schema[table]], {"x": "person"})):
                atoms = [(table, tuple(next(terms) for _ in schema[table])) for table in tables]
                if all(any("x" in terms for _, terms in part) for part in parts_of(atoms)):
                    yield atoms


def as_atoms(document, row, columns):
    atoms = [document.atoms[n].atom for n in row]
    terms = [{term.attribute: getattr(term, "value", None) or term.name for term in atom.terms} for atom in atoms]
    return canonical(
        [
            (atom.symbol, tuple(own.get(name, f"_{n}{name}") for name in columns[atom.symbol]))
            for n, (atom, own) in enumerate(zip(atoms, terms, strict=True))
        ]
    )
