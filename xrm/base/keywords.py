"""The declared options as type checkers and editors see them: the keywords of the public functions.

Generated from the Options classes by `python -m tests.api.keywords`. Change those classes, and not this file.
"""

from typing import Literal, TypedDict

from xrm.base.options import GivenShare, GivenTexts


class ResultKeywords(TypedDict, total=False):
    size: int | None
    """How many individuals, such as baskets, were counted."""
    precision: int | None
    """The decimals that the source's ratios were rounded to."""
    encoding: str | None
    """The source's text encoding, if it is not UTF-8."""
    sheet: str | None
    """The sheet of a workbook."""
    figures: str | None
    """Borgelt's -v format, such as '(%a/%b, %C)'; pyfim's report; or AMIE's column titles."""
    arff: str | None
    """For Weka's output: the ARFF file, to tell names from values."""
    names: str | None
    """For SPMF's or Borgelt's output: the data that was mined, to tell where names end."""
    antecedent: GivenTexts
    """The column of antecedents, by name or number; or each item's column."""
    consequent: GivenTexts
    """The column of consequents; or each item's column."""
    rule: str | None
    """The column of whole rules, each with an arrow."""
    items: GivenTexts
    """The column of itemsets; or each item's column."""
    support: str | None
    """The column of supports, as fractions or percentages."""
    confidence: str | None
    """The column of confidences."""
    lift: str | None
    """The column of lifts."""
    count: str | None
    """The column of supports as numbers of baskets."""
    antecedent_support: str | None
    """The column of the antecedents' own supports."""
    line: GivenTexts
    """A line's template: '{antecedent} -> {consequent} {} {confidence}'."""
    percent: GivenTexts
    """A figure that is a percentage. The figures that are not named are then fractions."""
    split: str | None
    """What separates the items of a set, if not a comma; or 'space'."""
    separator: str | None
    """What separates cells: one character, or 'tab' or 'space'."""
    max_gap: float | None
    """For sequential patterns: the most time from step to step that was allowed."""
    window: float | None
    """For SPMF's episodes: the window they were mined with."""
    table: GivenTexts
    """For Desbordante's or Metanome's results: a table that was profiled."""
    header: bool | None
    """Whether the first row of a profiled table names the columns."""
    error: GivenShare | None
    """The error that the profiler allowed."""
    error_measure: Literal["g1", "g3"] | None
    """The measure of an FD's or a key's error; g1 by default."""
    missing: Literal["equal", "distinct", "skipped"] | None
    """How the profiler took missing values."""


class FilterKeywords(TypedDict, total=False):
    where: GivenTexts
    """A condition on measures, such as 'lift > 2 and count >= 10'."""
    has: GivenTexts
    """An item, predicate or constant that the rule must have. a|b is either; col=* is any value."""
    lacks: GivenTexts
    """An item that the rule may not have."""
    antecedent_has: GivenTexts
    """An item that the antecedent must have."""
    antecedent_lacks: GivenTexts
    """An item that the antecedent may not have."""
    consequent_has: GivenTexts
    """An item that the consequent must have."""
    consequent_lacks: GivenTexts
    """An item that the consequent may not have."""
    xpath: str | None
    """An XPath that selects rules or queries."""
    only: Literal["itemsets", "horn"] | None
    """Keep only results of this kind."""
    referential: str | None
    """Keep only the results of the group or referential with this id or label."""
    non_redundant: bool
    """Drop a rule if a more general rule is as confident."""
    best_direction: bool
    """Of A => B and B => A, keep the more confident."""
    significant: GivenShare | None
    """Drop rules that chance explains, by Fisher's exact test at this level, such as 0.01."""
    correction: Literal["holm", "bh", "bonferroni", "none"]
    """How to correct the significance level for testing many rules."""
    tests: int | None
    """How many tests to correct for; by default, the document's rules."""
    top: int | None
    """Of what is left, keep the best N."""
    by: str | None
    """The measure that says which rules are best; lift by default."""
    queries: bool
    """Filter the itemsets or queries, and leave the rules out."""


class FileKeywords(TypedDict, total=False):
    separator: str | None
    """What separates cells: one character, or 'tab' or 'space'."""
    header: bool | None
    """Whether the first row names the columns."""
    skip_rows: int | None
    """Lines to pass over at the top, such as a title."""
    encoding: str | None
    """The text encoding, if it is not UTF-8."""
    decimal: Literal[".", ","] | None
    """The decimal mark of numeric columns."""
    sheet: str | None
    """The sheet of a workbook."""


class BasketKeywords(FileKeywords, total=False):
    layout: Literal["baskets", "long", "onehot", "table"] | None
    """The data's shape, if xrm takes the wrong one. baskets: a basket per line. long: an item per line. onehot: a 0/1
    column per item. table: each cell is an item column=value."""
    id: GivenTexts
    """A column that tells baskets apart, by name or number."""
    item: str | None
    """The column of items, where each row has one item."""
    split: str | None
    """What separates several items inside one cell."""
    trim: str | None
    """Characters to trim from both ends of each item, besides spaces."""
    skip_missing_ids: bool | None
    """Leave out rows that have an item but no id."""
    fill_ids: bool | None
    """Give a row without an id the id of the row above."""
    skip_empty: bool | None
    """Leave out baskets that have no item."""
    missing: GivenTexts
    """A word that stands for no value, such as NULL."""
    quantities: bool | None
    """Read a column per item, whose cell counts if above zero."""
    fold_case: bool | None
    """Put items in lower case, with single spaces."""
    column: GivenTexts
    """Use only this column."""
    ignore: GivenTexts
    """Leave this column out."""
    bins: int | None
    """How many equally full ranges to cut a numeric column into; 4 by default."""
    cuts: GivenTexts
    """Where to cut a numeric column, as age=18,65. zip= keeps the column's values."""
    rows: GivenTexts
    """Use only the rows that meet a condition, such as 'Quantity > 0'."""
    group_by: GivenTexts
    """A column whose values divide the baskets into groups."""
    hierarchy: str | None
    """A file of items, each followed by its categories."""
    category: GivenTexts
    """A column with the category of each row's item."""


