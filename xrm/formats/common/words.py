"""Sides whose items are parted by spaces, although an item's name may hold spaces too."""

from collections.abc import Collection

import polars as pl

from xrm.base.messages import quoted
from xrm.errors import Offer
from xrm.formats.common.inputs import Input
from xrm.formats.common.questions import OpenQuestion


def mined_items(path: str) -> list[str]:
    """Give the items of the data that was mined."""
    from xrm.data.baskets.reading import read_baskets

    return read_baskets(path).items.to_list()


def question(source: Input, side: str) -> OpenQuestion:
    """Ask where the names in a side end."""
    return OpenQuestion(
        f"{source.name}: in {quoted(side)}, only the data can tell where one name ends and the next starts",
        [
            Offer({"names": "DATA"}, "names may hold spaces; DATA is the file that was mined"),
            Offer({"split": "space"}, "each word is an item"),
        ],
    )


def first_doubtful(sides: pl.Series, words: pl.Series) -> str | None:
    """Give the first side in which two neighbouring words may be one name. `words` has each side's words.

    A name surely ends with a word that ends some side, and surely starts with a word that starts some side.
    """
    last_words = words.list.last().unique().implode()
    first_words = words.list.first().unique().implode()
    all_words = pl.DataFrame({"side": sides, "word": words}).explode("word").drop_nulls()
    word = pl.col("word")
    is_whole_name = (word.is_in(last_words) & word.is_in(first_words)) | word.str.contains(r"^\d+$|=")
    doubtful = all_words.filter(~is_whole_name)
    return doubtful["side"][0] if doubtful.height else None


def split_by_names(sides: pl.Series, names: Collection[str]) -> pl.Series:
    """Cut each side into these names. A side that can be cut in no way, or in several, gets null."""
    name_of_words = {tuple(name.split()): name for name in names}
    longest = max(map(len, name_of_words), default=0)

    def only_cutting(words: list[str]) -> list[str] | None:
        cuttings: list[list[list[str]]] = [[[]]]  # for each number of words, up to two ways to cut so many words
        for end in range(1, len(words) + 1):
            ways = []
            for start in range(max(end - longest, 0), end):
                name = name_of_words.get(tuple(words[start:end]))
                if name is not None:
                    ways += [[*earlier, name] for earlier in cuttings[start]]
            cuttings.append(ways[:2])
        return cuttings[-1][0] if len(cuttings[-1]) == 1 else None

    return pl.Series([only_cutting(side.split()) for side in sides], dtype=pl.List(pl.String))
