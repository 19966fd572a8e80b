"""The formats `sql` and `dbt`. Every format is loaded to choose one, so the work is imported only for writing."""

from typing import IO

from xrm.base.files import StrPath
from xrm.errors import InputError
from xrm.formats.common.plugins import Format
from xrm.model.document import Document


class Sql(Format):
    endings = (".sql",)

    def write(self, document: Document, file: IO[bytes]) -> None:
        from xrm.sql.exporting.checks import checks_of
        from xrm.sql.exporting.quoting import Quoting

        quoting = Quoting()
        for check in checks_of(document, quoting, "SQL"):
            file.write(f"{quoting.comment(check.title)}\n{check.query};\n\n".encode())


class Dbt(Format):
    writes_folder = True

    def write(self, document: Document, file: IO[bytes]) -> None:
        raise InputError("each dbt test is a file of its own, so give a folder, such as tests/xrm")

    def save(self, document: Document, path: StrPath) -> None:
        from xrm.sql.exporting.dbt import save_tests

        save_tests(document, path)
