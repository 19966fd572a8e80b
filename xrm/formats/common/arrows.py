"""Rules that stand in one cell, with an arrow between their sides."""

import polars as pl

from xrm.formats.common.inputs import Input
from xrm.model.tables import SIDES

FORWARD = r"(?:=+>+|-+>+|[→⇒⟹⟶➔➜➡])"
BACKWARD = r"(?:<-+|[←⇐])"

_CUT = "\0"
# An item may hold an arrow too, as `age=>50` does. So the arrows that stand most clearly between two sides come first.
# The two groups are the parts of the sides that a pattern takes in.
_SPELLINGS = (
    (rf"([\]}})>])\s*{FORWARD}\s*([\[{{(<]|frozenset\()", SIDES),
    (rf"(^|\s){FORWARD}(\s)", SIDES),
    (rf"(){FORWARD}()", SIDES),
    (rf"(\s){BACKWARD}(\s|$)", SIDES[::-1]),
    (r"(?i)^if (.*) then( )", SIDES),
)


def with_sides(source: Input, rows: pl.DataFrame) -> pl.DataFrame:
    """Replace the column `rule` by `antecedent` and `consequent`. One spelling of the arrow must fit every row."""
    rules = rows["rule"].cast(pl.String).fill_null("")
    fewest_misfits = pl.repeat(True, rows.height, eager=True)
    for pattern, order in _SPELLINGS:
        is_misfit = rules.str.count_matches(pattern) != 1
        if not is_misfit.any():
            cut = rules.str.replace(pattern, f"${{1}}{_CUT}${{2}}")
            sides = cut.str.splitn(_CUT, 2).struct.rename_fields(order).struct.unnest()
            return rows.drop("rule").hstack(sides.select(pl.all().str.strip_chars()))
        if is_misfit.sum() < fewest_misfits.sum():
            fewest_misfits = is_misfit
    raise source.fault(rows.filter(fewest_misfits), "is not a rule with one arrow, such as a, b => c", "rule")
