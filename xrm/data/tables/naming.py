"""What a column's name says about the column."""

import re

_BASKET_WORDS = (
    "transaction|trans|txn|tx|order|basket|invoice|receipt|cart|session|visit|bill"  # what one basket is called
)
_PERSON_WORDS = "customer|member|user|respondent|participant"
_ID_NAME = re.compile(rf"(?:{_BASKET_WORDS}|{_PERSON_WORDS})s?(?:id|no|nr|num|number|key)?|t?id|index|row|no|unnamed0|")
_ITEM_NAME = re.compile(
    r"(?:transaction|basket)?(?:item|product|article|sku|good|purchase)s?(?:id|no|name|code|description)?"
    r"|description|stockcode"
)
_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*")


def _vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These wider vocabularies are weaker evidence than a whole name, so they mostly rank offers.
BASKETS = frozenset(_BASKET_WORDS.split("|")) | _vocabulary(
    "ticket check sale checkout playlist encounter bon beleg "
    "bestellung auftrag rechnung commande facture pedido factura"
)
PEOPLE = frozenset(_PERSON_WORDS.split("|")) | _vocabulary("cust client buyer household patient student account kunde")
ITEMS = _vocabulary(
    "item lineitem product prod article sku stock good description desc dish movie track song page course drug tag "
    "diagnosis upc ean barcode artikel produkt ware produit producto articulo"
)
KEYS = _vocabulary("id no nr num number key code ref reference uuid nummer")
LABELS = _vocabulary("name title description desc label bezeichnung")
GROUPINGS = _vocabulary("type category group class kind status family department brand method channel line priority")
AMOUNTS = _vocabulary("quantity qty price amount total cost count value discount tax weight rating menge preis")
_OTHER_COLUMN_WORDS = _vocabulary(
    "date time timestamp year month day age sex gender city town country region state address zip email phone job role "
    "store shop person employee manager parent child source target src dst from to subject relation predicate object "
    "head tail author color colour size level score grade event symbol frame example column col field node who what"
)
_COLUMN_WORDS = BASKETS | PEOPLE | ITEMS | KEYS | LABELS | GROUPINGS | AMOUNTS | _OTHER_COLUMN_WORDS
_SHORT_KEY = re.compile(r"[b-df-hj-np-tv-z]{1,2}id")  # cid, pid; a vowel before "id" would let in names like "enid"
_ANY_WORDS = "|".join(sorted(_COLUMN_WORDS, key=len, reverse=True))
_JOINED_WORDS = re.compile(rf"({_ANY_WORDS})s?({_ANY_WORDS})?")


def folded(name: str) -> str:
    """Keep only a name's letters and digits, in lower case, so that Order_ID is orderid."""
    return re.sub(r"[\W_]", "", name.casefold())


def names_an_id(name: str) -> bool:
    """Tell whether the whole name is one that people give to the ids of baskets or rows."""
    letters = folded(name)
    if not letters:
        return name in ("", "#")
    return bool(_ID_NAME.fullmatch(letters))


def names_an_item(name: str) -> bool:
    """Tell whether the whole name is one that people give to a column of items."""
    return bool(_ITEM_NAME.fullmatch(folded(name)))


def words_of(name: str) -> list[str]:
    """Split a name into lower-case words: `SalesOrderNo`, `sales_order_no` and `SALES ORDERNO` give the same three."""
    words: list[str] = []
    for word in map(str.casefold, _WORD.findall(name)):
        known = _JOINED_WORDS.fullmatch(word)
        words += filter(None, known.groups()) if known else [word]
    return words


def is_usual_name(name: str) -> bool:
    """Tell whether people often call a column so, as they do `city`, `pid` or `maker_id`."""
    words = words_of(name)
    if not words:
        return False
    has_usual_ending = len(words) > 1 and words[-1] in KEYS | LABELS
    return has_usual_ending or _COLUMN_WORDS.issuperset(words) or bool(_SHORT_KEY.fullmatch(name.casefold()))
