"""The classifier as scikit-learn estimators, which take frames with text columns and missing values as they are."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from xrm.analysis.classifying import firings, first_firing
from xrm.base.lists import Floats, Ints, Mask
from xrm.data.tables.cases import CaseOptions, Cases
from xrm.data.tables.cells import as_typed, objects_as_text
from xrm.data.tables.frames import as_frame
from xrm.data.tables.lookalikes import plain_column
from xrm.data.tables.opening import open_data
from xrm.data.tables.sheet import stripped
from xrm.errors import InputError
from xrm.kinds.cases import CaseKind
from xrm.kinds.decisions import OTHERWISE, entries
from xrm.mining import gate, plugins
from xrm.model.document import Document

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
    from sklearn.utils import check_array, check_consistent_length, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("xrm.sklearn needs scikit-learn 1.6 or later: pip install scikit-learn") from error

__all__ = ["RuleClassifier", "RuleFeatures"]

_TIE_BREAK = 1e-9  # of one row; where classes tie, this makes the list's own class the likeliest


class _RuleLearner(BaseEstimator):  # type: ignore[misc]
    """What both estimators share: learning a decision list, and finding the rows for which each rule fires."""

    def __init__(self, max_rules: int = 20, max_length: int = 8, categorical: Sequence[str] = ()) -> None:
        self.max_rules = max_rules
        self.max_length = max_length
        self.categorical = categorical

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.target_tags.required = True
        return tags

    def _learn(self, X: Any, y: Any) -> tuple[pl.DataFrame, NDArray[Any], Ints]:
        """Mine the list. Give the rows as a frame, the classes in order, and each row's position among the classes."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        frame = self._frame_of(X, reset=True)
        labels = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(X, labels)
        if labels.dtype == object and None in labels.tolist():  # scikit-learn refuses only NaN
            raise ValueError("y has a missing value. Leave out the rows that have no class")
        check_classification_targets(labels)
        classes, class_of_row = np.unique(labels, return_inverse=True)

        class_column = str(getattr(y, "name", None) or "class")
        while class_column in frame.columns:
            class_column += "_"
        names = pl.Series(class_column, _names_of(classes))
        options = {"max_rules": self.max_rules, "max_length": self.max_length, "categorical": self.categorical}
        try:
            self._miner = plugins.load(plugins.find(CaseKind.miner)).of({"class_": class_column, **options})
            self._mined = self._miner.mine(frame.with_columns(names.gather(class_of_row)))
        except InputError as error:
            raise ValueError(str(error)) from error
        case_list = CaseKind(self._mined).case_list(self._mined.decision_lists[0])
        assert case_list is not None
        self.n_rules_ = len(case_list.antecedents)
        self._antecedents = case_list.antecedents
        self._outcomes = np.array([names.index_of(name) for name in case_list.classes])
        return frame, classes, class_of_row

    @property
    def document_(self) -> Document:
        """The list as a document. The checks run only now, since on a small table they take as long as the search."""
        check_is_fitted(self)
        return gate.checked_result(self._miner, self._mined)

    @property
    def rules_(self) -> pl.DataFrame:
        """The rules in order and then the default, with how many training rows each decides and gets right."""
        check_is_fitted(self)
        table = entries(self._mined, self._mined.decision_lists[0])
        return table.select("rule", "because", "class", "probability", "decides", "correct")

    def _frame_of(self, X: Any, *, reset: bool) -> pl.DataFrame:
        """Check the input as scikit-learn does, but keep each column's own type. Columns are matched by position."""
        is_frame = hasattr(X, "columns")
        if not is_frame:
            has_types = hasattr(X, "dtype") or not isinstance(X, Sequence)
            X = check_array(X if has_types else np.array(X, object), dtype=None, ensure_all_finite=False)
        elif 0 in X.shape:
            raise ValueError(f"Found a frame of the shape {X.shape}, while at least one row and one column are needed")
        validate_data(self, X, reset=reset, skip_check_array=True)
        given_names = getattr(self, "feature_names_in_", [""] * self.n_features_in_)
        names = [name.strip() or f"x{number}" for number, name in enumerate(given_names)]
        if not is_frame:
            columns = [objects_as_text(cells.tolist()) if cells.dtype.kind in "OS" else cells for cells in X.T]
            return pl.DataFrame(dict(zip(names, columns, strict=True)))
        frame = as_frame(X)
        assert frame is not None
        frame = frame[:, : len(names)]  # a pandas index comes last, and is no feature
        return frame.rename(dict(zip(frame.columns, names, strict=True)))

    def _new_frame(self, X: Any) -> pl.DataFrame:
        check_is_fitted(self)
        return self._frame_of(X, reset=False)

    def _firings(self, frame: pl.DataFrame) -> Iterator[Mask]:
        options = CaseOptions()
        tested = {condition.column for conditions in self._antecedents for condition in conditions}
        # The first column stays in any case, since a frame without columns has no rows.
        frame = frame[:, [at for at, name in enumerate(frame.columns) if at == 0 or name in tested]]
        try:
            yield from firings(Cases(open_data(frame, options), options), self._antecedents, is_typed=False)
        except InputError as error:
            raise ValueError(str(error)) from error

    def _deciders(self, frame: pl.DataFrame) -> Ints:
        return first_firing(self._firings(frame), frame.height)


