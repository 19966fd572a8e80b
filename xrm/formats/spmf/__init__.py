"""SPMF's itemsets and association rules: on each line a pattern, and then `#KEY: value` pairs."""

import re
from typing import IO

from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.formats.spmf import reading, writing
from xrm.model.document import Document


class Spmf(Format):
    endings = (".spmf",)
    options = ("names", "split")

    def recognises(self, source: Input) -> bool:
        return bool(re.search(r"(?m)^@ITEM=|#(?:SUPP?|UTIL|CONF|WSUP|LOSS): *\d", source.head))

    def read(self, source: Input) -> list[Listing]:
        return [reading.read(source)]

    def write(self, document: Document, file: IO[bytes]) -> None:
        writing.write(document, file)
