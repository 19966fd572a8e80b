"""Random formulas and documents."""

from dataclasses import replace

import polars as pl
from hypothesis import strategies as st

import xrm

texts = st.text(
    st.one_of(
        st.sampled_from("<>&\"' \t\n\r]\x85\xa0\u2028`\\"),
        st.characters(min_codepoint=32, exclude_categories=["Cs", "Cn"]),
    ),
    max_size=6,
)
names = texts.map(lambda text: " ".join(text.split())).filter(bool)
numbers = st.sampled_from(["0", "-1", "2.50", "1e-7", ".5", "+3"])
finite = st.floats(allow_nan=False, allow_infinity=False)


def terms(attribute=None):
    plain = st.one_of(
        st.builds(xrm.plugin.Variable, names),
        st.builds(xrm.plugin.Constant, texts),
        numbers.map(lambda n: xrm.plugin.Constant(n, None, True)),
    )

    def pair(inner):
        return st.builds(
            xrm.plugin.Function, st.sampled_from(["+", "-", "*", "/", "min", "f g"]), st.tuples(inner, inner)
        )

    return st.recursive(plain, pair, max_leaves=3).map(lambda term: replace(term, attribute=attribute))


PREDICATES = (
    xrm.plugin.Predicate("p", 1),
    xrm.plugin.Predicate("<=", 2),
    xrm.plugin.Predicate("on sale", ("who", "é<")),
    xrm.plugin.Predicate("z", 0),
)
atoms = st.one_of(
    st.builds(xrm.plugin.Atom, st.just("p"), st.tuples(terms())),
    st.builds(xrm.plugin.Atom, st.just("<="), st.tuples(terms(), terms())),
    st.builds(xrm.plugin.Atom, st.just("on sale"), st.tuples(terms("é<")) | st.tuples(terms("é<"), terms("who"))),
    st.sampled_from([xrm.plugin.Atom("z"), xrm.plugin.Truth(True), xrm.plugin.Truth(False)]),
)


def formulas(leaves=atoms, variables=names, size=8):
    def compound(inner):
        several = st.lists(inner, min_size=2, max_size=3).map(tuple)
        prefix = st.lists(st.tuples(st.sampled_from(["Exist", "Forall"]), variables), min_size=1, max_size=2).map(tuple)
        kinds = [
            (xrm.plugin.Not, inner),
            (xrm.plugin.And, several),
            (xrm.plugin.Or, several),
            (xrm.plugin.Implies, inner, inner),
            (xrm.plugin.Iff, inner, inner),
        ]
        return st.one_of(*(st.builds(*kind) for kind in kinds), st.builds(xrm.plugin.Quantified, prefix, inner))

    return st.recursive(leaves, compound, max_leaves=size)


@st.composite
def documents(draw):
    """Valid documents that use the whole language. The counting is estimated, so that figures are free."""

    def some(strategy, most=3, least=0, **more):
        return draw(st.lists(strategy, min_size=least, max_size=most, **more))

    def column(strategy, rows):
        return some(st.none() | strategy, rows, rows)

    def remarks(rows):
        measures = st.lists(st.builds(lambda name, value: {"name": name, "value": value}, names, finite), max_size=2)
        return {"measures": column(measures, rows), "note": column(texts, rows)}

    def closed(formula):
        free = sorted(xrm.plugin.free_variables(formula))
        return xrm.plugin.Quantified(tuple(("Forall", name) for name in free), formula) if free else formula

    declared = [xrm.plugin.DeclaredAtom(id, draw(atoms)) for id in some(names, least=1, unique=True)]
    ids, referential, variable = some(names, 4, 1, unique=True), draw(names), draw(names)
    lists = column(st.lists(st.integers(0, len(declared) - 1), max_size=3), len(ids))
    sides, rules = st.integers(0, len(ids) - 1), draw(st.integers(0, 3))
    queries = {"id": ids, "atoms": lists, "count": column(st.integers(0, 2**53 - 1), len(ids)), **remarks(len(ids))}
    queries |= {flag: column(st.booleans(), len(ids)) for flag in ("closed", "maximal", "auxiliary")}
    rule_table = {
        "id": some(st.none() | names, rules, rules, unique=True),
        "antecedent": some(sides, rules, rules),
        "consequent": some(sides, rules, rules),
        "confidence": column(st.floats(0, 1), rules),
        "lift": column(st.floats(1, 1e300), rules),
        "quantifiers": column(st.just([{"quantifier": "Forall", "variable": variable}]), rules),
        **remarks(rules),
    }
    step = xrm.plugin.Provenance(
        draw(texts),
        None,
        draw(texts),
        (xrm.plugin.Source(draw(texts), "ab" * 32),),
        tuple(some(st.tuples(names, texts))),
        "run",
    )
    return xrm.Document(
        provenance=[step],
        attributes=["who", "é<"],
        predicates=PREDICATES,
        atoms=declared,
        facts=[xrm.plugin.Atom("p", (xrm.plugin.Constant(text),)) for text in some(texts)],
        views=[
            xrm.plugin.View(
                "p",
                (variable,),
                xrm.plugin.And((xrm.plugin.Atom("<=", (xrm.plugin.Variable(variable),) * 2), xrm.plugin.Truth(True))),
            )
        ],
        referentials=[
            xrm.plugin.Referential(
                referential, "p", precision=draw(st.none() | st.integers(0, 9)), counting="estimated", provenance="run"
            )
        ],
        minconfs=[xrm.plugin.Threshold(0.0, draw(st.sampled_from([None, referential])))],
        dependencies=[xrm.plugin.Dependency(draw(names), "on sale", ("who",), ("é<",))],
        constraints=[xrm.plugin.Constraint(id, closed(draw(formulas()))) for id in some(names, 1)],
        loose_formulas=some(formulas(), 1),
        loose_queries=[xrm.plugin.AtomRefs((declared[0].id,) * draw(st.integers(0, 2)))],
        extensions=[xrm.plugin.Extension(('<e:a xmlns:e="urn:e" b="&lt;">\n<c></c></e:a>',))],
        query_table=pl.DataFrame(queries, strict=False),
        rule_table=pl.DataFrame(rule_table, strict=False),
        query_formulas={id: draw(formulas()) for id, short in zip(ids, lists, strict=True) if short is None},
    )
