"""Damaged input may raise only xrm's own errors. XRM_FUZZ_ROUNDS makes the run longer."""

import logging
import os
import random
import re
from contextlib import suppress

import pytest

import xrm
from tests.conftest import EXAMPLES
from tests.formats.samples import AMIE, ONE_RULE, WEKA
from xrm.xml import pieces

ROUNDS = int(os.environ.get("XRM_FUZZ_ROUNDS", 150))
SPICES = [
    *"\n\t ,;:\"'`()[]{}<>=#?%&\\/.-0é\0",
    "1e999",
    "-1",
    "NaN",
    "9" * 25,
    " NOT ",
    "==>",
    "<!--",
    "<![CDATA[",
    "\r",
    "\ufeff",
    "²",
]
RESULTS = [
    *((name.partition(",")[0], text) for name, text in ONE_RULE.items()),
    ("spmf", "1 2 ==> NOT 3 #SUP: 2 #CONF: 0.5 #SID: 1 2\n4 #SUP: 3 #UTIL: 9\n"),
    ("borgelt", "a b (28.5714)\na (42.8571)\n"),
    (
        "weka",
        "Instances: 7\n"
        + WEKA.format("1. a=t b c=t 3 ==> d e=t 2 <conf:(0.67)> lift:(1.17) lev:(0.04) [0] conv:(0.64)")
        + "Large Itemsets L(1):\na=t 4\n",
    ),
    ("amie", AMIE.format("?f  <lives>  ?b  ?a  <parent>  ?f   => ?a  <lives>  ?b")),
    ("amie", "p(?a,?b)  => q(?a,c)\t0.1\t0.5\t1\t1\t2\t1\t?a\n"),
    ("anyburl", "2\t1\t0.5\tp(X,Y) <= q(X,A), r(A,Y)\n4\t1\t0.25\tp(X,c) <= \n"),
]


def damaged(text, dice):
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(dice.choice([1, 1, 2, 4])):
        at, other = dice.randrange(len(tokens) + 1), dice.randrange(len(tokens) + 1)
        tokens[at : at + dice.choice([0, 1, 1, 3, 40])] = dice.choice(
            [[], [dice.choice(SPICES)], tokens[other : other + dice.choice([1, 5, 30])]]
        )
    return "".join(tokens)


def fuzz(seeds, work):
    logging.disable()
    try:
        for round in range(ROUNDS):
            dice = random.Random(round)
            kind, text = dice.choice(seeds)
            text = damaged(text, dice)
            try:
                with suppress(xrm.InputError, xrm.InvalidDocument):
                    work(kind, text)
            except BaseException as error:
                error.add_note(f"round {round}: {kind} {text[:600]!r}")
                raise
    finally:
        logging.disable(logging.NOTSET)


@pytest.mark.parametrize("is_named", [True, False])
def test_other_formats(file, is_named):
    def convert(format, text):
        path = file(text, "results.txt")
        document = xrm.read(path, format if is_named else None)
        with suppress(xrm.InputError):  # a character that XML cannot hold
            try:
                document.write(path.with_suffix(".xrm"))
            except xrm.InvalidDocument as error:
                raise AssertionError("it was read, so it must be valid") from error

    fuzz(RESULTS, convert)


DATA = [
    "a,b\nb,c,NA\nc\n",
    "Sales\n\norder;item\n1;a\n1;b\n2;\nNULL;c\n3;a\n",
    ",a,b\n0,1,0\n1,,1\n",
    "age,pay,zip\n1,$5,007\n2,$7.5,008\n3,$9,NA\n4,$1,1\n5,$2,2\n",
    '[["a", "b"], [], [1, 2.5]]',
    '{"order": 1, "item": "a"}\n{"order": 2, "item": ["b"]}\n',
    '{"order": {"0": 1, "1": 1}, "item": {"0": "a", "1": null}}',
]


def test_data(file):
    document = xrm.mine("apriori", [["a", "b"], ["a"]])
    ways = [{}, {"layout": "table", "cuts": "1=2"}, {"quantities": True}, {"id": 1, "item": 2, "fill_ids": True}]
    fuzz(
        [(way, text) for text in DATA for way in ways],
        lambda way, text: xrm.verify(document, file(text, "data.csv"), **way),
    )


def test_the_notation():
    seeds = [
        ("", (EXAMPLES / "professors.txt").read_text()),
        ("", xrm.format_document(xrm.read(EXAMPLES / "constraints.xrm"), symbols=True)),
    ]
    fuzz(seeds, lambda _, text: xrm.format_document(xrm.parse(text)))


def test_conditions():
    document = xrm.read(EXAMPLES / "baskets.xrm")
    fuzz(
        [("", "lift > 2 and not (count / 3 <= 5% | abs(phi) between 0 and 1)")],
        lambda _, text: xrm.filter(document, where=text),
    )


def test_cutting_xml_into_pieces(file, monkeypatch):
    def same_verdict(_, text):
        verdicts = []
        for size in 2**18, 150:
            monkeypatch.setattr(pieces, "PIECE_BYTES", size)
            verdicts.append(bool(xrm.validate(file(text))))
        assert verdicts[0] == verdicts[1]

    fuzz([("", path.read_text()) for path in sorted(EXAMPLES.glob("*.xrm"))], same_verdict)
