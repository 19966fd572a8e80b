"""The figures of `evaluate` for a decision list."""

from typing import NamedTuple

import polars as pl


class Trial(NamedTuple):
    """What a decision list predicts for test data, beside what is true."""

    predicted: pl.Series
    """Each individual's predicted class, or null if no entry decides."""
    actual: pl.DataFrame
    """Pairs of an individual's `row` and a `class` that the individual has."""
    majority: str
    """The most frequent class of the training data."""
    is_training_data: bool


def scores(trial: Trial) -> pl.DataFrame:
    """Give a row for the list, a row for always predicting the majority class, and then the list's row for each class.

    In the first two rows, precision, recall and F1 are plain means over the classes that the test data has.
    """
    size = len(trial.predicted)
    by_class = _by_class(trial.predicted, trial.actual)
    by_majority = _by_class(pl.repeat(trial.majority, size, eager=True), trial.actual)
    return pl.concat(
        [
            _overall(by_class, "rules", size),
            _overall(by_majority, "majority", size),
            by_class.with_columns(predictor=pl.lit("rules")),
        ],
        how="diagonal_relaxed",
    ).select("predictor", "class", "rows", "predicted", "correct", "accuracy", "precision", "recall", "f1")


def _by_class(predicted: pl.Series, actual: pl.DataFrame) -> pl.DataFrame:
    predictions = predicted.to_frame("class").with_row_index("row").drop_nulls()
    pairs = {"rows": actual, "predicted": predictions, "correct": actual.join(predictions, on=["row", "class"])}
    counts = pl.concat([actual, predictions]).select("class").unique()
    for name, frame in pairs.items():
        counts = counts.join(frame.group_by("class").len(name), on="class", how="left")
    counts = counts.with_columns(pl.col(*pairs).fill_null(0).cast(pl.Int64))
    correct = pl.col("correct")
    figures = counts.with_columns(
        precision=correct / pl.col("predicted"),
        recall=correct / pl.col("rows"),
        f1=2 * correct / (pl.col("rows") + pl.col("predicted")),
    )
    return figures.fill_nan(None).sort("rows", "class", descending=[True, False])


def _overall(by_class: pl.DataFrame, predictor: str, size: int) -> pl.DataFrame:
    return by_class.select(
        pl.col("predicted", "correct").sum(),
        pl.col("precision", "recall", "f1").filter(pl.col("rows") > 0).fill_null(0).mean(),
        predictor=pl.lit(predictor),
        rows=pl.lit(size, pl.Int64),
        accuracy=pl.col("correct").sum() / size,
    )
