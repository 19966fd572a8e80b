"""Questions about a file of results, each answered by a whole command. Only `convert` and `read` take the answers."""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path

from xrm.base.files import StrPath
from xrm.base.front_end import CommandLine, Settings, call, current_front_end
from xrm.base.overwriting import STANDARD_STREAM
from xrm.errors import Ambiguous, Offer, Unrecognised


class OpenQuestion(Ambiguous):
    """A doubt about results, which spells out the command for each offer, whichever command met the doubt."""

    def __init__(
        self, doubt: str, offers: Sequence[Offer], path: str | None = None, given: Settings | None = None
    ) -> None:
        super().__init__(doubt, offers)
        self.path = path
        self.given = dict(given or {})
        self.target: StrPath | None = None
        """The file that the user asked to write, if any."""

    def keep_output(self, target: StrPath, settings: Settings) -> None:
        """Let the commands write what the user asked `convert` to write."""
        self.target = target
        self.given |= settings

    def __str__(self) -> str:
        lines = [f"{self.doubt}. Run {'one of' if len(self.offers) > 1 else 'this'}:"]
        for offer in self.offers:
            lines.append(f"  {self._command(offer)}")
            lines.append(f"      if {offer.meaning}")
        return "\n".join(lines)

    def _command(self, offer: Offer) -> str:
        settings = {name: value for name, value in (self.given | dict(offer.options)).items() if value is not None}
        if self.path is None:
            return call("read", **settings)
        if self.target is not None:
            return call("convert", self.path, os.fspath(self.target), **settings)
        if isinstance(current_front_end(), CommandLine):
            return call("convert", self.path, _free_name(self.path), **settings)
        return call("read", self.path, **settings)


class UnknownLayout(OpenQuestion, Unrecognised):
    """A file is in no known format, but the offered options read the file."""


def _free_name(path: str) -> str:
    """Name an XRM file beside the source. No file has the name yet, so the command replaces nothing."""
    stem = "results" if path == STANDARD_STREAM else os.fspath(Path(path.removesuffix(".gz")).absolute().stem)
    folder = Path(path).parent
    endings = itertools.chain([".xrm"], (f"-{number}.xrm" for number in itertools.count(2)))
    names = (folder / (stem + ending) for ending in endings)
    return os.fspath(next(name for name in names if not os.path.lexists(name)))
