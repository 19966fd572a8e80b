"""The options of the classifier."""

from typing import Annotated

from xrm.plugin import CaseOptions, Option, Texts, default


class ClassifierOptions(CaseOptions):
    """Which column is predicted, from which columns, and by how long a list."""

    class_: Annotated[str, Option("The column to predict, by name or number.", placeholder="COLUMN")]
    max_rules: Annotated[int, Option("The most rules, not counting the default.", least=1)] = 20
    max_length: Annotated[int, Option("The most conditions in a rule.", least=1)] = 8
    column: Annotated[Texts, Option("Predict only from this column.", placeholder="COLUMN")] = default(())
    ignore: Annotated[Texts, Option("Leave this column out.", placeholder="COLUMN")] = default(())
    categorical: Annotated[
        Texts, Option("A column whose numbers are codes, and have no order.", placeholder="COLUMN")
    ] = default(())