class RuleClassifier(ClassifierMixin, _RuleLearner):  # type: ignore[misc]
    """A short decision list, as `xrm mine classifier` finds it.

    Args:
        max_rules: The most rules, not counting the default.
        max_length: The most conditions in a rule.
        categorical: The columns whose numbers are codes, and have no order. An array's columns are x0, x1 and so on.

    Attributes:
        classes_: The classes, in the order of `predict_proba`'s columns.
        document_: The list as an `xrm.Document`, to write, verify or export.
        n_rules_: The number of rules, without the default.
        rules_: The list as a polars frame.

    Example:
        >>> import polars as pl
        >>> from xrm.sklearn import RuleClassifier
        >>> X = pl.DataFrame({"sky": ["sun", "rain", None] * 4})
        >>> model = RuleClassifier().fit(X, ["out", "in", "out"] * 4)
        >>> model.predict(pl.DataFrame({"sky": ["rain", "snow"]})).tolist()
        ['in', 'out']
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the list from a frame or an array, and from each row's class."""
        frame, self.classes_, class_of_row = self._learn(X, y)
        counts = np.zeros((len(self._outcomes), len(self.classes_)))
        np.add.at(counts, (self._deciders(frame), class_of_row), 1)
        rivals = np.count_nonzero(counts == counts.max(axis=1, keepdims=True), axis=1)
        counts[np.arange(len(counts)), self._outcomes] += np.where(rivals > 1, _TIE_BREAK, 0)
        self._probabilities = counts / counts.sum(axis=1, keepdims=True)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Give each row's class."""
        deciders = self.apply(X)
        return np.asarray(self.classes_[self._outcomes[deciders]])

    def predict_proba(self, X: Any) -> Floats:
        """Give each class's share of the training rows that each row's deciding rule decided."""
        deciders = self.apply(X)
        return np.asarray(self._probabilities[deciders])

    def apply(self, X: Any) -> Ints:
        """Give the position in `rules_` of the rule that decides each row."""
        return self._deciders(self._new_frame(X))


class RuleFeatures(TransformerMixin, _RuleLearner):  # type: ignore[misc]
    """A column of 0 and 1 for each rule of a decision list, and a last column for the rows where no rule fires.

    A rule's column is 1 wherever the rule's conditions hold, whether or not an earlier rule fires too. The arguments,
    `document_` and `rules_` are those of `RuleClassifier`.

    Example:
        >>> import polars as pl
        >>> from xrm.sklearn import RuleFeatures
        >>> X = pl.DataFrame({"sky": ["sun", "rain", None] * 4})
        >>> RuleFeatures().fit(X, ["out", "in", "out"] * 4).get_feature_names_out().tolist()
        ['sky=rain', 'otherwise']
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the rules from a frame or an array, and from each row's class."""
        self._learn(X, y)
        return self

    def transform(self, X: Any) -> Floats:
        """Tell for each row which rules fire."""
        frame = self._new_frame(X)
        features = np.zeros((frame.height, self.n_rules_ + 1))
        for position, fires in enumerate(self._firings(frame)):
            features[:, position] = fires
        features[:, -1] = ~features.any(axis=1)
        return features

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[np.object_]:
        """Name each column by its rule's conditions. `input_features` can name the columns of an array."""
        check_is_fitted(self)
        renamed = {}
        if input_features is not None:
            if list(input_features) != list(getattr(self, "feature_names_in_", input_features)):
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise ValueError(f"input_features should have length equal to the {self.n_features_in_} features")
            if not hasattr(self, "feature_names_in_"):
                renamed = {f"x{number}": name for number, name in enumerate(input_features)}
        names = []
        for conditions in self._antecedents:
            named = [each._replace(column=renamed.get(each.column, each.column)) for each in conditions]
            names.append(", ".join(map(str, named)))
        return np.array([*names, OTHERWISE], object)


def _names_of(classes: NDArray[Any]) -> list[str]:
    """Spell the classes as the document will. Where two would then be one class, or one no class, each is quoted."""
    names = as_typed(plain_column(stripped(objects_as_text(classes.tolist()))))
    if names.has_nulls() or names.is_duplicated().any():
        return [ascii(label) for label in classes.tolist()]
    return names.to_list()
