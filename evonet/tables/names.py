"""When two spellings mean the same column or the same category."""

import re
import unicodedata
from collections.abc import Iterable

from evonet.errors import InputError, unknown

_DECIMAL = re.compile(r"(-?[0-9]+)\.([0-9]+)")
# Three digits after a comma may be thousands, so such a label is compared as text.
_ANY_DECIMAL = re.compile(r"([-+]?)([0-9]+)(?:\.([0-9]*)|,(?![0-9]{3}$)([0-9]+))?")
_WORD_BREAKS = re.compile(r"[\s_]+|(?<=[^\W\d])-")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---")


def tidy(text: str) -> str:
    """`text` with composed accents, single spaces and no padding."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY)


def name_key(name: str) -> str:
    """The form under which two spellings are the same column name."""
    return _WORD_BREAKS.sub("", _folded(name))


def find_column(wanted: str, names: Iterable[str]) -> str:
    """The name among `names` that `wanted` means: exactly, or else in any letter case and spacing."""
    known = list(names)
    if wanted in known:
        return wanted
    key = name_key(wanted)
    matches = [name for name in known if name_key(name) == key]
    if len(matches) > 1:
        raise InputError(f"Column {wanted!r} could be {' or '.join(map(repr, matches))}. Spell it exactly.")
    if not matches:
        raise unknown("column", wanted, known)
    return matches[0]


def label_text(value: object) -> str:
    """The text of a category value, such that 1, 1.0, "1" and " 1 " agree."""
    text = tidy(str(value))
    number = _DECIMAL.fullmatch(text)
    return number[1] if number and not number[2].strip("0") else text


def label_key(value: object) -> str:
    """The form under which two spellings are the same category: Yes and YES, 007 and 7."""
    text = _folded(label_text(value))
    number = _ANY_DECIMAL.fullmatch(text)
    if not number:
        return text
    digits = f"{number[2].lstrip('0') or '0'}.{number[3] or number[4] or ''}".rstrip("0").rstrip(".")
    return f"-{digits}" if number[1] == "-" and digits != "0" else digits
