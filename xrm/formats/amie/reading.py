"""Reading AMIE's output: a log, a header, and a rule on each line. The log and the header may have been removed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from string import ascii_lowercase

import polars as pl

from xrm.base.unused import refuse_unused
from xrm.errors import Offer
from xrm.formats.amie import atoms
from xrm.formats.common import head_first
from xrm.formats.common.horn import by_counted_variables, head_variables
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.questions import OpenQuestion
from xrm.kinds.horn import FUNCTIONAL_POSITION
from xrm.model.tables import SIDES

NAME_OF_TITLE = {
    "Head Coverage": "head-coverage",
    "Std Confidence": "confidence",
    "PCA Confidence": "pca-confidence",
    "Positive Examples": "count",
    "Body size": "antecedent_count",
    "PCA Body size": "pca-body-size",
    "Functional variable": FUNCTIONAL_POSITION,
}
_NAME_OF_ANY_TITLE = {title.lower(): name for title, name in NAME_OF_TITLE.items()} | {
    "standard confidence": "confidence",
    "support": "count",
    "prediction variable": FUNCTIONAL_POSITION,
}
_SHARE_OF_GRAPH = "amie-support"  # the first versions' "Support": the count, divided by the size of the graph

_USUAL = list(NAME_OF_TITLE.values())
_ONLY_PCA = [name for name in _USUAL if name not in ("confidence", "antecedent_count")]
_EARLY = [_SHARE_OF_GRAPH, *_USUAL]
_BOUNDS = ["std.-lower-bound", "pca-lower-bound", "pca-conf-estimation"]
_COLUMN_SETS = [_USUAL, _USUAL + _BOUNDS, _ONLY_PCA, _ONLY_PCA + _BOUNDS, _EARLY, _EARLY + _BOUNDS]
_KEPT_ALONE = ("PCA Confidence", "Std Confidence")  # what people keep when they cut the table down
_DENOMINATOR_OF = {"confidence": "antecedent_count", "pca-confidence": "pca-body-size"}
_LEAST_DECIMALS = 6  # AMIE prints six decimals, or nine without the last zeros

_HEADER = r"\bRule\t(?:Head Coverage|Std Confidence|Positive Ex|Support\tHead Coverage)"
_RULE = rf"(?m)^(?=.*{atoms.VARIABLE}).* (?:=> [^\t\n]*|<= [^\t\n]*\))\t"
_RULE_WITHOUT_FIGURES = rf"\s*(?:{atoms.VARIABLE} .* => .*{atoms.VARIABLE}|\S+\({atoms.VARIABLE},\S+\).* (?:=>|<=) )"
_START_OF_LOG = r"(?m)^(?:Assuming \S+ as type relation|Starting the mining phase|Using \w+ as pruning metric)"
_LOG_AMONG_RULES = r"^(?:Using \d+ threads|Mining done|Total time|\d+ rules mined|Used Memory|[\w.-]+:<?https?://\S+$)"
_COUNTS_ONE_VARIABLE = r"^Counting on the (?:most functional|subject) variable"
_MOST_TABS_IN_LOG = 2  # a line with more tabs is a row of figures

_TEXT = pl.col("text")


def has_log(source: Input) -> bool:
    """Tell whether the file starts with AMIE's log."""
    return bool(re.search(_START_OF_LOG, source.head))


def recognises(source: Input) -> bool:
    """Tell whether the file has AMIE's log, its header, or rules with its variables."""
    head = source.head
    return has_log(source) or any(
        [re.search(_HEADER, head), re.search(_RULE, head), re.match(_RULE_WITHOUT_FIGURES, head)]
    )


def read(source: Input) -> Iterator[Listing]:
    """Give a listing for each tuple of variables that rules are counted on."""
    rows, log = _rules_and_log(source)
    is_as_anyburl = rows.height and not re.search(atoms.VARIABLE, rows["text"][0])
    if is_as_anyburl:  # with -ofmt anyburl, the ratio and its denominator are the PCA figures
        refuse_unused({"figures": source.options.figures}, "on AnyBURL's layout, whose columns are fixed")
        rules = head_first.rules_in(source, rows, ("pca-body-size", "count", "pca-confidence"))
        listing = Listing(head_first.split_atoms, atom_of=head_first.parse_atom, least_decimals=_LEAST_DECIMALS)
    else:
        rules = _cut_into_columns(source, rows, log)
        listing = Listing(atoms.split_atoms, atom_of=atoms.parse_atom, least_decimals=_LEAST_DECIMALS)
    rules = _without_uncomputed(rules)
    variables = head_variables(source, rules, listing.atom_of)

    if log["text"].str.contains(_COUNTS_ONE_VARIABLE).any():
        rules, variables = _on_one_variable(source, rules, variables)
    elif FUNCTIONAL_POSITION in rules:
        rules = rules.with_columns(_functional_position(rules, variables))
    return by_counted_variables(replace(listing, rules=rules), variables)


