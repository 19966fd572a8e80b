"""Writes the TypedDicts that show declared options to type checkers. Run `python -m tests.api.keywords`."""

import textwrap
from pathlib import Path

from xrm.analysis.criteria import Criteria, Recommending
from xrm.analysis.horn_jobs import Completing
from xrm.analysis.scoring import installed_scorers
from xrm.base.options import Declared, declared_options
from xrm.data.baskets.options import BasketOptions
from xrm.data.sequences.options import DataOptions
from xrm.data.tables.options import FileOptions
from xrm.evaluation.comparison.options import Comparing
from xrm.formats.common.plugins import ResultOptions
from xrm.mining.options import InductionOptions
from xrm_miners.baskets.apriori import Apriori
from xrm_miners.episodes import Forecast
from xrm_miners.windowed import Locate

ROOT = Path(__file__).parents[2]
LINE_LENGTH = 120

HEADER = '''"""The declared options as type checkers and editors see them: the keywords of the public functions.

Generated from the Options classes by `python -m tests.api.keywords`. Change those classes, and not this file.
"""

from typing import Literal, TypedDict

from {module} import GivenShare, GivenTexts
'''


def fields_of(*classes: type) -> dict[str, Declared]:
    """Where several classes declare one name, the first class describes it."""
    fields: dict[str, Declared] = {}
    for options in classes:
        for declared in declared_options(options):
            fields.setdefault(declared.name, declared)
    return fields


def annotation_of(declared: Declared) -> str:
    if declared.repeatable:
        annotation = "GivenTexts"
    elif declared.option.share:
        annotation = "GivenShare"
    elif declared.choices:
        annotation = "Literal[" + ", ".join(f'"{choice}"' for choice in declared.choices) + "]"
    else:
        annotation = declared.kind.__name__
    return f"{annotation} | None" if declared.optional else annotation


def typed_dict(name: str, fields: dict[str, Declared], base: str = "TypedDict", without: tuple[str, ...] = ()) -> str:
    lines = [f"\n\nclass {name}({base}, total=False):"]
    for declared in fields.values():
        if declared.name not in without:
            lines.append(f"    {declared.name}: {annotation_of(declared)}")
            docstring = (
                f'"""{declared.option.help} """'
                if declared.option.help.endswith('"')
                else f'"""{declared.option.help}"""'
            )
            lines += textwrap.wrap(docstring, LINE_LENGTH, initial_indent="    ", subsequent_indent="    ")
    if len(lines) == 1:
        lines.append("    pass")
    return "\n".join(lines) + "\n"


def generated() -> dict[Path, str]:
    """Give the text that each generated file should have."""
    core = [
        HEADER.format(module="xrm.base.options"),
        typed_dict("ResultKeywords", fields_of(ResultOptions)),
        typed_dict("FilterKeywords", fields_of(Criteria)),
        typed_dict("FileKeywords", fields_of(FileOptions)),
        typed_dict("BasketKeywords", fields_of(BasketOptions), "FileKeywords", without=(*fields_of(FileOptions),)),
        typed_dict("DataKeywords", fields_of(DataOptions), "BasketKeywords", without=(*fields_of(BasketOptions),)),
        typed_dict("CompareKeywords", fields_of(Comparing), "BasketKeywords", without=(*fields_of(BasketOptions),)),
        typed_dict(
            "InductionKeywords", fields_of(InductionOptions), "BasketKeywords", without=(*fields_of(BasketOptions),)
        ),
        typed_dict(
            "ApplyKeywords",
            fields_of(Recommending, Completing, Forecast, Locate),
            "BasketKeywords",
            without=(*fields_of(BasketOptions),),
        ),
        typed_dict(
            "EvaluateKeywords", fields_of(*installed_scorers()), "BasketKeywords", without=(*fields_of(BasketOptions),)
        ),
    ]
    miners = [
        HEADER.format(module="xrm.plugin")
        .replace("Literal, TypedDict", "Literal")
        .replace("GivenShare", "BasketKeywords, GivenShare"),
        typed_dict(
            "ItemsetKeywords", fields_of(Apriori), "BasketKeywords", without=(*fields_of(BasketOptions), "rules")
        ),
    ]
    return {ROOT / "xrm/base/keywords.py": "".join(core), ROOT / "miners/baskets/keywords.py": "".join(miners)}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
