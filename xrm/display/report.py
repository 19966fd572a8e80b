"""One HTML file about a result, which works offline. Python gathers the content, and report.js draws the page."""

from dataclasses import asdict
from functools import partial
from importlib.resources import files
from typing import Any

from xrm.analysis.applying import apply
from xrm.base.files import StrPath, open_output
from xrm.base.front_end import option
from xrm.base.overwriting import writing_to
from xrm.display.report_tables import as_json, listing
from xrm.display.summary import about
from xrm.errors import InputError
from xrm.figures.completing import completed
from xrm.io import as_document
from xrm.kinds import kinds_in
from xrm.kinds.kind import Drawing, Kind
from xrm.logic.printing import format_formula, format_name, format_names
from xrm.logic.rewriting import closed_over
from xrm.model.declarations import View
from xrm.model.document import Document

DEFAULT_TOP = 5000


def report(
    source: object,
    output: StrPath,
    /,
    *,
    data: object = None,
    top: int = DEFAULT_TOP,
    by: str | None = None,
    format: str | None = None,
) -> None:
    """Write results as one HTML page, which needs no network.

    Args:
        source: A document, or a path or a frame of results.
        output: The path to write.
        data: The data of windowed rules, to add their response curves.
        top: The most rules to show.
        by: The measure that says which rules are best.
        format: The results' format, where the contents do not show the format.

    Raises:
        InputError: The source cannot be read, or the output cannot be written.
        InvalidDocument: The results fail a check.

    Example:
        >>> xrm.report("examples/baskets.xrm", "report.html")
    """
    if top < 1:
        raise InputError(f"{option('top', top)}: expected at least 1")
    with writing_to(output, source, data):
        document = completed(as_document(source, format))
        from_data = {} if data is None else _data_drawing(document, data)
    kinds = kinds_in(document)
    _write_page(output, _content(document, kinds, top, by) | from_data, kinds)


def _data_drawing(document: Document, data: object) -> Drawing:
    """Ask the document's kinds what they draw from data, and refuse data that no kind would use."""
    drawing: Drawing = {}
    for kind in kinds_in(document):
        drawing |= kind.data_drawing(partial(apply, document, data))
    if not drawing:
        raise InputError(f"{option('data')} adds the response curves of windowed rules, and these are not such rules")
    return drawing


def _content(document: Document, kinds: list[Kind], top: int, by: str | None) -> dict[str, Any]:
    """Gather all that the page shows of the document."""
    heading, *facts = about(document)
    implied_views = {symbol for kind in kinds for symbol in kind.implied_views()}
    content: dict[str, Any] = {
        "heading": heading,
        "facts": facts,
        "provenance": [asdict(step) for step in document.provenance],
        "views": [_view_text(document, view) for view in document.views if view.symbol not in implied_views],
        "rules": None,
        "queries": None,
    }
    has_rules = document.rule_table.height > 0
    if has_rules:
        content["rules"] = listing(document, top, by, of_queries=False)
    if document.is_listed.any():
        content["queries"] = listing(document, top, None if has_rules else by, of_queries=True)
    for kind in kinds:
        content |= kind.document_drawing()
    return content


def _view_text(document: Document, view: View) -> str:
    body = format_formula(closed_over(document.formula_of(view.query), view.variables), symbols=True)
    return f"{format_name(view.symbol)}({format_names(view.variables)}) ≡ {body}"


def _write_page(output: StrPath, content: dict[str, Any], kinds: list[Kind]) -> None:
    scripts = [_packaged("xrm.display", "report.js")]
    scripts += [_packaged("xrm.kinds", kind.script) for kind in kinds if kind.script]
    fillings = {
        "/*style*/": _packaged("xrm.display", "report.css"),
        "/*plotly*/": _packaged("plotly", "package_data/plotly.min.js"),
        "/*script*/": "\n".join(scripts),
        "/*content*/": as_json(content),
    }
    # The template is cut at each marker in turn, so a marker inside a filling is never replaced.
    rest = _packaged("xrm.display", "report.html")
    with open_output(output) as file:
        for marker, filling in fillings.items():
            before, _, rest = rest.partition(marker)
            file.write((before + filling).encode())
        file.write(rest.encode())


def _packaged(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text("utf-8")
