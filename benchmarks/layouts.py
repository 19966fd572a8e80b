"""Rules in the layouts that people make themselves, each with the options that read the layout."""

import polars as pl

HOME_MADE = "{antecedent}, ({}) ----> {consequent}, ({}) conf({confidence})"


def _joined(side, start="", end="", separator=", "):
    return pl.concat_str(pl.lit(start), pl.col(side).list.join(separator), pl.lit(end)).alias(side)


def _write_lines(rules, path, line, header=None):
    table = rules.select(line.alias(header or "line"))
    table.write_csv(path, include_header=header is not None, quote_style="never")


def _rounded(name, decimals):
    return pl.col(name).round(decimals)


def translated(rules, path):
    figures = [(pl.col(name) * 100).round(4) for name in ("support", "confidence")]
    table = rules.select(_joined("antecedent"), _joined("consequent"), *figures, _rounded("lift", 4))
    table.columns = ["si", "entonces", "soporte", "confianza", "lift"]
    table.write_csv(path, separator=";", decimal_comma=True)
    columns = {"antecedent": "si", "consequent": "entonces", "support": "soporte", "confidence": "confianza"}
    return columns | {"percent": ["support", "confidence"]}


def arrow_column(rules, path):
    rule = pl.format("{} -> {}", _joined("antecedent", "[", "]"), _joined("consequent", "[", "]"))
    rules.select(Sup="support", Conf="confidence", Rule=rule).write_csv(path, separator="\t")
    return {}


def item_columns(rules, path):
    names = [f"if{n}" for n in range(rules["antecedent"].list.len().max())]
    items = [pl.col("antecedent").list.get(n, null_on_oob=True).alias(name) for n, name in enumerate(names)]
    rules.select(*items, _joined("consequent"), "support", "confidence").write_csv(path)
    return {"antecedent": names}


def printed_frame(rules, path):
    sides = [_joined(side, "(", ")").str.pad_start(60) for side in ("antecedent", "consequent")]
    figures = [_rounded(name, 6) for name in ("support", "confidence", "lift")]
    line = pl.concat_str(pl.int_range(pl.len()), *sides, *figures, separator="  ")
    _write_lines(rules, path, line, "   antecedents  consequents  support  confidence  lift")
    return {}


def arules_default(rules, path):
    sides = [_joined(side, "{", "}", ",") for side in ("antecedent", "consequent")]
    line = pl.format('"{}" "{} => {}" {} {} {} {}', pl.int_range(pl.len()), *sides, *rules.columns[2:6])
    _write_lines(rules, path, line, '"rules" "support" "confidence" "lift" "count"')
    return {}


def template(rules, path):
    sides = [_joined(side) for side in ("antecedent", "consequent")]
    _write_lines(rules, path, pl.format("{}, (9) ----> {}, (9) conf({})", *sides, "confidence"))
    return {"line": HOME_MADE}


def efficient_apriori(rules, path):
    sides = [_joined(side, "{", "}") for side in ("antecedent", "consequent")]
    figures = [_rounded(name, 3) for name in ("confidence", "support", "lift")]
    _write_lines(rules, path, pl.format("{} -> {} (conf: {}, supp: {}, lift: {}, conv: 1.5)", *sides, *figures))
    return {}


def apyori(rules, path):
    rules = rules.with_columns(items=pl.concat_list("antecedent", "consequent"))
    items, left, right = (
        _joined(name, "frozenset({'", "'})", "', '") for name in ("items", "antecedent", "consequent")
    )
    record = (
        "RelationRecord(items={}, support={}, "
        "ordered_statistics=[OrderedStatistic(items_base={}, items_add={}, confidence={}, lift={})])"
    )
    _write_lines(rules, path, pl.format(record, items, "support", left, right, "confidence", "lift"))
    return {}


def spark_folder(rules, path):
    path.mkdir()
    for number, part in enumerate(rules.drop("count").iter_slices(50_000)):
        part.write_parquet(path / f"part-{number:05}.parquet")
    return {}


LAYOUTS = [
    translated,
    arrow_column,
    item_columns,
    printed_frame,
    arules_default,
    template,
    efficient_apriori,
    apyori,
    spark_folder,
]
