import polars as pl

from xrm.plugin import Format, Input, Listing


class Arrows(Format):
    """Below a line `#arrows`, rules such as `tea+jam -> bun 2 3`: the rule's count, then its antecedent's."""

    def recognises(self, source: Input) -> bool:
        return source.head.startswith("#arrows")

    def read(self, source: Input) -> list[Listing]:
        pattern = r"^(?<antecedent>\S+) -> (?<consequent>\S+) (?<count>\d+) (?<antecedent_count>\d+)$"
        rows = source.lines()[1:].with_columns(pl.col("text").str.extract_groups(pattern).struct.unnest())
        source.refuse(rows, pl.col("count").is_null(), "is not a rule")
        return [Listing(lambda sides: sides.str.split("+"), rules=rows.drop("text"))]
