"""The errors that reach users as one message."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad data or a bad option. The message names the cause and the fix."""


class PluginError(InputError):
    """A plugin that cannot be loaded or breaks its contract. The message names it."""


def unknown(what: str, name: object, choices: Iterable[str], most_listed: int = 30) -> InputError:
    """The error for a name that is not among `choices`."""
    known = list(choices)
    close = get_close_matches(str(name), known, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    more = f" and {len(known) - most_listed} more" if len(known) > most_listed else ""
    listed = ", ".join(known[:most_listed]) or "(none)"
    return InputError(f"Unknown {what} {name!r}.{hint} Choose from: {listed}{more}.")