class DataKeywords(BasketKeywords, total=False):
    time: str | None
    """For sequences: the column of times or positions."""
    by_row: bool | None
    """For sequences: take the rows in their order, each as a step."""
    lines: bool | None
    """For sequences: each line is a sequence, and each word a step."""


class CompareKeywords(BasketKeywords, total=False):
    by: Literal["confidence", "support"] | None
    """Test only this figure; by default, both."""
    top: int | None
    """Keep the N surest differences; 20 are printed by default."""
    group: GivenTexts
    """Compare only the groups with these labels."""


class InductionKeywords(BasketKeywords, total=False):
    minconf: GivenShare
    """The least confidence, or how often a rule must be right: 0.5 or 50%."""
    minlift: float | None
    """The least lift. A lift of 1 is no better than chance."""
    max_length: int | None
    """The most items in an itemset, and so in a rule."""
    max_consequent: int
    """The most items in a consequent, which is a rule's right side."""
    antecedent_has: GivenTexts
    """An item that each antecedent must have. a|b is either; col=* is any value."""
    antecedent_lacks: GivenTexts
    """An item that no antecedent may have."""
    consequent_has: GivenTexts
    """An item that each consequent must have."""
    consequent_lacks: GivenTexts
    """An item that no consequent may have."""
    max_results: int
    """Stop with an error beyond this many results."""
    closed: bool
    """The file has every closed itemset above its threshold, so other counts follow."""
    subsets: bool
    """Make rules from the listed itemsets' subsets too."""
    size: int | None
    """How many baskets were counted, if the file does not say."""


class ApplyKeywords(BasketKeywords, total=False):
    top: int
    """For baskets: the most items to recommend for each basket."""
    by: str
    """For baskets: the measure that ranks the rules."""
    unseen: int | None
    """For Horn rules: wrong predictions to add to each rule's confidence; 5 by default."""
    reflexive: bool
    """For Horn rules: keep predictions whose subject is their object."""
    subject: str | None
    """For Horn rules: give only facts with this subject, as in (s, p, ?)."""
    relation: str | None
    """For Horn rules: give only facts of this relation."""
    object: str | None
    """For Horn rules: give only facts with this object, as in (?, p, o)."""
    time: GivenTexts
    """The column of times, if xrm cannot tell; or a column of dates and a column of clock times."""
    timed: bool
    """Sort by the time, and break at gaps. Otherwise rows are slots as they stand."""
    step: float | None
    """The time between samples; seconds, for dates."""
    holdout: GivenShare | None
    """The last share of the trace, kept for a backtest."""
    ahead: int | None
    """Forecast each slot up to this many ahead.  [default: 1]"""
    change_weight: float | None
    """What a foreseen change is worth, beside 1 for a state that stays.  [default: 1.15]"""
    calibration: bool
    """Compare the forecasts' probabilities with what came true."""
    backtest: bool
    """Score the predictions on the trace's holdout, or on its last 20%."""
    steps: bool
    """Give the prediction after every slot, not just after the last."""
    probabilities: bool
    """Give every state's probability; in a backtest, score them too."""
    reasons: bool
    """List every rule behind the latest forecast, with the rule's weight."""
    positive: str | None
    """The one label to find. By default, every label."""
    window: int
    """How many consecutive frame numbers a window spans."""
    example: str
    """The column that tells examples apart."""
    frame: str
    """The column of frame numbers."""
    symbol: str
    """The column of symbols."""
    label: str
    """The column of labels."""
    label_separator: str | None
    """What separates several labels inside one cell."""
    ordered_labels: bool
    """An example lists its labels in the order in which they occur."""
    by_row: bool
    """Take each example's rows as its frames, in the order of the data."""
    unlabelled: Literal["negative", "skip"] | None
    """What to make of an example that has no label."""
    responses: bool
    """Give every window's response, not just the best window's."""


class EvaluateKeywords(BasketKeywords, total=False):
    allow_training_data: bool
    """Score even on the data that the rules were mined on."""
    decision_list: str | None
    """The id of the decision list, if there are several."""
    time: GivenTexts
    """The column of times, if xrm cannot tell; or a column of dates and a column of clock times."""
    timed: bool
    """Sort by the time, and break at gaps. Otherwise rows are slots as they stand."""
    step: float | None
    """The time between samples; seconds, for dates."""
    holdout: GivenShare | None
    """The last share of the trace, kept for a backtest."""
    ahead: int | None
    """Forecast each slot up to this many ahead.  [default: 1]"""
    change_weight: float | None
    """What a foreseen change is worth, beside 1 for a state that stays.  [default: 1.15]"""
    calibration: bool
    """Compare the forecasts' probabilities with what came true."""
    by: str | None
    """For Horn rules: the measure to rank by, such as pca-confidence; confidence by default."""
    unseen: int | None
    """For Horn rules: wrong predictions to add to each rule's confidence; 5 by default."""
    reflexive: bool
    """For Horn rules: keep predictions whose subject is their object."""
    top: int
    """For Horn rules: the last rank that counts."""
    ties: Literal["even", "frequency"]
    """For Horn rules: whether tied entities share their ranks, or the one in more training triples wins."""
    per: Literal["relation", "direction"] | None
    """For Horn rules: score each relation, or each direction, apart."""
    seed: int
    """For baskets: another seed hides other items."""
