"""Cutting the sides of Weka's rules into `name=value` items. Weka quotes nothing, and names and values hold spaces."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

import polars as pl

from xrm.base.front_end import call
from xrm.base.messages import quoted
from xrm.data.tables.opening import arff_names
from xrm.errors import InputError
from xrm.formats.common.inputs import Input
from xrm.formats.common.words import mined_items
from xrm.kinds.itemsets import item_atom
from xrm.logic.formulas import Atom
from xrm.model.tables import SIDES

_OTHER_VALUE = r"=(?:[^t]|t[^ ,\]])"  # any value but the t of a flag


def split(source: Input, sides: pl.Series) -> pl.Series:
    """Give the items of each side, which is Apriori's `a=x b=y` or FPGrowth's `[a=x, b=y]:`."""
    separator = " "
    if sides.str.contains(r"^\[.*\]:$").all():
        separator = ", "
        sides = sides.str.strip_prefix("[").str.strip_suffix("]:")
    words = sides.str.split(separator)
    if words.explode().str.contains("=", literal=True).all():
        return words
    splitter = _Splitter(source, separator)
    word_lists = words.to_list()
    splitter.learn_from(word_lists)
    return pl.Series(list(map(splitter.items_in, word_lists)), dtype=pl.List(pl.String))


def atom_maker(source: Input, rules: pl.DataFrame) -> Callable[[str], Atom]:
    """Give the way from an item to its atom. If xrm reads the given ARFF file as flags, `bread=t` becomes `bread`."""
    if not source.options.arff or pl.concat(rules.select(SIDES).get_columns()).str.contains(_OTHER_VALUE).any():
        return item_atom
    try:
        data_items = set(mined_items(source.options.arff))
    except InputError:  # the file's header is still good for its names
        return item_atom

    def atom_of(item: str) -> Atom:
        flag = item.removesuffix("=t")
        return item_atom(flag if flag in data_items else item)

    return atom_of


def _anchors(words: list[str]) -> list[int]:
    """Give the positions of the words with an equals sign. Each item has one such word."""
    return [position for position, word in enumerate(words) if "=" in word]


class _Splitter:
    """Decides whether the words between two anchors, such as y and z in `a=x y z b=t`, end a value or start a name."""

    def __init__(self, source: Input, separator: str) -> None:
        self._source = source
        self._separator = separator
        self._names = set(arff_names(source.options.arff) if source.options.arff else ())
        self._endings: set[str] = set()  # the ends of known items, from the anchor on
        self._second_start = cache(self._find_second_start)

    def learn_from(self, sides: list[list[str]]) -> None:
        """Unless an ARFF file gave the names, note what is certain: a side's two ends, and anchors that touch."""
        if self._names:
            return
        for words in sides:
            anchors = _anchors(words)
            if not anchors:
                continue
            self._names.add(self._name_in(words[: anchors[0] + 1]))
            self._endings.add(self._separator.join(words[anchors[-1] :]))
            for first, second in pairwise(anchors):
                if second == first + 1:
                    self._endings.add(words[first])
                    self._names.add(self._name_in([words[second]]))

    def items_in(self, words: list[str]) -> list[str] | None:
        """Give the items of one side, or None if the side has none."""
        anchors = _anchors(words)
        if not anchors:
            return None
        starts = [first + self._second_start(tuple(words[first : second + 1])) for first, second in pairwise(anchors)]
        return [self._separator.join(words[start:end]) for start, end in pairwise([0, *starts, len(words)])]

    def _name_in(self, words: list[str] | tuple[str, ...]) -> str:
        return self._separator.join(words).partition("=")[0]

    def _find_second_start(self, words: tuple[str, ...]) -> int:
        """Give the position at which the second item starts, in the words from one anchor to the next."""
        possible = list(range(1, len(words)))
        by_name = [start for start in possible if self._name_in(words[start:]) in self._names]
        by_value = [start for start in possible if self._separator.join(words[:start]) in self._endings]
        by_both = [start for start in by_name if start in by_value]
        for starts in possible, by_name, by_value, by_both, self._by_habit(possible):
            if len(starts) == 1:
                return starts[0]
        raise self._source.error(
            f"in {quoted(self._separator.join(words))} it is not clear where a value ends and a name starts. "
            f"Run {call('convert', arff=...)} with the file that was mined"
        )

    def _by_habit(self, possible: list[int]) -> list[int]:
        """Give the loose words to the names if only names are known to have several words, and likewise for values."""
        in_names = any(self._separator in name for name in self._names)
        in_values = any(self._separator in ending for ending in self._endings)
        if in_names == in_values:
            return []
        return possible[:1] if in_names else possible[-1:]
