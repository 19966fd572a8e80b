"""Every closed Horn rule of a small graph, by trying every set of atoms on every assignment of the variables.

An atom is (relation, left, right), where a term is one of VARIABLES or an entity's name.
"""

from collections import Counter
from itertools import combinations, permutations, product

VARIABLES = "xyzwv"


def spelling(head, body):
    """One spelling for all the rules that differ only in the names of the body's own variables."""
    own = sorted({term for atom in body for term in atom[1:] if term in VARIABLES} - set(head[1:]))
    renamings = (dict(zip(own, names, strict=True)) for names in permutations(VARIABLES[2 : 2 + len(own)]))
    return head, min(tuple(sorted((r, new.get(a, a), new.get(b, b)) for r, a, b in body)) for new in renamings)


def is_closed(atoms):
    uses = Counter(term for atom in atoms for term in atom[1:] if term in VARIABLES)
    if min(uses.values()) < 2:
        return False
    joined = {"x"}
    for _ in atoms:
        joined |= {term for atom in atoms if joined & set(atom[1:]) for term in atom[1:] if term in VARIABLES}
    return joined == set(uses)


def closed_rules(facts, max_atoms, with_constants):
    relations = sorted({relation for _, relation, _ in facts})
    entities = sorted({name for subject, _, object in facts for name in (subject, object)})

    def atoms_over(variables, constants):
        pairs = [*permutations(variables, 2), *product(variables, constants), *product(constants, variables)]
        return [(relation, *pair) for relation in relations for pair in pairs]

    constants = entities if with_constants else []
    heads = [(relation, "x", "y") for relation in relations] + atoms_over("x", constants)
    rules = set()
    for head in heads:
        variables = VARIABLES if "y" in head[1:] else VARIABLES.replace("y", "")
        for length in range(1, max_atoms):
            most_variables = length + 1 if "y" in head[1:] else length
            atoms = [atom for atom in atoms_over(variables[:most_variables], constants) if atom != head]
            rules.update(spelling(head, body) for body in combinations(atoms, length) if is_closed([head, *body]))
    return rules


def figures(facts, head, body, is_distinct):
    """The support, the body's size, the PCA body size and the head coverage."""
    entities = sorted({name for subject, _, object in facts for name in (subject, object)})
    terms = {term for atom in (head, *body) for term in atom[1:]}
    variables = sorted(term for term in terms if term in VARIABLES)
    predicted = set()
    for values in product(entities, repeat=len(variables)):
        if is_distinct and (len(set(values)) < len(values) or terms & set(values)):
            continue
        value = dict(zip(variables, values, strict=True))
        if all((value.get(a, a), r, value.get(b, b)) in facts for r, a, b in body):
            predicted.add((value.get(head[1], head[1]), head[0], value.get(head[2], head[2])))

    known = [fact for fact in facts if fact[1] == head[0]]
    subjects = {fact[0] for fact in known}
    objects = {fact[2] for fact in known}
    is_by_subject = len(subjects) >= len(objects) if "y" in head[1:] else head[1] == "x"
    pca = [fact for fact in predicted if (fact[0] in subjects if is_by_subject else fact[2] in objects)]
    support = len(predicted & facts)
    return support, len(predicted), len(pca), support / len(known)


def mine(facts, *, max_atoms=3, constants=False, distinct=False, min_count=1, min_head_coverage=0, minconf=0.1, min_pca_confidence=0.1, all_rules=False):  # fmt: skip
    """Give the figures of each rule that should be listed."""
    good = {}
    for head, body in closed_rules(facts, max_atoms, constants):
        support, size, pca_size, coverage = figures(facts, head, body, distinct)
        has_support = support >= min_count and coverage >= min_head_coverage
        if has_support and support / size >= minconf and support / pca_size >= min_pca_confidence:
            good[head, body] = (support, size, pca_size, coverage)

    def is_beaten(head, body):
        parts = (spelling(head, part) for length in range(1, len(body)) for part in combinations(body, length))
        own = good[head, body]
        return any(good[part][0] / good[part][2] >= own[0] / own[2] for part in parts if part in good)

    return {rule: found for rule, found in good.items() if all_rules or not is_beaten(*rule)}
