"""Finding and loading the plugins that installed packages declare as entry points."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from xrm.base.messages import quoted, suggestion
from xrm.errors import InputError, PluginError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Plugin = TypeVar("Plugin")


@dataclass(frozen=True)
class Registry(Generic[Plugin]):
    """The plugins of one sort, such as miners or formats."""

    group: str
    """The group of entry points."""
    noun: str
    """What a message calls one plugin."""
    prepare: Callable[[Any], Plugin]
    """Makes the plugin from the object that an entry point names, or raises an error that says what is wrong."""

    def installed(self) -> "Mapping[str, EntryPoint]":
        """Give the entry points by name, in alphabetical order, without importing any plugin."""
        return _entry_points(self.group, tuple(sys.path))

    def find(self, name: str) -> "EntryPoint":
        """Give the entry point with this name, or raise an InputError that lists the names."""
        if name not in self.installed():
            _entry_points.cache_clear()  # a notebook can install a plugin while Python runs
        entries = self.installed()
        if name not in entries:
            known = ", ".join(entries)
            raise InputError(f"there is no {self.noun} {quoted(name)}, only {known}{suggestion(name, entries)}")
        return entries[name]

    def load(self, entry: "EntryPoint") -> Plugin:
        """Import a plugin. Whatever goes wrong becomes a PluginError that names the plugin."""
        try:
            return self.prepare(entry.load())
        except Exception as error:
            raise PluginError(f"the {self.noun} {quoted(entry.name)} cannot be loaded: {error}") from error


@cache
def _entry_points(group: str, search_path: tuple[str, ...]) -> "Mapping[str, EntryPoint]":
    """Read every installed package's metadata, once for each value of `sys.path`."""
    from importlib.metadata import entry_points

    by_name = {entry.name: entry for entry in entry_points(group=group)}
    return {name: by_name[name] for name in sorted(by_name)}
