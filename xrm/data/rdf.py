"""N-Triples and Turtle as triples of names. pyoxigraph does the parsing."""

import re

import polars as pl

from xrm.errors import InputError

_ENDINGS = (".nt", ".ttl")
_IRI = rb"<[A-Za-z][\w+.-]*:[^<>\s]*>"
_COMMENTS = rb"(?:\s*+#[^\n]*+)*+\s*+"
_DIRECTIVE = rb"@(?:prefix|base)\s|(?i:prefix)\s+\S*:\s*<|(?i:base)\s+<"
_START_OF_RDF = re.compile(rb"%s(?:%s|(?:%s|_:\S+) +%s +[^\n]*\.[ \r]*\n)" % (_COMMENTS, _DIRECTIVE, _IRI, _IRI))
_PLACE_IN_MESSAGE = re.compile(r"^Parser error [^:]*: ")
_PLAIN_TEXT = r'^"([^"\\]+)"$'
_RANDOM_LABEL = r"_:[0-9a-f]{20,32}"  # what the parser calls a blank node that has no label in the file


def is_rdf(name: str, content: bytes) -> bool:
    """Tell whether a file is N-Triples or Turtle, by its ending or else by its first statement."""
    return name.lower().removesuffix(".gz").endswith(_ENDINGS) or bool(_START_OF_RDF.match(content))


def parse_rdf(name: str, text: bytes, *, keeps_quotes: bool) -> list[pl.Series]:
    """Give the subjects, the predicates and the objects of UTF-8 text.

    An IRI is named without its brackets, and a plain text without its quotes unless `keeps_quotes`. Any other literal
    is named by its spelling in N-Triples.
    """
    try:
        import pyoxigraph
    except ImportError:
        raise InputError(
            f"{name} is N-Triples or Turtle, which need the rdf extra: in xrm's folder, run pip install '.[rdf]'"
        ) from None

    # Turtle includes N-Triples. A lenient parser takes relative IRIs, such as <Paris>, which many graphs have.
    statements = pyoxigraph.parse(text, pyoxigraph.RdfFormat.TURTLE, lenient=True)
    try:
        lines = pyoxigraph.serialize(statements, format=pyoxigraph.RdfFormat.N_TRIPLES) or b""
    except SyntaxError as error:
        cause = _PLACE_IN_MESSAGE.sub("", error.msg)
        raise InputError(f"{name}, line {error.lineno}: this is not N-Triples or Turtle. {cause}") from None

    statement = r"^(<[^>]*>|\S+) (<[^>]*>) (.*) \.$"
    terms = pl.Series(lines.decode().split("\n")[:-1], dtype=pl.String).str.extract_groups(statement).struct.unnest()
    if terms.null_count().sum_horizontal().item():
        raise InputError(f"{name}: an IRI holds a line break or an angle bracket")
    names = _with_steady_labels(terms, text).select(pl.all().str.replace("^<([^<].*)>$", "$1"))
    subjects, predicates, objects = names.get_columns()
    return [subjects, predicates, objects if keeps_quotes else without_quotes(objects, subjects)]


def without_quotes(objects: pl.Series, subjects: pl.Series) -> pl.Series:
    """Spell each plain text as a table would, except a text that would then be taken for another entity."""
    texts = objects.str.extract(_PLAIN_TEXT)
    is_taken = texts.is_in(pl.concat([subjects, objects]).implode())
    is_subject = objects.is_in(subjects.implode())
    return texts.zip_with(texts.is_not_null() & ~is_taken.fill_null(True) & ~is_subject, objects)


def _with_steady_labels(terms: pl.DataFrame, text: bytes) -> pl.DataFrame:
    """Number the blank nodes that have no label in the file, so that one file always gives the same names."""
    nodes = pl.concat(terms.get_columns())
    labels = nodes.filter(nodes.str.contains(f"^{_RANDOM_LABEL}$")).unique(maintain_order=True)
    if labels.is_empty():
        return terms
    in_file = [label.decode() for label in re.findall(_RANDOM_LABEL.encode(), text)]
    invented = labels.filter(~labels.is_in(in_file))
    # No label in a file has square brackets, so the new names are free.
    names = "_:[" + pl.int_range(1, len(invented) + 1, eager=True).cast(pl.String) + "]"
    return terms.select(pl.all().replace(invented, names))
