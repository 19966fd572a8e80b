"""Sets of symbols that fall within one window of an example, as docs/windowed.md says to write them."""

import re
from collections.abc import Callable
from functools import cached_property

import polars as pl

from xrm.base.messages import counted
from xrm.kinds.kind import Drawing, Kind
from xrm.logic.formulas import Atom, Constant, Formula, Function, Variable
from xrm.model.declarations import Referential, View
from xrm.model.shapes import base_signatures, counts_all_of, view_atoms

_FACTS_WITHOUT_SYMBOLS = {("example", 1), ("label", 2)}
_FRAME_COUNT = r"[0-9]{1,16}"  # frame numbers stay below 2**53
_MOST_CURVE_POINTS = 60_000  # keeps a report's curves under a megabyte
_RESPONSE_DECIMALS = 3  # finer than a plot can show


class WindowKind(Kind):
    """Results that count examples, and reach an example's symbols through a view that defines a window."""

    miner = "windowed"
    needed_parameters = ("window",)
    script = "windows.js"

    def recognises(self, referential: Referential) -> bool:
        if not counts_all_of(self.document, referential, "example"):
            return False
        # A filter that keeps no set of symbols also drops the window's view.
        return bool(self._widths) or base_signatures(self.document) <= _FACTS_WITHOUT_SYMBOLS

    @cached_property
    def _widths(self) -> dict[str, int]:
        """How many frames a window spans, by the symbol of each view that defines a window."""
        widths = {view.symbol: self._width_of(view) for view in self.document.views}
        return {symbol: width for symbol, width in widths.items() if width is not None}

    def _width_of(self, view: View) -> int | None:
        """Give N + 1 for `near(x, f, s) :- occurs(x, f, a), occurs(x, g, s), f <= g, g <= f + N`, under any names."""
        if len(view.variables) != 3:
            return None
        example, first, symbol = map(Variable, view.variables)
        atoms = view_atoms(self.document, view)
        match atoms:
            case (
                Atom("occurs", (_, _, Variable() as anchor)),
                _,
                _,
                Atom("<=", (Variable() as frame, Function("+", (_, Constant(digits) as reach)))),
            ):
                window = (
                    Atom("occurs", (example, first, anchor)),
                    Atom("occurs", (example, frame, symbol)),
                    Atom("<=", (first, frame)),
                    Atom("<=", (frame, Function("+", (first, reach)))),
                )
                variables = [example, first, symbol, anchor, frame]
                if atoms == window and len(set(variables)) == len(variables) and re.fullmatch(_FRAME_COUNT, digits):
                    return int(digits) + 1
        return None

    def individual_nouns(self) -> tuple[str, str]:
        return "example", "examples"

    def label(self, formula: Formula) -> str | None:
        match formula:
            case Atom(view, (Variable("x", None), Variable("f", None), Constant(symbol, None, False))):
                return symbol if view in self._widths else None
        return None

    def notes_on_data(self) -> list[str]:
        widths = " or ".join(counted(width, "frame") for width in sorted(set(self._widths.values())))
        return [f"An example matches symbols that occur together, within a window of {widths}."] if widths else []

    def stated_parameters(self) -> dict[str, str]:
        widths = {str(width) for width in self._widths.values()}
        labels: set[str] = set()
        for declared in self.document.atoms:
            match declared.atom:
                case Atom("label", (Variable(), Constant(label))):
                    labels.add(label)
        candidates = {"window": widths}
        # A run that recorded its window and no positive label mined every label, even if only one label has rules left.
        if not any("window" in dict(step.parameters) for step in self.document.provenance):
            candidates["positive"] = labels
        return {name: values.pop() for name, values in candidates.items() if len(values) == 1}

    def data_drawing(self, apply: Callable[..., pl.DataFrame]) -> Drawing:
        """Give the response curves of as many examples as fit, the highest peaks first."""
        windows = apply(responses=True).drop_nulls("start")
        response = pl.col("response").round(_RESPONSE_DECIMALS)
        is_by_label = "label" in windows
        name = pl.concat_str("example", "label", separator=": ") if is_by_label else pl.col("example").cast(pl.String)
        curves = windows.group_by(name=name, maintain_order=True).agg("start", response, peak=response.max())
        curves = curves.sort("peak", descending=True, maintain_order=True)
        fits = pl.col("start").list.len().cum_sum() <= _MOST_CURVE_POINTS
        is_first = pl.int_range(pl.len()) == 0
        examples = curves.filter(fits | is_first).to_dicts()
        view = {"type": "responses", "id": "responses", "title": "Responses", "size": len(examples)}
        return view | {"examples": examples, "examplesInData": curves.height, "isByLabel": is_by_label}
