"""FDs, keys and inclusions by their definitions, and tables to try them on."""

import math
from dataclasses import replace
from itertools import combinations, product
from random import Random

import xrm
from xrm.plugin import AllowedError, Dependency, Inclusion, Key

CLAIMS = [
    Dependency("", "T", ("a",), ("b",)),
    Dependency("", "T", (), ("c",)),
    Dependency("", "T", ("a",), ("c", "b")),
    Key("", "T", ("a", "b")),
    Key("", "T", ("c",)),
    Inclusion("", "T", ("a", "b"), "U", ("c", "a")),
    Inclusion("", "T", ("a", "a"), "U", ("b", "c")),
]


def errors(claim, rows, targets):
    def values(row, attributes):
        return [row[name] for name in attributes]

    def agree(ours, theirs):
        return ours == theirs and (claim.missing == "equal" or None not in ours)

    def share(part, whole):
        return part / whole if whole else 0.0

    if claim.missing is None:
        rows = [row for row in rows if None not in values(row, claim.attributes)]
    if isinstance(claim, Inclusion):
        tuples = [values(row, claim.attributes) for row in rows]
        distinct = [each for at, each in enumerate(tuples) if not any(agree(each, other) for other in tuples[:at])]

        def strays(among):
            return sum(not any(agree(each, values(row, claim.target_attributes)) for row in targets) for each in among)

        return {"g3": share(strays(tuples), len(tuples)), "values": share(strays(distinct), len(distinct))}

    def clash(first, second):
        if isinstance(claim, Key):
            return agree(values(first, claim.attributes), values(second, claim.attributes))
        sides = [agree(values(first, side), values(second, side)) for side in (claim.determinants, claim.dependents)]
        return sides == [True, False]

    subsets = (subset for size in range(len(rows) + 1) for subset in combinations(rows, size))
    most_kept = max(len(subset) for subset in subsets if not any(clash(*pair) for pair in combinations(subset, 2)))
    pairs = [clash(*pair) for pair in combinations(rows, 2)]
    return {"g3": share(len(rows) - most_kept, len(rows)), "g1": share(sum(pairs), len(pairs))}


def random_tables(seed):
    """Give the rows of the tables T and U, which have the columns a, b and c."""
    random = Random(seed)
    tables = {name: [{each: random.choice(["x", "x", "y", None]) for each in "abc"} for _ in range(7)] for name in "TU"}
    return {name: [row for row in rows if any(row.values())] for name, rows in tables.items()}  # blank is no row


def borderline_claims(tables, just_below=lambda error: math.nextafter(error, 0)):
    """Give a document with each claim as exact, at its true error and just below; and the ids of those that fail."""
    variants = {}
    for claim, missing in product(CLAIMS, [None, "equal", "distinct"]):
        claim = replace(claim, missing=missing)
        for measure, error in errors(claim, tables["T"], tables["U"]).items():
            variants[claim] = error > 0
            variants[replace(claim, error=AllowedError(error, measure))] = False
            variants[replace(claim, error=AllowedError(just_below(error), measure))] = error > 0
    named = {replace(claim, id=f"claim{number}"): fails for number, (claim, fails) in enumerate(variants.items())}
    kinds = {"dependencies": Dependency, "keys": Key, "inclusions": Inclusion}
    document = replace(
        xrm.parse("table T(a, b, c)\ntable U(a, b, c)"),
        **{field: [claim for claim in named if isinstance(claim, kind)] for field, kind in kinds.items()},
    )
    return document, {claim.id for claim, fails in named.items() if fails}
