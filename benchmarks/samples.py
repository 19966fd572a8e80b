"""Made-up data of any size, the same on every run."""

import numpy as np
import polars as pl

import xrm


def long_table(baskets, items=1000, seed=7, part=0):
    """A row per item of a basket. A basket is a few recurring bundles, each in part, and some popular items."""
    random = np.random.default_rng(seed)
    popularity = 1 / np.arange(10, items + 10)
    popularity /= popularity.sum()
    bundles = random.choice(items, (2 * items, 6), p=popularity)
    random = np.random.default_rng([seed, part]) if part else random  # other baskets of the same shop
    chosen = bundles[(len(bundles) * random.random((baskets, 2)) ** 2).astype(int)].reshape(baskets, -1)
    cells = np.hstack([chosen, random.choice(items, (baskets, 3), p=popularity)])
    kept = random.random(cells.shape) < 2 / 3
    names = pl.Series([f"product {number}" for number in range(items)])
    return pl.DataFrame({"order": np.nonzero(kept)[0], "item": names.gather(cells[kept])})


def mined(rules):
    """A mined document with about this many rules."""
    return xrm.mine("apriori", long_table(50_000), top_k=rules, minconf=0.3)


def bitbrains(path):
    """A trace's time and four resources."""
    table = xrm.read_table(path)
    time, _, _, _, cpu, _, memory, read, write, received, sent = map(table.numbers, range(table.width))
    return pl.DataFrame({"time": time, "cpu": cpu, "disk": read + write, "mem": memory, "net": received + sent})


def long_trace(traces, slots):
    """Random days of the first trace, end to end, with a little noise."""
    random, source = np.random.default_rng(0), traces[0]
    days = random.integers(0, len(source) - 288, slots // 288 + 1)
    rows = source[(days[:, None] + np.arange(288)).ravel()[:slots]]
    return rows.with_columns((column * random.normal(1, 0.01, slots)).round(3) for column in rows)


def horn_rules(rules, relations=300):
    """Rules r(a, z), s(z, b) => t(a, b), with made-up counts."""
    random = np.random.default_rng(2)
    first, second, head = np.unravel_index(random.choice(relations**3, rules, replace=False), (relations,) * 3)
    bodies, antecedent = np.unique(first * relations + second, return_inverse=True)
    sizes = random.integers(100, 5000, len(bodies))
    count = random.integers(1, sizes[antecedent])
    atoms = [
        xrm.plugin.Atom(f"relation{n}", tuple(map(xrm.plugin.Variable, pair)))
        for pair in ("az", "zb", "ab")
        for n in range(relations)
    ]
    lists = [
        *np.column_stack([bodies // relations, bodies % relations + relations]).tolist(),
        *([2 * relations + n] for n in range(relations)),
    ]
    return xrm.Document(
        predicates=[xrm.plugin.Predicate(f"relation{n}", 2) for n in range(relations)],
        atoms=[xrm.plugin.DeclaredAtom(f"a{n}", atom) for n, atom in enumerate(atoms)],
        referentials=[xrm.plugin.Referential("r", variables=("a", "b"))],
        query_table=pl.DataFrame({"atoms": lists, "count": [*sizes.tolist(), *[None] * relations], "auxiliary": True}),
        rule_table=pl.DataFrame(
            {
                "antecedent": antecedent,
                "consequent": len(bodies) + head,
                "count": count,
                "confidence": count / sizes[antecedent],
            }
        ),
    )


def write_as(document, path, format):
    """Rules in a format that xrm only reads. Returns False for any other."""
    if format not in ("arules", "weka", "borgelt", "anyburl"):
        return False
    body = document.query_table[document.rule_table["antecedent"]]
    rules = document.rules.with_columns(body=body["count"], coverage=body["support"]).with_row_index("number", 1)

    def sides(separator, *changes):
        for side in "antecedent", "consequent":
            yield pl.col(side).list.eval(pl.element().str.replace_many(dict(changes))).list.join(separator)

    def rounded(name, digits, scale=1):
        return (pl.col(name) * scale).round_sig_figs(digits)

    if format == "arules":
        left, right = sides(",")
        figures = [rounded(name, 15) for name in ("support", "confidence", "coverage", "lift")]
        rules.select(
            pl.concat_str(pl.lit("{"), left, pl.lit("} => {"), right, pl.lit("}")).alias("rules"), *figures, "count"
        ).write_csv(path, quote_style="non_numeric")
        return True
    if format == "weka":
        left, right = sides(" ", (" ", "="))
        line = pl.format(
            "{}. {} {} ==> {} {}    <conf:({})> lift:({})",
            "number",
            left,
            "body",
            right,
            "count",
            pl.col("confidence").round(2),
            pl.col("lift").round(2),
        )
    elif format == "borgelt":
        left, right = sides(" ", (" ", "_"))
        line = pl.format("{} <- {} ({}, {})", right, left, rounded("coverage", 6, 100), rounded("confidence", 6, 100))
    else:
        left, right = sides(", ", ("(a", "(X"), ("b)", "Y)"), ("z", "A"), (" ", ""))
        line = pl.format("{}\t{}\t{}\t{} <= {}", "body", "count", "confidence", right, left)
    rules.select(line).write_csv(path, include_header=False, quote_style="never")
    return True
