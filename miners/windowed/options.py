"""The options of the windowed miner, and of locating its rules in new data."""

from typing import Annotated, Literal

from xrm.plugin import FileOptions, Option, OptionalShare, Share, default, option

from ..thresholds import SupportOptions


class ExampleOptions(FileOptions):
    """The options that turn a table into examples and their windows."""

    positive: Annotated[str | None, Option("The one label to find. By default, every label.", placeholder="LABEL")] = (
        None
    )
    window: Annotated[int, Option("How many consecutive frame numbers a window spans.", least=1)] = 10
    example: Annotated[str, Option("The column that tells examples apart.", placeholder="COLUMN")] = "example"
    frame: Annotated[str, Option("The column of frame numbers.", placeholder="COLUMN")] = "frame"
    symbol: Annotated[str, Option("The column of symbols.", placeholder="COLUMN")] = "symbol"
    label: Annotated[str, Option("The column of labels.", placeholder="COLUMN")] = "label"
    label_separator: Annotated[str | None, Option("What separates several labels inside one cell.")] = None
    ordered_labels: Annotated[bool, Option("An example lists its labels in the order in which they occur.")] = False
    by_row: Annotated[bool, Option("Take each example's rows as its frames, in the order of the data.")] = False
    unlabelled: Annotated[
        Literal["negative", "skip"] | None, Option("What to make of an example that has no label.")
    ] = None

    def unused_options(self) -> dict[str, str]:
        unused = {}
        if self.by_row:
            unused["frame"] = f"with {option('by_row', True)}"
        if self.positive is not None:
            unused["ordered_labels"] = "for one positive label"
        return unused


class WindowedOptions(SupportOptions, ExampleOptions):
    """All the options of the windowed miner."""

    min_positives: Annotated[
        OptionalShare,
        Option("The least share of the positive examples that a rule covers.", share=True),
    ] = default(None)
    minconf: Annotated[Share, Option("The least confidence.", share=True)] = default(0.5)
    balanced: Annotated[bool, Option("Weight both classes equally in the confidence that a rule needs.")] = False
    max_length: Annotated[int | None, Option("The most symbols in a set.", least=1)] = None


class LocateOptions(ExampleOptions):
    """The options of locating stored rules in new examples."""

    responses: Annotated[bool, Option("Give every window's response, not just the best window's.")] = False

    def unused_options(self) -> dict[str, str]:
        unused = {"unlabelled": "on new data"}
        if self.positive is not None:
            unused |= dict.fromkeys(["label", "label_separator"], "on new data, whose labels are not read")
        return super().unused_options() | unused
