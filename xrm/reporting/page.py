"""The one file: the template, with the styles, the scripts and the content put in."""

from collections.abc import Iterable
from importlib.resources import files

from xrm.base.files import StrPath, open_output
from xrm.kinds.kind import Kind
from xrm.reporting.packing import Content, as_json

_WEB = files("xrm.reporting") / "web"


def write_page(output: StrPath, content: Content, kinds: Iterable[Kind]) -> None:
    """Write the page, with the scripts that draw these kinds of result."""
    kind_scripts = dict.fromkeys(kind.script for kind in kinds if kind.script)
    scripts = _web_files(".js") + [(files("xrm.kinds") / name).read_text("utf-8") for name in kind_scripts]
    fillings = {
        "/*style*/": "\n".join(_web_files(".css")),
        "/*content*/": as_json(content),
        "/*script*/": "\n".join(scripts),
    }
    # The template is cut at each marker in turn, so a marker inside a filling is never replaced.
    rest = (_WEB / "page.html").read_text("utf-8")
    with open_output(output) as file:
        for marker, filling in fillings.items():
            before, _, rest = rest.partition(marker)
            file.write((before + filling).encode())
        file.write(rest.encode())


def _web_files(ending: str) -> list[str]:
    """Read the files with this ending. No script runs another's code until the page starts, so any order would do."""
    names = sorted(path.name for path in _WEB.iterdir() if path.name.endswith(ending))
    return [(_WEB / name).read_text("utf-8") for name in names]
