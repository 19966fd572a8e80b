import random
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import permutations, product

import duckdb
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xrm
from tests.conftest import EXAMPLES
from tests.oracles.relational import as_atoms, canonical, every_query, implies, mappings, parts_of

SHOP = EXAMPLES / "shop"
JUNE = 'june(x) :- Cust(x, p, v), Sale(x, y, s, "June")'


def test_it_rediscovers_r2():
    mined = xrm.mine("relational", SHOP, referential=JUNE, minsup=0.25, max_atoms=3, all_rules=True)
    r2 = xrm.count(
        f"""{JUNE}
rule Sale(cid: x, pid: y, month: "June"), Prod(pid: y, kind: "dairy")
    => Cust(x, "professor", v), Sale(cid: x, sid: s, month: "June"), Store(s, v)""",
        SHOP,
    )
    assert r2.rules.select("support", "confidence").rows() == [(0.25, 0.5)]
    assert set(xrm.diff(r2, mined)["change"]) == {"added"}


SCHEMAS = [
    ({"P": [("person", ""), ("town", "012")], "K": [("person", ""), ("person", "")]}, 3),
    ({"P": [("person", ""), ("town", "")], "S": [("town", ""), (None, "012")]}, 3),
    ({"P": [("person", ""), ("town", "012"), (None, "012")], "K": [("person", ""), ("town", "012"), ("town", "")]}, 2),
]
"""Each schema, with the most atoms in a query."""


@cache
def distinct_queries(schema_number):
    """List one spelling of each query. The list does not depend on the rows, so all examples share it."""
    return [list(atoms) for atoms in sorted(set(map(canonical, every_query(*SCHEMAS[schema_number]))))]


@settings(max_examples=24)
@given(st.integers(0, 2**32))
def test_equals_exhaustive_enumeration(seed):
    dice = random.Random(seed)
    number = dice.randrange(len(SCHEMAS))
    schema, most = SCHEMAS[number]
    rows = {
        table: [
            tuple(str(dice.randrange(4 if kind == "person" else 3)) for kind, _ in cells)
            for _ in range(dice.randint(3, 7))
        ]
        for table, cells in schema.items()
    }
    columns = {table: [f"c{n}" for n in range(len(cells))] for table, cells in schema.items()}
    places = [(f"{table}.c{n}", *cell) for table, cells in schema.items() for n, cell in enumerate(cells)]
    background = [("P", ("x", dice.choice(["r1", rows["P"][0][1]]), "r2")[: len(schema["P"])])]
    view = ", ".join(f'"{term}"' if term.isdigit() else term for term in background[0][1])
    min_count, minconf = dice.randint(1, 2), dice.choice([0.6, 1])
    document = xrm.mine(
        "relational",
        {table: pl.DataFrame(cells, columns[table], orient="row") for table, cells in rows.items()},
        referential=f"r(x) :- P({view})",
        join=["=".join(name for name, own, _ in places if own == kind) for kind in ("person", "town")],
        constant=[name for name, _, constants in places if constants],
        max_atoms=most, max_rule_atoms=3, min_count=min_count, minconf=minconf, all_rules=True,
    )  # fmt: skip

    people = {each["x"] for each in mappings(background, rows, {})}
    keys = [
        (table, n)
        for table, cells in rows.items()
        for n in range(len(cells[0]))
        if len({row[n] for row in cells}) == len(cells)
    ]
    expected = {}
    for atoms in distinct_queries(number):
        holders = {x for x in people if next(mappings(atoms, rows, {"x": x}), None)}
        if len(holders) < min_count:
            continue
        is_redundant = any(implies(background + atoms[:n] + atoms[n + 1 :], atoms) for n in range(len(atoms)))
        is_one_row = any(
            a[0] == b[0] == table and a[1][n] == b[1][n] for a, b in permutations(atoms, 2) for table, n in keys
        )
        (_, known), own = background[0], [terms for table, terms in atoms if table == "P"]
        repeats = (
            any(terms[0] == "x" and terms[1] == known[1] for terms in own) and ("P", 0) in keys and ("P", 1) not in keys
        )
        if not is_redundant and not is_one_row and not repeats:
            expected[tuple(atoms)] = holders
    queries = [as_atoms(document, row, columns) for row in document.query_table["atoms"].to_list()]
    assert sorted(zip(queries, document.query_table["count"], strict=True)) == sorted(
        (each, len(holders)) for each, holders in expected.items()
    )

    def restates(body, head):
        for (table, ours), (other, theirs) in product([*background, *body], head):
            equal = {n: a for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a == b and table == other}
            is_one_row = any((table, n) in keys and (term == "x" or term.isdigit()) for n, term in equal.items())
            if is_one_row and any((table, n) not in keys and term.isdigit() for n, term in equal.items()):
                return True
        return False

    rules = [
        (body, head, both)
        for body, head in product(expected, repeat=2)
        if len(body) + len(head) <= 3
        and (both := len(expected[body] & expected[head])) >= min_count
        and both / len(expected[body]) >= minconf
        if not any(implies([*background, *body], part) for part in parts_of(head)) and not restates(body, head)
    ]
    found = document.rule_table.select("antecedent", "consequent", "count").rows()
    assert sorted((queries[left], queries[right], count) for left, right, count in found) == sorted(rules)