def _rules_and_log(source: Input) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Part the lines that are rules from the other lines. Raises InputError if a rule may have been damaged or lost."""
    lines = source.lines()
    is_rule = lines["text"].str.contains_any(["=> ", ") <="])
    is_header = _TEXT.str.contains("Rule\t", literal=True)
    headers = lines.filter(is_header)
    if headers.height:  # the log may show a rule as an example
        is_rule &= (lines["line"] > headers["line"][0]) | lines["text"].str.contains("\t", literal=True)
    rows = lines.filter(is_rule)
    log = lines.filter(~is_rule)

    is_late_log = _TEXT.str.contains(_LOG_AMONG_RULES)
    if rows.height:
        source.refuse(log, (pl.col("line") > rows["line"][0]) & ~is_late_log, "is not a rule")
    elif not has_log(source) and log.filter(is_header | is_late_log).is_empty():
        raise source.error("there is no rule here, and nothing of AMIE's log")
    source.refuse(log, ~is_header & (_TEXT.str.count_matches("\t") > _MOST_TABS_IN_LOG), "is not a rule")

    totals = log.select("line", _TEXT.str.extract(r"^(\d{1,15}) rules mined")).drop_nulls()
    for line, total in totals.iter_rows():
        if int(total) != rows.height:
            raise source.error(f"{total} rules were mined, but the file has {rows.height:,}", line)
    return rows, log


def _cut_into_columns(source: Input, rows: pl.DataFrame, log: pl.DataFrame) -> pl.DataFrame:
    """Give the sides and the figures of rules that are followed by their figures."""
    cells = rows["text"].str.split("\t")
    headers = log.filter(_TEXT.str.contains("Rule\t", literal=True))["text"]
    if source.options.figures:
        names = _names_of(source.options.figures.split(","))
    elif len(headers):
        names = _names_of(headers[0].partition("Rule\t")[2].split("\t"))
    else:
        names = _names_by_shape(source, rows)
    source.refuse(rows, cells.list.len() != len(names) + 1, f"does not have {len(names) + 1} cells between tabs")
    sides = _sides(cells.list.first())
    source.refuse(rows, sides["antecedent"].is_null() | sides["consequent"].is_null(), "is not a rule")
    figures = [cells.list.get(position).alias(name) for position, name in enumerate(names, 1)]
    return pl.DataFrame([rows["line"], *sides, *figures])


def _sides(rules: pl.Series) -> pl.DataFrame:
    """Cut `body => head`, or `head <= body` with commas between the atoms."""
    if rules.str.contains("=> ", literal=True).any():
        sides = (" " + rules).str.splitn(" => ", 2).struct.rename_fields(SIDES).struct.unnest()
    else:
        without_commas = rules.str.replace_all("), ", ") ", literal=True)
        sides = without_commas.str.splitn(" <=", 2).struct.rename_fields(SIDES[::-1]).struct.unnest()
    return sides.select(pl.all().str.strip_chars())


def _names_of(titles: list[str]) -> list[str]:
    titles = [title.strip().lower() for title in titles]
    name_of_title = dict(_NAME_OF_ANY_TITLE)
    if "positive examples" in titles:
        name_of_title["support"] = _SHARE_OF_GRAPH
    return list(dict.fromkeys(name_of_title.get(title, "-".join(title.split())) for title in titles))


def _names_by_shape(source: Input, rows: pl.DataFrame) -> list[str]:
    """Name the columns of a file without a header, by their number and by where the functional variable stands."""
    figures = rows["text"][0].split("\t")[1:] if rows.height else []
    if not figures:
        return []
    for names in _COLUMN_SETS:
        if len(names) == len(figures) and re.fullmatch(
            rf"{atoms.VARIABLE}|-\d+", figures[names.index(FUNCTIONAL_POSITION)]
        ):
            return names
    doubt = f"{source.name}, line {rows['line'][0]}: without AMIE's header, it is not clear what the columns are"
    if len(figures) == 1:
        offers = [Offer({"figures": title}, f"the figure is the {title}") for title in _KEPT_ALONE]
    else:
        offers = [Offer({"figures": "TITLES"}, "TITLES are AMIE's titles of the figures, with commas between")]
    raise OpenQuestion(doubt, offers)


def _without_uncomputed(rules: pl.DataFrame) -> pl.DataFrame:
    """Take out the figures that AMIE did not compute. AMIE prints such a size as -1 or 0, and divides by that."""
    for ratio, size in _DENOMINATOR_OF.items():
        if ratio in rules and size in rules:
            is_computed = ~pl.col(size).is_in(["-1", "-1.0", "0", "0.0"])
            rules = rules.with_columns(pl.when(is_computed).then(pl.col(ratio, size)).name.keep())
    return rules


def _functional_variable(rules: pl.DataFrame) -> pl.Series:
    """Give the name of each rule's functional variable. Newer versions print ?a as -1, ?b as -2, and so on."""
    name_of_number = {str(-number): letter for number, letter in enumerate(ascii_lowercase, 1)}
    return rules[FUNCTIONAL_POSITION].str.strip_chars().str.strip_prefix("?").replace(name_of_number)


def _functional_position(rules: pl.DataFrame, variables: pl.Series) -> pl.Expr:
    functional = _functional_variable(rules)
    names = variables.str.split(" ")
    return (
        pl.when(functional == names.list.first())
        .then(1)
        .when(functional == names.list.last())
        .then(2)
        .alias(FUNCTIONAL_POSITION)
    )


def _on_one_variable(source: Input, rules: pl.DataFrame, variables: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
    """Restate the rules of `-bias oneVar`, which count only the functional variable. Also gives that variable.

    The body and the head must still agree on the head's other variable. Two sides share only the variables that are
    counted, so the consequent becomes the whole rule.
    """
    if FUNCTIONAL_POSITION not in rules:
        raise source.error("the log says that one variable is counted, but no column says which")
    functional = _functional_variable(rules)
    source.refuse(
        rules, ~variables.str.split(" ").list.contains(functional), "is no variable of the head", FUNCTIONAL_POSITION
    )
    whole_rule = pl.concat_str(SIDES, separator="  ").str.strip_chars()
    consequent = pl.when(variables == functional).then("consequent").otherwise(whole_rule)
    # These measures count entities where the usual ones count pairs, so they get other names.
    new_names = {name: f"one-variable-{name}" for name in ("head-coverage", "pca-confidence", "pca-body-size")}
    return rules.with_columns(consequent=consequent).drop(FUNCTIONAL_POSITION).rename(
        new_names, strict=False
    ), functional
