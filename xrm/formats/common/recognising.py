"""Which format another tool's results are in, and what to tell the user where no format is certain."""

from xrm.base.front_end import call, option
from xrm.base.unused import refuse_unused
from xrm.errors import InputError, Unrecognised
from xrm.formats.common import plugins
from xrm.formats.common.inputs import Input
from xrm.formats.common.offers import offers_for, template_offers
from xrm.formats.common.plugins import LAYOUT_OPTIONS, Format
from xrm.formats.common.questions import UnknownLayout


def recognised(source: Input) -> str:
    """Name the one format that the source can be in, or raise Unrecognised."""
    readers = plugins.able_to("read")
    if source.options.line or source.options.columns:  # The user has said how the source is laid out.
        deciding = "line" if source.options.line else "rule"
        readers = {name: format for name, format in readers.items() if deciding in format.options}
    names = [name for name, format in readers.items() if format.has_marked(source)]
    names = names or [name for name, format in readers.items() if format.recognises(source)]
    names = [name for name in names if not readers[name].is_general] or names
    if len(names) == 1:
        return names[0]
    if source.is_text:
        source.lines()  # The cause may be the encoding.
    if names:
        doubt = f"{source.name}: this could be {' or '.join(names)}"
        raise Unrecognised(f"{doubt}. Add {option('format')} with one of these names")
    raise _unknown(source, readers)


def _unknown(source: Input, readers: dict[str, Format]) -> Unrecognised:
    looks, offers = offers_for(source)
    doubt = f"{source.name}: this is not in a format that xrm recognises"
    if looks:
        doubt += f". {looks}"
    if offers:
        return UnknownLayout(doubt, offers)
    return Unrecognised(
        f"{doubt}. If the file holds results, add {option('format')} with one of {', '.join(readers)}. "
        f"For any other table, run {call('convert', antecedent='COLUMN', consequent='COLUMN')}; "
        f"for any other text, {call('convert', line='{antecedent} -> {consequent}')}"
    )


def as_home_made(source: Input, misfit: InputError) -> InputError:
    """Add the templates that read a text to the error that the text is no table, if there are any such templates."""
    offers = [] if source.options.columns else template_offers(source)
    return UnknownLayout(f"{misfit}. The lines can be read by a template", offers) if offers else misfit


def refuse_options_of_other_formats(source: Input, name: str, taken: tuple[str, ...] = ()) -> None:
    """Raise InputError for an option that has no effect on this source. `taken` are the format's own options."""
    settings = source.options
    others = {option: getattr(settings, option) for option in LAYOUT_OPTIONS if option not in taken}
    refuse_unused(others, f"on {source.name}, which is read as {name}")
    if name not in ("borgelt", "pyfim", "amie"):
        refuse_unused({"figures": settings.figures}, f"on {source.name}, which is not Borgelt's or AMIE's output")
    if name != "weka":
        refuse_unused({"arff": settings.arff}, f"on {source.name}, which is not Weka's output")
    if source.container != "workbook":
        refuse_unused({"sheet": settings.sheet}, f"on {source.name}, which is not a workbook")
    reads_tables = "table" in taken  # The separator and the encoding may then be the tables'.
    if reads_tables and source.frame is None:
        return
    if not source.is_text:
        refuse_unused({"separator": settings.separator}, f"on {source.name}, which is not text")
    if not source.is_text or name == "pmml":
        refuse_unused({"encoding": settings.encoding}, f"on {source.name}, whose format settles the encoding")
