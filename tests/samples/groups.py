"""Sales in shops whose names are awkward for a table. One shop alone sells jam, and one has a single basket."""

import polars as pl

READING = {"id": "basket", "item": "item"}
_BASKETS_BY_SHOP = {
    'North, "old"=1': ["tea bun jam", "tea bun jam", "tea jam", "bun"],
    "NA": ["tea bun", "tea bun", "tea", "tea soup", "tea soup bun"],
    None: ["soup bun", "soup bun", "tea"],
    "007": ["tea"],
}
SALES = pl.DataFrame(
    {"basket": f"{shop} {number}", "-shop": shop, "day": "Monday", "item": item}
    for shop, baskets in _BASKETS_BY_SHOP.items()
    for number, basket in enumerate(baskets)
    for item in basket.split()
)
