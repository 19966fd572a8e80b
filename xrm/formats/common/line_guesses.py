"""Guesses at the templates of home-made text. A guess is only ever offered, and never taken silently."""

import re
from typing import NamedTuple

import polars as pl

from xrm.base.front_end import Settings
from xrm.errors import InputError
from xrm.formats.common import figures, templates
from xrm.formats.common.arrows import FORWARD
from xrm.formats.common.column_guesses import FIGURE_WORDS, figure_called, figures_by_value

_LONGEST_LINE = 1000  # characters; bounds the time that the patterns below take
_LINES_AT_EACH_END = 300  # A file often has its itemsets first and its rules last.
_MOST_LINES_PER_RESULT = 5  # the rule, and a line for each of its figures

_NUMBER = r"(?<![\w.])-?\d+(?:\.\d+|,\d+(?![.,]\d))?(?:[eE][-+]?\d+)?(?!\w)"
_LABEL = rf"(?:{'|'.join(FIGURE_WORDS.values())})\w*\W{{0,5}}\d"
_INSIDE = r"""(?:'[^']*'|"[^"]*"|[^\[\]{}()])*+"""
_END_OF_NAME = r"(?:(?<=\w)|(?<=\w ))\([^\[\]{}()]*\)"  # as in `cap (red)`
_LIST = rf"\[{_INSIDE}(?:{_END_OF_NAME}{_INSIDE})*\]"
_GROUP = re.compile(rf"(?:frozen)?set\([\[{{]{_INSIDE}[\]}}]\)|\{{[^{{}}]*\}}|{_LIST}|\({_INSIDE}\)")
_LEADING_FIGURE = re.compile(r"\d+(?:\.\d+)? *[:;|\t]\s*(?=[^\W\d])")
_NUMBERING = re.compile(
    r"(?i)(?:(?:rule|regla|regra|itemset|aturan)s? *#?\d* *[:.)] *|\d+[.):] +|[-*] +)?(?:\d+\.\d+\s+)*"
)
_LABELLED_SIDES = re.compile(
    r"(?i).*?\b(?:(?:anteced\w+|lhs|premise) *[:=] *|if +)(.+?)[ ,;|]+(?:(?:conse\w+|rhs|conclusion) *[:=] *|then +)"
)
_COUNT_AFTER_SIDE = r",? *\(\d[\d.]*\)"
_AFTER_PLAIN_SIDE = re.compile(
    rf"{_COUNT_AFTER_SIDE}|[\s,;:|(\[#-]+(?:with |has )?{_LABEL}|[\s,;:|(\[=]+\d+\.\d|\s*[:|\t]\s*\d|$", re.IGNORECASE
)


class _Span(NamedTuple):
    """Where a set of items stands in a line."""

    start: int
    end: int
    field: str


def guesses(lines: pl.DataFrame) -> list[Settings]:
    """Give the templates that might read the lines: one for the rules, and one for any itemsets beside the rules."""
    if lines.height > 2 * _LINES_AT_EACH_END:
        lines = pl.concat([lines.head(_LINES_AT_EACH_END), lines.tail(_LINES_AT_EACH_END)])
    lines = lines.filter(pl.col("text").str.len_chars() <= _LONGEST_LINE)
    of_rules = _best_templates(lines, "antecedent")
    if not of_rules:
        return [{"line": [template]} for template in _best_templates(lines, "items")]
    others = templates.fit(templates.compiled(of_rules[0]), lines).unfit
    of_itemsets = _best_templates(others, "items")[:1]
    found: list[Settings] = [{"line": [template, *of_itemsets]} for template in of_rules]
    return found


def _best_templates(lines: pl.DataFrame, field: str) -> list[str]:
    """Draft a template from each of a few lines, and give the readings of the draft that fits the most lines."""
    texts = lines["text"].to_list()
    drafts = (_draft(texts[row : row + _MOST_LINES_PER_RESULT], field) for row in range(len(texts)))
    commonest = pl.Series("draft", list(drafts), pl.String).drop_nulls().value_counts(sort=True)["draft"].head(3)
    fitting = []
    for draft in commonest:
        try:
            fitting.append((templates.fit(templates.compiled(draft), lines).rows, draft))
        except InputError:
            continue
    rows, draft = max(fitting, key=lambda each: each[0].height, default=(pl.DataFrame(), ""))
    has_arrow = re.search(FORWARD, draft)
    has_label = any(role in rows for role in FIGURE_WORDS)
    is_most_of_the_text = 2 * rows.height > lines["text"].str.contains(r"\w").sum()
    if rows.is_empty() or not (has_arrow or has_label or is_most_of_the_text):
        return []
    return _with_unlabelled_figures_named(draft, rows)


def _draft(lines: list[str], field: str) -> str | None:
    """Make a template of the first line, and of the lines below that only add a figure."""
    spans = _sides(lines[0]) if field == "antecedent" else _itemset(lines[0])
    if not spans:
        return None
    text = lines[0]
    if re.search(FORWARD, text[spans[-1].end :]):  # The line has further rules, which a template would pass over.
        return None
    for line in lines[1:]:
        if not re.fullmatch(rf"(?i)\W*{_LABEL}[\d.,e%-]*\W*", line):
            break
        text += "\n" + line

    fields: list[str] = []
    template = ""
    done = 0
    for span in spans:
        # A whole number before a set numbers the line, and a number between the sets counts one side.
        before = text[done : span.start]
        is_only_figure = field == "items" and span.end == len(text)
        are_figures = done == 0 and (is_only_figure or re.search(r"\d\.\d", before) is not None)
        template += _with_fields(before, fields, are_figures=are_figures) + f"{{{span.field}}}"
        done = span.end
    template += _with_fields(text[done:].removesuffix(","), fields, are_figures=True)
    if not fields and not re.search(FORWARD, text):
        return None
    return re.sub(r"[ \t]+", " ", template).replace("\n", templates.LINE_BREAK)


