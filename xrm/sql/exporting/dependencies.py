"""FDs, keys and inclusions as queries. A query gives no row while its dependency is within the allowed error."""

from collections.abc import Sequence

from xrm.model.declarations import AllowedError, Dependency, Inclusion, Key, TableClaim
from xrm.sql.exporting.portable import double
from xrm.sql.exporting.statements import Statement


def dependency_query(statement: Statement, claim: TableClaim) -> str:
    """Write the query for the rows that break the claim, with the columns of the claim's predicate."""
    places = _places(statement, claim.symbol, claim.attributes)
    rows = statement.rows(claim.symbol, places)
    if claim.missing is None:
        rows = statement.add("filled", f"SELECT * FROM {rows} WHERE NOT ({_any_missing(places)})")
    if isinstance(claim, Inclusion):
        broken, error = _strays(statement, claim, rows)
    else:
        broken, error = _clashes(statement, claim, rows)

    attributes = statement.document.predicates_by_symbol[claim.symbol].attributes
    columns = ", ".join(f"raw{place} AS {statement.quoting.name(name)}" for place, name in enumerate(attributes))
    select = f"SELECT {columns} FROM {broken}"
    if claim.error is not None:
        select += f"\nWHERE {error} > {double(claim.error.share)}"
    return statement.ending_in(select)


def _clashes(statement: Statement, claim: Dependency | Key, rows: str) -> tuple[str, str]:
    """Add the rows of each group with more than one class. Give their name, and the SQL for the claim's error.

    A group agrees on the determinants, and a class on the dependents too. Under a key, each row is a class by itself.
    """
    determinants = claim.determinants if isinstance(claim, Dependency) else claim.attributes
    group_places = _places(statement, claim.symbol, determinants)
    group_size = _agreeing_rows(claim, group_places)
    class_size = "1"
    if isinstance(claim, Dependency):
        class_size = _agreeing_rows(claim, _places(statement, claim.symbol, claim.attributes))
    sized = statement.add("sized", f"SELECT *, {group_size} AS group_size, {class_size} AS class_size FROM {rows}")
    broken = statement.add("broken", f"SELECT * FROM {sized} WHERE class_size < group_size")

    if _is_measured_by(claim.error, "g1"):  # Both sums count each pair twice.
        pairs = f"SELECT COUNT(*) * (COUNT(*) - 1) FROM {rows}"
        return broken, _share(f"SELECT SUM(group_size - class_size) FROM {broken}", pairs)
    by_group = f" GROUP BY {_listed(group_places)}" if group_places else ""
    rows_to_go = f"SELECT SUM(to_go) FROM (SELECT COUNT(*) - MAX(class_size) AS to_go FROM {broken}{by_group}) g"
    return broken, _share(rows_to_go, _count(rows))


def _agreeing_rows(claim: TableClaim, places: Sequence[int]) -> str:
    """Write how many rows agree with a row at these places, the row itself included."""
    if not places:
        return "COUNT(*) OVER ()"
    count = f"COUNT(*) OVER (PARTITION BY {_listed(places)})"
    if claim.missing == "distinct":
        return f"CASE WHEN {_any_missing(places)} THEN 1 ELSE {count} END"
    return count


def _strays(statement: Statement, claim: Inclusion, rows: str) -> tuple[str, str]:
    """Add the rows whose values are in no row of the target. Give their name, and the SQL for the claim's error."""

    def compared(column: str) -> str:
        # No value is empty, so the empty text can stand for a missing value that equals another.
        return f"COALESCE({column}, '')" if claim.missing == "equal" else column

    places = _places(statement, claim.symbol, claim.attributes)
    target_places = _places(statement, claim.target, claim.target_attributes)
    target_rows = statement.rows(claim.target, target_places)
    columns = ", ".join(f"{compared(f'c{place}')} AS k{number}" for number, place in enumerate(target_places))
    target = statement.add("target", f"SELECT DISTINCT {columns} FROM {target_rows}")
    match = " AND ".join(f"b.k{number} = {compared(f'a.c{place}')}" for number, place in enumerate(places))
    broken = statement.add("broken", f"SELECT a.* FROM {rows} a LEFT JOIN {target} b ON {match} WHERE b.k0 IS NULL")

    if _is_measured_by(claim.error, "values"):
        return broken, _share(_count_values(claim, broken, places), _count_values(claim, rows, places))
    return broken, _share(_count(broken), _count(rows))


def _count_values(claim: Inclusion, rows: str, places: Sequence[int]) -> str:
    """Count the distinct tuples. Where missing values are distinct, each row that has one is a tuple by itself."""
    tuples = f"CASE WHEN {_any_missing(places)} THEN COUNT(*) ELSE 1 END" if claim.missing == "distinct" else "1"
    return f"SELECT SUM(tuples) FROM (SELECT {tuples} AS tuples FROM {rows} GROUP BY {_listed(places)}) g"


def _is_measured_by(error: AllowedError | None, measure: str) -> bool:
    return error is not None and error.measure == measure


def _share(part: str, whole: str) -> str:
    return f"CAST(({part}) AS DOUBLE PRECISION)\n  / NULLIF(({whole}), 0)"


def _count(rows: str) -> str:
    return f"SELECT COUNT(*) FROM {rows}"


def _places(statement: Statement, symbol: str, attributes: Sequence[str]) -> list[int]:
    declared = statement.document.predicates_by_symbol[symbol].attributes
    return [declared.index(attribute) for attribute in attributes]


def _listed(places: Sequence[int]) -> str:
    return ", ".join(f"c{place}" for place in dict.fromkeys(places))


def _any_missing(places: Sequence[int]) -> str:
    return " OR ".join(f"c{place} IS NULL" for place in dict.fromkeys(places))
