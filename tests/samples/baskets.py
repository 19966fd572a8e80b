"""The same baskets, in each layout that files have."""

import csv
import io

from tests.conftest import EXAMPLES

BASKETS = [sorted(line.split(",")) for line in (EXAMPLES / "bike-shop.csv").read_text().splitlines()[:60]]
BASKETS += [["007", "NA", "null"], ['12" wheel', "nuts, bolts", "écrou"]]
ITEMS = sorted({item for basket in BASKETS for item in basket})
LONG = [["order", "item"], *([f"{n:03}", item] for n, basket in enumerate(BASKETS) for item in basket)]
ONEHOT = [ITEMS, *([int(item in basket) for item in ITEMS] for basket in BASKETS)]
WIDTH = max(map(len, BASKETS))
PADDED = [basket + [""] * (WIDTH - len(basket)) for basket in BASKETS]


def text(rows, separator=",", **more):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **more).writerows(rows)
    return out.getvalue()


SALES = "Member,Date,Thing\n" + "".join(f"{n // 3},0{n % 2 + 1}-07-2015,{item}\n" for n, item in enumerate(ITEMS[2:14]))
