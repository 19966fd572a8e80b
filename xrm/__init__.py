"""Mine, exchange and validate association rules and first-order patterns as XML."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from xrm.base.forks import watch_forks as _watch_forks

_watch_forks()

if TYPE_CHECKING:
    from xrm import plugin as plugin
    from xrm import sklearn as sklearn
    from xrm import testing as testing
    from xrm.api import *  # noqa: F403
    from xrm.earlier_names import *  # noqa: F403
else:
    # Names are loaded on demand, so that `xrm --help` loads no heavy library.
    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("xrm")
        if name == "__all__":
            return import_module("xrm.api").__all__
        if name in ("plugin", "sklearn", "testing"):
            return import_module(f"xrm.{name}")
        if not name.startswith("_"):
            for module in map(import_module, ["xrm.api", "xrm.earlier_names"]):
                if name in module.__all__:
                    return getattr(module, name)
        raise AttributeError(f"module 'xrm' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "plugin", "testing"]
