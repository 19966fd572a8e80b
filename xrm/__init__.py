"""Mine, exchange and validate association rules and first-order patterns as XML."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xrm import plugin as plugin
    from xrm.api import *  # noqa: F403
else:
    # On demand, so that `xrm --help` loads no heavy library.
    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("xrm")
        if name == "plugin":
            return import_module("xrm.plugin")
        if name == "__all__" or (name[0] != "_" and name in import_module("xrm.api").__all__):
            return getattr(import_module("xrm.api"), name)
        raise AttributeError(f"module 'xrm' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")
