"""PMML's AssociationModel: versions 2.0 to 4.4 are read, and 4.4 is written. A classifier is a RuleSetModel."""

import re
from typing import IO

from xrm.formats.common.inputs import Input
from xrm.formats.common.listing import Listing
from xrm.formats.common.plugins import Format
from xrm.formats.pmml import reading, rule_sets, writing
from xrm.model.document import Document


class Pmml(Format):
    endings = (".pmml",)

    def recognises(self, source: Input) -> bool:
        as_if_ascii = source.head.replace("\0", "")  # without its zero bytes, the markup of UTF-16 reads as ASCII
        return bool(re.search(r"<(?:[\w.-]+:)?PMML[\s>]", as_if_ascii))

    def read(self, source: Input) -> list[Listing]:
        return reading.read(source)

    def write(self, document: Document, file: IO[bytes]) -> None:
        writer = rule_sets if rule_sets.is_rule_set(document) else writing
        writer.write(document, file)
