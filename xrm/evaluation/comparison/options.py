"""The options of `xrm compare`. They stand apart so that `--help` stays quick."""

from typing import Annotated, Literal

from xrm.base.options import Option, Texts, default
from xrm.data.baskets.options import BasketOptions


class Comparing(BasketOptions):
    """What is compared, and how the data is read."""

    by: Annotated[Literal["confidence", "support"] | None, Option("Test only this figure; by default, both.")] = None
    top: Annotated[int | None, Option("Keep the N surest differences; 20 are printed by default.", least=0)] = None
    group: Annotated[Texts, Option("Compare only the groups with these labels.")] = default(())
