"""The refusal of an option that would do nothing. No option is ever passed over in silence."""

from collections.abc import Mapping

from xrm.base.front_end import option
from xrm.errors import InputError


def refuse_unused(settings: Mapping[str, object], reason: str) -> None:
    """Raise InputError if any of these options was given. A value of None, () or [] stands for one that was not.

    The reason completes the sentence, as in `refuse_unused({"top": 3}, "with --sql")`.
    """
    given = [name for name, value in settings.items() if _is_given(value)]
    if not given:
        return
    spellings = [option(name, False) if settings[name] is False else option(name) for name in given]
    if len(given) == 1:
        raise InputError(f"{spellings[0]} has no effect {reason}; leave the option out")
    raise InputError(f"{' and '.join(spellings)} have no effect {reason}; leave the options out")


def _is_given(value: object) -> bool:
    return bool(value) if isinstance(value, list | tuple) else value is not None
