"""The options of the relational miner."""

from typing import Annotated, Literal

from xrm.plugin import FileOptions, Option, Share, Texts, default, option

from ..thresholds import SupportOptions

MAX_ATOMS = 8
"""The most atoms in a query. Comparing two queries can take a step for every order of their atoms."""
AUTO = "auto"
"""Stands for the joins or the constants that the miner would assume."""


class RelationalOptions(SupportOptions, FileOptions):
    """Who is counted, which queries may be asked, and which rules are wanted."""

    referential: Annotated[str, Option("Who is counted, such as 'buyer(x) :- Sale(cid: x)'.", placeholder="VIEW")]
    max_atoms: Annotated[int, Option("The most atoms in a query.", least=1)] = 2
    max_rule_atoms: Annotated[
        int | None,
        Option("The most atoms in a rule's two sides. By default, as many as give few enough rules.", least=2),
    ] = None
    minconf: Annotated[Share, Option("The least confidence: 0.5 or 50%.", share=True)] = default(0.5)
    minlift: Annotated[float | None, Option("The least lift.", least=0)] = None
    consequent: Annotated[
        str | None, Option("The one consequent, such as 'Cust(cid: x, job: \"nurse\")'.", placeholder="QUERY")
    ] = None
    join: Annotated[Texts, Option("Columns that join, as Sale.pid=Prod.id; 'auto' adds the joins that xrm finds.")] = (
        default(())
    )
    constant: Annotated[
        Texts, Option("A column whose values rules may name; 'auto' adds xrm's own choice.", placeholder="COLUMN")
    ] = default(())
    max_values: Annotated[
        int, Option("By default, rules name the values of columns with at most N values.", least=0)
    ] = 50
    bins: Annotated[
        int | None, Option("How many equally full ranges to cut a numeric column into; 4 by default.", least=2)
    ] = None
    cuts: Annotated[
        Texts, Option("A column's cut points, as Cust.age=18,65; none to keep its values.", placeholder="COLUMN=CUTS")
    ] = default(())
    distinct: Annotated[bool, Option("Give different variables of a query different values.")] = False
    ignore: Annotated[Texts, Option("Leave this table, or this Table.column, out.")] = default(())
    rules: Annotated[bool, Option("Find rules as well as queries.")] = True
    significant: Annotated[
        Share, Option("Drop rules that chance explains, by Fisher's exact test at this level.", share=True)
    ] = default(0.05)
    correction: Annotated[
        Literal["holm", "bh", "bonferroni", "none"],
        Option("How to correct the significance level for testing many rules."),
    ] = "none"
    all_rules: Annotated[bool, Option("List the rules that restate others, or that chance explains, too.")] = False

    @property
    def assumes_joins(self) -> bool:
        """Whether the miner looks for joins itself, beside any that are given."""
        return not self.join or AUTO in self.join

    @property
    def assumes_constants(self) -> bool:
        """Whether the miner looks for columns of constants itself, beside any that are given."""
        return not self.constant or AUTO in self.constant

    def unused_options(self) -> dict[str, str]:
        unused = {}
        if self.consequent is not None:
            unused["max_rule_atoms"] = f"with {option('consequent')}, where {option('max_atoms')} bounds the antecedent"
        if not self.assumes_constants:
            unused["max_values"] = f"where {option('constant')} names the columns, and none is 'auto'"
        if self.all_rules:
            unused |= dict.fromkeys(["significant", "correction"], f"with {option('all_rules')}")
        if not self.rules:
            about_rules = [
                "minconf",
                "minlift",
                "max_rule_atoms",
                "consequent",
                "significant",
                "correction",
                "all_rules",
            ]
            unused |= dict.fromkeys(about_rules, f"with {option('rules', False)}")
        return unused