def _with_fields(text: str, fields: list[str], *, are_figures: bool) -> str:
    """Replace each number in the text by a field, which is added to `fields` unless the number is skipped."""
    *labels, rest = re.split(_NUMBER, text.replace("{", "{{").replace("}", "}}"))
    template = ""
    for label in labels:
        role = figure_called(label)
        is_bare = are_figures and not re.search(r"[^\W\d]", label)
        if role is None and is_bare:
            role = f"figure{len(fields)}"
        if role is None or role in fields:
            template += label + "{}"
        else:
            template += f"{label}{{{role}}}"
            fields.append(role)
    return template + rest


def _with_unlabelled_figures_named(draft: str, rows: pl.DataFrame) -> list[str]:
    """Give a template for each way to name the figures that have no label. The other such figures are skipped."""
    unlabelled = {int(name.removeprefix("figure")): rows[name] for name in rows.columns if name.startswith("figure")}
    numbers = {at: figures.values_of(cells.str.strip_chars_end(" %")) for at, cells in unlabelled.items()}
    if any(role in rows for role in FIGURE_WORDS):
        readings: list[dict[str, int]] = [{}]
    elif "items" in rows:
        readings = [{"support": at} for at, values in numbers.items() if not _are_ids(values, draft)]
    elif len(numbers) == 1:
        readings = [{role: at} for at in numbers for role in ("confidence", "support")]
    else:
        readings = figures_by_value(numbers)
    found = []
    for reading in readings:
        template = draft
        for role, at in reading.items():
            template = template.replace(f"{{figure{at}}}", f"{{{role}}}")
        found.append(re.sub(r"\{figure\d+\}", "{}", template))
    return found


def _are_ids(values: pl.Series, draft: str) -> bool:
    """Tell whether the numbers start the lines and only go up, as the ids in a file of baskets do."""
    are_whole = (values == values.floor()).all()
    return draft.startswith("{figure") and are_whole and values.is_sorted()


def _sets_in_brackets(line: str) -> list[re.Match[str]]:
    """Find the innermost brackets that hold items, and not figures."""
    return [group for group in _GROUP.finditer(line) if not re.search(rf"(?i)^.[\d., ]*\.\d|^.\W*{_LABEL}", group[0])]


def _sides(line: str) -> list[_Span]:
    arrow = re.search(rf"(?<=[\s\]}})]){FORWARD}", line) or re.search(FORWARD, line)
    groups = _sets_in_brackets(line)
    labelled = _LABELLED_SIDES.match(line)
    if labelled and arrow is None:
        start = labelled.end()
        return [_Span(*labelled.span(1), "antecedent"), _Span(start, _end_of_plain_set(line, start), "consequent")]
    if arrow is None:
        if len(groups) != 2:
            return []
        return [_Span(*groups[0].span(), "antecedent"), _Span(*groups[1].span(), "consequent")]

    left_end = len(line[: arrow.start()].rstrip())
    right_start = len(line) - len(line[arrow.end() :].lstrip())
    right = [group for group in groups if group.start() == right_start]
    left = [group for group in groups if group.end() <= left_end and right and group[0][0] == right[0][0][0]]
    if left and right:
        return [_Span(*left[-1].span(), "antecedent"), _Span(*right[0].span(), "consequent")]
    left_end = len(re.sub(f"{_COUNT_AFTER_SIDE}$", "", line[:left_end]))
    left_start = min(_start_of_plain_set(line), left_end)
    right_end = _end_of_plain_set(line, right_start)
    return [_Span(left_start, left_end, "antecedent"), _Span(right_start, right_end, "consequent")]


def _itemset(line: str) -> list[_Span]:
    if re.search(FORWARD, line) or re.search(rf"(?i)(?:{FIGURE_WORDS['confidence']})\w*\W{{0,5}}\d", line):
        return []
    leading = _LEADING_FIGURE.match(line)
    if leading and _end_of_plain_set(line, leading.end()) == len(line):
        return [_Span(leading.end(), len(line), "items")]
    groups = [group for group in _sets_in_brackets(line) if not re.fullmatch(r"\(\d+\)", group[0])]
    if groups:
        return [_Span(*groups[0].span(), "items")] if len(groups) == 1 else []
    start = _start_of_plain_set(line)
    end = _end_of_plain_set(line, start)
    is_setting = figure_called(line[start:end]) or re.match(r"(?i)\W*(?:min|total|time|number)", line)
    return [] if is_setting or end in (start, len(line)) else [_Span(start, end, "items")]


def _start_of_plain_set(line: str) -> int:
    numbering = _NUMBERING.match(line)
    return numbering.end() if numbering else 0


def _end_of_plain_set(line: str, start: int) -> int:
    after = _AFTER_PLAIN_SIDE.search(line, start)
    return after.start() if after else len(line)
