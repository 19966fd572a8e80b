"""AMIE's rules over a knowledge graph."""

from collections.abc import Iterator
from typing import IO

from xrm.formats.amie import reading, writing
from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.model.document import Document


class Amie(Format):
    def recognises(self, source: Input) -> bool:
        return reading.recognises(source)

    def read(self, source: Input) -> Iterator[Listing]:
        return reading.read(source)

    def write(self, document: Document, file: IO[bytes]) -> None:
        writing.write(document, file)
