"""The options of the miner of Horn rules. The defaults are AMIE's."""

from typing import Annotated

from xrm.plugin import FileOptions, Option, OptionalShare, ResultLimit, Share, Texts, default, option

MAX_ATOMS = 6
"""The most atoms in a rule. The shapes that a body can have multiply with each further atom."""

USUAL_HEAD_COVERAGE = 0.01
USUAL_HEAD_FACTS = 100
FEWEST_ATOMS = 2
"""A head, and a body of one atom."""


class HornOptions(ResultLimit, FileOptions):
    """Which rules may be asked for, and how good a rule must be."""

    min_head_coverage: Annotated[
        OptionalShare,
        Option(
            "The least share of its relation's facts that a rule predicts. 1%, unless a least count is given.",
            share=True,
            count_option="min_count",
        ),
    ] = default(None)
    min_count: Annotated[int | None, Option("The fewest facts that a rule predicts.", least=1)] = None
    min_head_facts: Annotated[
        int | None,
        Option("Predict only relations with this many facts. 100, unless a least count is given.", least=1),
    ] = None
    minconf: Annotated[Share, Option("The least standard confidence: 0.1 or 10%.", share=True)] = default(0.1)
    min_pca_confidence: Annotated[Share, Option("The least PCA confidence.", share=True)] = default(0.1)
    max_atoms: Annotated[int, Option("The most atoms in a rule, with its head.", least=2)] = 3
    paths: Annotated[bool, Option("Only rules that are one path or cycle, with each variable in two atoms.")] = False
    constants: Annotated[bool, Option("Let an atom name an entity in place of one variable.")] = False
    max_atoms_with_constants: Annotated[
        int | None,
        Option("The most atoms in a rule that has a constant. By default, as many as give few enough rules.", least=2),
    ] = None
    distinct: Annotated[
        bool, Option("Object identity: each variable differs from the rule's other variables and constants.")
    ] = False
    head: Annotated[Texts, Option("A relation to predict. By default, each that has enough facts.")] = default(())
    all_rules: Annotated[bool, Option("List the rules that are no better than a shorter rule, too.")] = False

    @property
    def head_coverage(self) -> float:
        """The least head coverage that is in force."""
        if self.min_head_coverage is not None:
            return self.min_head_coverage
        return USUAL_HEAD_COVERAGE if self.min_count is None else 0.0

    @property
    def head_facts(self) -> int:
        """The fewest facts of a relation that is predicted. A relation that the user names needs no more than one."""
        if self.min_head_facts is not None:
            return self.min_head_facts
        return USUAL_HEAD_FACTS if self.min_count is None and not self.head else 1

    def unused_options(self) -> dict[str, str]:
        if self.constants:
            return {}
        return {"max_atoms_with_constants": f"without {option('constants', True)}"}