def test_a_fixed_consequent():
    options = {"referential": JUNE, "minsup": 0.25, "constant": ["Cust.job", "kind", "month"], "all_rules": True}
    fixed = xrm.mine("relational", SHOP, consequent='Cust(cid: x, job: "professor")', **options)
    everything = xrm.filter(
        xrm.mine("relational", SHOP, **options), consequent_has="professor", where="consequent_length = 1"
    )
    assert fixed.rule_table.height > 0
    assert xrm.diff(xrm.filter(fixed, where="count > 0"), everything).is_empty()
    negated = xrm.mine("relational", SHOP, consequent='not Cust(cid: x, job: "professor")', **options)
    assert negated.rule_table.height > 0
    assert xrm.verify(negated, SHOP) == []


def test_pairs_missing_values_and_triples(file):
    tables = {
        "Sale": pl.DataFrame(
            {"who": [1, 1, 2, 2, 3], "shop": ["a", "b", "a", None, None], "day": ["x", None, "x", "y", "y"]}
        ),
        "Shop": pl.DataFrame({"shop": ["a", "b", "c"], "size": ["big", "big", None]}),
    }
    for referential in "r(w, s) :- Sale(who: w, shop: s)", "r(w) :- Sale(who: w)":
        document = xrm.mine(
            "relational", tables, referential=referential, min_count=1, max_atoms=3, max_rule_atoms=3, all_rules=True
        )
        assert document.rule_table.height > 0
        assert xrm.verify(document, tables) == []
    graph = file(
        "ann\tparent\tbob\nbob\tlives\trome\nann\tlives\trome\ncy\tparent\tann\ncy\tlives\toslo\n", "graph.tsv"
    )
    document = xrm.mine("relational", graph, referential="r(x) :- parent(x, y)", min_count=2, max_values=0)
    assert ["parent(subject: x, object: y)", "lives(subject: y)"] in document.queries["items"].to_list()
    assert xrm.verify(document, graph) == []


def test_packing_rows_into_numbers_changes_no_query(monkeypatch):
    options = {"referential": JUNE, "minsup": 0.25, "max_atoms": 3, "rules": False}
    hashed = xrm.mine("relational", SHOP, **options)
    monkeypatch.setattr("xrm_miners.relational.joining._ROWS_WORTH_PACKING", 1)
    assert xrm.mine("relational", SHOP, **options) == hashed
    assert hashed.query_table.height > 100


def test_a_bare_id_joins_the_column_that_names_its_table():
    tables = {
        "customers": pl.DataFrame({"id": [1, 2, 3], "job": list("aab")}),
        "categories": pl.DataFrame({"id": [1, 2], "name": list("kl")}),
        "orders": pl.DataFrame({"id": [1, 2, 3], "customer_id": [1, 1, 2], "CategoryId": [1, 2, 2]}),
    }
    parameters = xrm.mine("relational", tables, referential="r(x) :- customers(id: x)").provenance[0].parameters
    assert [value for name, value in parameters if name == "join"] == [
        "categories.id=orders.CategoryId",
        "customers.id=orders.customer_id",
    ]


