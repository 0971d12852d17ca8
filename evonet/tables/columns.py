"""One column's cells as numbers or as categories."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evonet.errors import InputError
from evonet.tables.cells import CURRENCIES, Number, is_missing, is_missing_number, parse_number
from evonet.tables.labels import label_key, label_text

FEW_VALUES = 10


@dataclass
class Column:
    name: str
    cells: NDArray[Any]  # numbers already parsed, or text with NaN for missing
    row_numbers: NDArray[np.int64]

    @property
    def is_parsed(self) -> bool:
        return self.cells.dtype.kind in "if"

    def take(self, rows: NDArray[np.bool_]) -> "Column":
        return Column(self.name, self.cells[rows], self.row_numbers[rows])

    @cached_property
    def _coded(self) -> tuple[NDArray[np.intp], list[str], list[int]]:
        """Each cell's code (-1 if missing), and each code's text and count: text is judged once."""
        codes, values = pd.factorize(self.cells)
        counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
        return codes, list(map(str, values.tolist())), counts.tolist()

    @property
    def spellings(self) -> list[str]:
        return self._coded[1]

    @cached_property
    def _numbers(self) -> list[Number | None]:
        """Each spelling as a number. One with a unit that the column does not share is none."""
        parsed = [parse_number(text) for text in self.spellings]
        units: Counter[str] = Counter()
        for number, count in zip(parsed, self._coded[2], strict=True):
            if number:
                units[number.unit] += count
        ranked = [unit for unit, _ in units.most_common()]
        currency = [unit for unit in ranked if unit and unit in CURRENCIES][:1]
        allowed = {"", *currency} if currency and ranked[0] in ("", *currency) else set(ranked[:1])
        return [number if number and number.unit in allowed else None for number in parsed]

    @cached_property
    def _strays(self) -> list[int]:
        """The codes of the spellings that are neither a number nor missing."""
        pairs = enumerate(zip(self.spellings, self._numbers, strict=True))
        return [code for code, (text, number) in pairs if number is None and not is_missing_number(text)]

    @property
    def unit(self) -> str:
        return "" if self.is_parsed else max((n.unit for n in self._numbers if n), default="")

    @property
    def marks(self) -> set[str]:
        return set() if self.is_parsed else {n.mark for n in self._numbers if n and n.mark}

    def looks_numeric(self) -> bool:
        """Whether this is a column of numbers, even if some of its cells are mistyped."""
        if self.is_parsed:
            return True
        probe = self.spellings[:: max(1, len(self.spellings) // 200)]
        if not any(map(parse_number, probe)):
            return False
        counts = self._coded[2]
        numbers = [count for count, number in zip(counts, self._numbers, strict=True) if number]
        strays = [counts[code] for code in self._strays]
        if not strays:
            return True
        if len(numbers) <= FEW_VALUES and max(strays) >= 3:  # a scale such as 0, 1, 2, 3+
            return False
        share = sum(numbers) / (sum(numbers) + sum(strays))
        has_stray_units = any(parse_number(self.spellings[code]) for code in self._strays)
        return share >= 0.9 or (share >= 0.5 and (len(strays) <= 3 or has_stray_units))

    def as_numbers(self, mark: str | None, advice: str = "") -> NDArray[np.float64]:
        """`mark` settles cells such as 1,234. A cell that is no number is an error, ending in `advice`."""
        if self.is_parsed:
            values = self.cells.astype(np.float64, copy=False)
        else:
            if self._strays:
                count = sum(self._coded[2][code] for code in self._strays)
                others = f", nor are {count - 1:,} more cells" if count > 1 else ""
                kind = f"a number in {self.unit}" if self.unit else "a number"
                raise InputError(
                    f"{self._place(self._strays[0])} is not {kind}{others}. Correct or empty it{advice}."
                )
            for code, number in enumerate(self._numbers if mark is None else ()):
                if number and number.is_ambiguous:
                    raise InputError(
                        f"{self._place(code)} could be {number.with_point} or {number.with_comma}. "
                        "Name the decimal mark with --decimal point or --decimal comma."
                    )
            plain = [float(number.plain(mark)) if number else np.nan for number in self._numbers]
            values = np.array([*plain, np.nan])[self._coded[0]]
        if (infinite := np.isinf(values)).any():
            row = self.row_numbers[infinite.argmax()]
            raise InputError(f"Row {row}, column {self.name!r}: the number is infinite. Correct or empty it.")
        return values

    def _place(self, code: int) -> str:
        row = self.row_numbers[np.argmax(self._coded[0] == code)]
        return f"Row {row}, column {self.name!r}: {self.spellings[code].strip()[:60]!r}"

    def as_labels(self) -> NDArray[np.object_]:
        """Each cell's tidied text, or NaN."""
        labels = [np.nan if is_missing(text) else label_text(text) for text in self.spellings]
        return np.array([*labels, np.nan], dtype=object)[self._coded[0]]

    def as_categories(self, notes: list[str]) -> pd.Categorical:
        """The cells, each in its category's commonest spelling. Adds to `notes` what it merged."""
        codes, spellings, counts = self._coded
        groups: dict[str, Counter[str]] = defaultdict(Counter)
        keys = [None if is_missing(text) else label_key(text) for text in spellings]
        distinct = set(keys) - {None}
        if len(distinct) == 1 and len(str(*distinct)) <= 2:  # in AA, Aa and aa the case is all there is
            keys = [key and label_text(text) for key, text in zip(keys, spellings, strict=True)]
        for key, text, count in zip(keys, spellings, counts, strict=True):
            if key is not None:
                groups[key][label_text(text)] += count
        chosen = {key: min(group, key=lambda text: (-group[text], text)) for key, group in groups.items()}
        merged = [
            f"{', '.join(repr(text) for text in sorted(group) if text != chosen[key])} as {chosen[key]!r}"
            for key, group in groups.items()
            if len(group) > 1
        ]
        if merged:
            more = f"; and {len(merged) - 5} more" if len(merged) > 5 else ""
            notes.append(f"Column {self.name!r}: read {'; '.join(merged[:5])}{more}.")
        categories = sorted(chosen.values())
        position = {text: at for at, text in enumerate(categories)}
        recoded = np.array([*(-1 if key is None else position[chosen[key]] for key in keys), -1])
        return pd.Categorical.from_codes(recoded[codes], categories)


@dataclass
class DecimalRule:
    """Settles 1,234 and 1.234: by the user's word, else by the column, else by the rest of the file."""

    chosen: str | None
    in_file: set[str]
    trust_columns: bool
    point_is_usual: bool

    def mark(self, column: Column) -> str | None:
        if self.chosen or column.is_parsed:
            return self.chosen
        marks = (column.marks if self.trust_columns else set()) or self.in_file
        if not marks and self.point_is_usual and not any("," in text for text in column.spellings):
            return "."
        return next(iter(marks)) if len(marks) == 1 else None
