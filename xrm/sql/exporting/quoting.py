"""The one way by which users' names and constants get into exported SQL."""

from xrm.base.messages import printable
from xrm.data.tables.databases import sql_name

# Some databases take a backslash as an escape, which could end a constant early. This is one backslash in all.
_BACKSLASH = r"SUBSTR('\\', 1, 1)"


class Quoting:
    """Spells users' text so that the text stays text."""

    def name(self, name: str) -> str:
        """Spell a column's name."""
        return self._verbatim(sql_name(name))

    def table(self, symbol: str) -> str:
        """Refer to the user's table for a predicate."""
        return self.name(symbol)

    def text(self, text: str) -> str:
        """Spell a constant."""
        pieces = [self._verbatim("'" + piece.replace("'", "''") + "'") for piece in text.split("\\")]
        if len(pieces) == 1:
            return pieces[0]
        return "(" + f" || {_BACKSLASH} || ".join(pieces) + ")"

    def comment(self, text: str) -> str:
        """Spell a comment of one line."""
        return self._verbatim(f"-- {printable(text)}")

    def type_of(self, value: str) -> str:
        """Write SQL that gives the name of a value's type."""
        return f"typeof({value})"

    def _verbatim(self, sql: str) -> str:
        """Protect a piece of SQL from whatever reads the file before the database does."""
        return sql