def test_a_query_does_not_repeat_what_the_referential_says_of_its_row():
    document = xrm.mine("relational", SHOP, referential='r(x) :- Cust(cid: x, job: "professor")', max_atoms=1)
    atoms = set(document.queries["items"].explode())
    assert 'Cust(cid: x, city: "Tours")' in atoms
    assert not any("professor" in atom for atom in atoms)


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
def test_declared_foreign_keys(cli, tmp_path, connect):
    with closing(connect(str(tmp_path / "shop.db"))) as database:
        database.execute("CREATE TABLE person (id INTEGER PRIMARY KEY, job TEXT)")
        database.execute("CREATE TABLE sale (id INTEGER PRIMARY KEY, buyer INTEGER REFERENCES person, kind TEXT)")
        database.execute("INSERT INTO person VALUES (1, 'a'), (2, 'a'), (3, 'b')")
        database.execute("INSERT INTO sale VALUES (1, 1, 'k'), (2, 2, 'k'), (3, 3, 'l')")
        database.commit()
    ran = cli(
        "mine", "relational", tmp_path / "shop.db", "--referential", "r(x) :- person(id: x)", "-o", tmp_path / "r.xrm"
    )
    assert "Joins (--join): person.id=sale.buyer\nConstants (--constant): person.job, sale.kind\n" in ran.err
    assert cli("verify", tmp_path / "r.xrm", tmp_path / "shop.db").status == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--referential", "Cust(x, _, _)"], "expected a view"),
        (["--referential", "r(x) :- Kunde(x)"], "no table 'Kunde'"),
        (["--referential", "Cust(x) :- Sale(cid: x)"], "Cust"),
        (["--referential", "r(x) :- Cust(CID: x)"], "error: --referential: "),
        (["--referential", JUNE, "--consequent", "Cust(cid: x, jb: 1)"], "error: --consequent: "),
        (["--referential", JUNE, "--consequent", "Cust(cid: x, job: nurse)"], 'write "nurse"'),
        (["--referential", JUNE, "--consequent", 'Cust(job: "nurse")'], "says nothing of the individual"),
        (["--referential", JUNE, "--join", "Cust.town=Store.city"], "no column 'Cust.town'"),
        (
            ["--referential", JUNE, "--max-atoms", 3, "--max-results", 50],
            "past 50 queries, so it was stopped. To get fewer, raise --minsup",
        ),
        (["--referential", JUNE, "--max-rule-atoms", 4, "--max-results", 900], "past 900 rules"),
    ],
)
def test_refusals(cli, flags, message):
    ran = cli("mine", "relational", SHOP, *flags)
    assert (ran.status, message in ran.err) == (2, True), ran.err


def test_a_join_that_would_explode_is_refused_before_it_is_made():
    ids = pl.int_range(20_000, eager=True)
    tables = {"A": pl.DataFrame({"id": ids, "side": "left"}), "B": pl.DataFrame({"id": ids, "side": "left"})}
    with pytest.raises(xrm.InputError, match=r"over 50,000,000 rows. To narrow it"):
        xrm.mine("relational", tables, referential="r(x) :- A(id: x)", max_atoms=3, join=["id", "side"])


@pytest.mark.parametrize(
    ("name", "referential", "options"),
    [
        ("chinook", "r(x) :- Customer(CustomerId: x)", {"minsup": 0.35, "max_atoms": 3, "max_rule_atoms": 3}),
        ("uwcse", "r(x) :- student(x)", {"join": ["auto", "advisedby.student=advisedby.advisor=student.person"]}),
        ("kg/umls.tsv", "r(x) :- isa(x, y)", {"minsup": 0.3}),
    ],
)
def test_public_databases_verify(public_data, name, referential, options):
    document = xrm.mine(
        "relational", public_data / "relational" / name, referential=referential, all_rules=True, **options
    )
    assert document.rule_table.height > 10
    assert xrm.verify(document, public_data / "relational" / name) == []


