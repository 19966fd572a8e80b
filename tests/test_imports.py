"""The import contracts compare siblings, so they would miss a circle through a package's own `__init__.py`."""

import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]


def test_no_module_imports_itself_by_any_way(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    graph = grimp.build_graph("xrm", "miners", exclude_type_checking_imports=True, cache_dir=None)
    layers = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["importlinter"]["contracts"][
        0
    ]
    for allowed in layers["ignored_imports"]:
        importer, imported = allowed.split(" -> ")
        if importer == "xrm.model.document":
            graph.remove_import(importer=importer, imported=imported)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # raises CycleError, which names the circle
    assert order.index("xrm.model.document") < order.index("xrm.io")
