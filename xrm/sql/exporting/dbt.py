"""A folder of dbt's singular tests: a file for each check, whose query must return no row."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from xrm.base.files import StrPath, explained, replace_files
from xrm.base.messages import counted
from xrm.base.overwriting import STANDARD_STREAM
from xrm.errors import InputError
from xrm.model.document import Document
from xrm.sql.exporting.checks import Check, checks_of
from xrm.sql.exporting.quoting import Quoting

log = logging.getLogger("xrm")

_MARK = "-- Written by xrm, which replaces or removes this file when it next writes this folder."
_FILE_ENDINGS = (".sql", ".yml", ".yaml", ".gz")
_LONGEST_NAME_PART = 25  # dbt names a table of failures after its test, and PostgreSQL allows 63 characters.
# A brace may start Jinja's code, and Jinja rewrites line breaks.
_READ_BY_JINJA = re.compile(r"[{\r\n]")


class JinjaQuoting(Quoting):
    """Spells users' text for a file that dbt renders with Jinja before the database sees the SQL."""

    def table(self, symbol: str) -> str:
        return f"{{{{ ref({_jinja_string(symbol)}) }}}}"

    def type_of(self, value: str) -> str:
        return f"CAST({{{{ 'pg_typeof' if target.type == 'postgres' else 'typeof' }}}}({value}) AS TEXT)"

    def _verbatim(self, sql: str) -> str:
        return _READ_BY_JINJA.sub(lambda found: f"{{{{ {_jinja_string(found[0])} }}}}", sql)


def _jinja_string(text: str) -> str:
    """Spell a string of Jinja, with an escape for every character that is not plainly harmless."""
    return "'" + re.sub(r"[^A-Za-z0-9_ .-]", lambda found: f"\\U{ord(found[0]):08x}", text) + "'"


def save_tests(document: Document, path: StrPath) -> None:
    """Make the folder hold this document's tests in place of xrm's earlier tests. Any other file stays."""
    folder = Path(path)
    with explained("write", path):
        if path == STANDARD_STREAM or folder.suffix.lower() in _FILE_ENDINGS or folder.is_file():
            raise InputError(f"each dbt test is a file of its own, so give a folder such as tests/xrm, not {path}")
        quoting = JinjaQuoting()
        checks = checks_of(document, quoting, "dbt")
        files = [folder / f"{name}.sql" for name in _test_names(folder.resolve().name, checks)]
        earlier = {file for file in folder.glob("*.sql") if _is_marked(file)}
        for file in files:
            if file.exists() and file not in earlier:
                raise InputError(f"{file} is not a test that xrm wrote. Rename the file, or choose another folder")

        folder.mkdir(parents=True, exist_ok=True)
        replace_files({file: _test_text(check, quoting).encode() for file, check in zip(files, checks, strict=True)})
        stale = earlier.difference(files)
        for file in stale:
            file.unlink()
    if stale:
        log.info(f"removed {counted(len(stale), 'test')} that xrm wrote to {path} earlier")
    warning_tests = sum(check.has_known_exceptions for check in checks)
    if warning_tests:
        log.info(f"dbt will warn, and not fail, for {counted(warning_tests, 'rule')} with a confidence below 1")


def _test_text(check: Check, quoting: Quoting) -> str:
    severity = "warn" if check.has_known_exceptions else "error"
    config = f"{{{{ config(severity='{severity}', tags=['xrm']) }}}}"
    return f"{_MARK}\n{quoting.comment(check.title)}\n{config}\n{check.query}\n"


def _test_names(folder_name: str, checks: Iterable[Check]) -> list[str]:
    """Name each test. A project's tests share one namespace, so the folder's name comes first."""
    names: dict[str, None] = {}
    for number, check in enumerate(checks, 1):
        name = f"{_plain(folder_name)}_{_plain(check.id)}"
        while name in names:
            name += f"_{number}"
        names[name] = None
    return list(names)


def _plain(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")[:_LONGEST_NAME_PART] or "test"


def _is_marked(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as content:
        return content.read(len(_MARK)) == _MARK.encode()