def test_a_sample_of_the_rules_on_mutagenesis_verifies(public_data):
    folder = public_data / "relational/mutagenesis"
    options = {"referential": "r(x) :- molecule(x, _)", "consequent": 'molecule(x, "yes")'}
    document = xrm.mine("relational", folder, minsup=0.6, max_atoms=3, all_rules=True, **options)
    # The 18,000 rules have 2,000 shapes, and SQL needs a statement for each shape.
    sample = replace(document, rule_table=document.rule_table.gather_every(100))
    sample = xrm.filter(sample, where="count > 0")  # which drops the queries of the other rules
    assert sample.rule_table.height > 100
    assert xrm.verify(sample, folder) == []


def test_a_lookup_table_gives_its_names_and_ids_saved_by_pandas_join(file, tmp_path):
    file("id,name,city\n1,Sales,Paris\n2,Eng,Paris\n", "departments.csv")
    staff = "".join(f"{n},{n % 2 + 1}.0,{'no' if n % 2 else 'yes'}\n" for n in range(8))
    file(f"id,department_id,quit\n{staff}8,,no\n", "employees.csv")
    view, quit = "e(x) :- employees(id: x)", 'employees(id: x, quit: "yes")'
    best = xrm.mine("relational", tmp_path, referential=view, consequent=quit).rules.sort("lift").row(-1, named=True)
    assert ('name: "Sales"' in "".join(best["antecedent"]), best["confidence"], best["count"]) == (True, 1, 4)
    with pytest.raises(xrm.InputError, match='referential=: yes is a variable there; for the value, write "yes"'):
        xrm.mine("relational", tmp_path, referential="e(x) :- employees(id: x, quit: yes)")


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
@pytest.mark.parametrize("view", ["l(o, n) :- line(oid: o, nr: n)", "l(o) :- line(oid: o)"])
def test_a_composite_key_joins_as_a_whole(tmp_path, connect, view):
    with closing(connect(tmp_path / "k.db")) as database:
        database.execute("create table line(oid int, nr int, sku text, primary key(oid, nr))")
        database.execute("create table back(oid int, nr int, why text, foreign key(oid, nr) references line(oid, nr))")
        database.execute("insert into line values (1, 1, 'tea'), (1, 2, 'jam'), (2, 1, 'jam'), (2, 2, 'tea')")
        database.execute("insert into back values (1, 1, 'late'), (2, 2, 'wet')")
        database.commit()
    document = xrm.mine("relational", tmp_path / "k.db", referential=view, constant=["sku", "why"], rules=False)
    queries = document.queries["items"].to_list()
    assert any(len(atoms) == 2 and all("nr: " in atom for atom in atoms) for atoms in queries)
    for atoms in queries:
        orders = {tuple(re.findall(r"oid: (\w+)", atom)) for atom in atoms if "nr: " in atom}
        assert () not in orders, atoms


def test_duckdb_schemas_and_decimals(tmp_path):
    with duckdb.connect(tmp_path / "d.db") as database:
        database.execute("create schema staging; create table staging.Sale as select 1::decimal(9, 2) as cid")
        database.execute("create table Cust as select unnest([1, 2]) as cid")
    document = xrm.mine("relational", tmp_path / "d.db", referential="r(x) :- Cust(cid: x)")
    assert document.queries.select("items", "count").rows() == [(["Sale(cid: x)"], 1)]


def test_two_keys_to_one_table_are_not_one_key(tmp_path):
    with closing(sqlite3.connect(tmp_path / "t.db")) as database:
        database.executescript("""
            create table person(id primary key, passport unique); insert into person values (1, 'p'), (2, 'q');
            create table trip(booker references person(passport), traveller references person(id));
            insert into trip values ('p', 2)""")
    document = xrm.mine("relational", tmp_path / "t.db", referential="r(x) :- person(id: x)", rules=False)
    assert ["person(id: x, passport: y)", "trip(booker: y)"] in document.queries["items"].to_list()


def test_a_consequent_does_not_repeat_a_constant_of_the_same_row():
    people = pl.DataFrame({"id": [1, 2, 3], "job": ["cook", "cook", "nurse"], "city": ["Tours", "Tours", "Blois"]})
    rules = xrm.mine("relational", {"P": people}, referential="r(x) :- P(id: x)", min_count=2, all_rules=True).rules
    job, city = ['P(id: x, job: "cook")'], ['P(id: x, city: "Tours")']
    assert sorted(rules.select("antecedent", "consequent").rows()) == [(city, job), (job, city)]
