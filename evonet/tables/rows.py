"""Which records are data, and parsing them into columns."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evonet.errors import InputError
from evonet.tables.cells import MISSING, decimal_marks, is_text, parse_number
from evonet.tables.dialect import Record, records
from evonet.tables.documents import Document
from evonet.tables.layout import Layout, extent, filled, no_rows, skipped_note
from evonet.tables.names import name_key

_NA_VALUES = sorted(MISSING | {marker.upper() for marker in MISSING} | {"NaN"})
_END = "\n\uffff"  # a last line that no text holds
_PLAIN = {mark: re.compile(rf"[-+]?[0-9]*[{mark}]?[0-9]*([eE][-+]?[0-9]+)? *") for mark in ".,"}
_TOTAL = re.compile(r'[\s,;|"]*((grand )?totals?|sum|mean|average|итого|всего|summe|gesamt)\b:?', re.I)


@dataclass
class Rows:
    """Columns by position: arrays of numbers where pandas could tell, else of the cells' text."""

    columns: list[NDArray[Any]]
    numbers: NDArray[np.int64]  # as the user sees them
    marks: set[str]  # the decimal marks that the first rows prove
    notes: list[str]


def read_rows(
    layout: Layout,
    decimal: str | None,
    as_text: Collection[int] = (),
    verbatim: Collection[int] = (),
    keep_empty: bool = False,
    keep_empty_at_end: bool = False,
) -> Rows:
    """The data rows of `layout`. With `keep_empty`, a row of empty cells is data too."""
    document, width = layout.document, len(layout.names)
    marks = document.marks
    if marks is None:
        marks = decimal_marks({cell for record in layout.sample for cell in record})
    mark = decimal or ("," if marks == {","} else ".")
    # Where 1.234 might be thousands, only the whole column can tell.
    in_doubt = not decimal and (len(marks) == 2 or (not marks and document.separator == ";"))
    numeric = set() if in_doubt else _plain_columns(layout.sample, width, mark) - {*as_text, *verbatim}
    sampled = enumerate(zip(*layout.sample, strict=False))
    repeating = {at for at, cells in sampled if 4 * len(set(cells)) < len(cells)}
    parser = _Parser(width, mark, numeric, verbatim, repeating)

    columns = _parse_if_clean(layout, parser)
    if columns is not None:
        first = document.lines_above + layout.start + 1
        return Rows(columns, np.arange(first, first + len(columns[0])), marks, [])

    stream, numbers, notes = io.StringIO(), [], list[str]()
    writer = csv.writer(stream, lineterminator="\n")
    for number, record in _data_records(layout, notes, keep_empty, keep_empty_at_end):
        numbers.append(number)
        writer.writerow(record[:width] + [""] * (width - len(record)))
    if not numbers:
        raise no_rows()
    cleaned = Document(stream.getvalue(), ",")
    columns = parser.parse(cleaned)
    if failed := parser.failed(columns):
        columns = replace(parser, numeric=numeric - failed).parse(cleaned)
    more = [f"Skipped {len(notes) - 5:,} more rows that are not data."] if len(notes) > 5 else []
    return Rows(columns, np.array(numbers), marks, notes[:5] + more)


def _plain_columns(sample: list[Record], width: int, mark: str) -> set[int]:
    is_plain = _PLAIN[mark].fullmatch
    other = {at for row in sample[:20] for at, cell in enumerate(row) if not is_plain(cell) and is_text(cell)}
    return set(range(width)) - other


class _Chunks(io.TextIOBase):
    """Text as a stream. StringIO would first copy it at four bytes a character."""

    def __init__(self, text: str, start: int) -> None:
        self._text, self._position = text, start

    def read(self, size: int | None = -1) -> str:
        start = self._position
        self._position = len(self._text) if size is None or size < 0 else start + size
        return self._text[start : self._position]


@dataclass
class _Parser:
    width: int
    mark: str
    numeric: set[int]
    verbatim: Collection[int]
    repeating: set[int]  # pandas codes these as it reads, which spares a pass over their text

    def parse(self, document: Document, skip: int = 0) -> list[NDArray[Any]]:
        # pandas is a fifth slower when it has rows or spaces to skip, so it is asked to only if need be.
        start = 0
        for _ in range(skip):
            start = document.text.find("\n", start) + 1 or len(document.text)
        leading_space = re.compile(f" (?<![^{re.escape(document.separator or ',')}\n] )")
        is_padded = document.text.find(" ", start) >= 0 and bool(leading_space.search(document.text, start))

        def read(**options: Any) -> dict[int, Any]:
            frame = pd.read_csv(
                _Chunks(document.text, start),
                sep=document.separator,
                quotechar=document.quote,
                escapechar=document.escape,
                decimal=self.mark,
                skipinitialspace=is_padded,
                skip_blank_lines=False,
                header=None,
                names=range(self.width),
                index_col=False,
                **options,
            )
            return {
                at: cells.array if cells.dtype == "category" else cells.to_numpy()
                for at, cells in frame.items()
            }

        texts = {
            at: "category" if at in self.repeating else object for at in set(range(self.width)) - self.numeric
        }
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # `failed` finds such columns
            warnings.simplefilter("error", pd.errors.ParserWarning)  # a long row would lose cells
            columns = read(dtype=texts or None, keep_default_na=False, na_values=_NA_VALUES)
            if self.verbatim:
                columns |= read(dtype=object, usecols=sorted(set(self.verbatim)), na_filter=False)
        return list(columns.values())

    def failed(self, columns: list[NDArray[Any]]) -> set[int]:
        return {at for at in self.numeric if columns[at].dtype.kind not in "if"}


def _parse_if_clean(layout: Layout, parser: _Parser) -> list[NDArray[Any]] | None:
    """The columns in one pass, unless some record may be other than a whole row of data."""
    text = layout.document.text
    text = text.rstrip("\n") if text.endswith("\n\n") else text
    document = replace(layout.document, text=text)
    above = list(islice(records(document), layout.start))
    last_line = text[text.rfind("\n", 0, -1) + 1 :]
    has_odd_top = any(document.quote in cell or "\n" in cell for record in above for cell in record)
    if parser.width < 2 or has_odd_top or _TOTAL.match(last_line):
        return None
    try:
        columns = parser.parse(document, layout.start)
    except (ValueError, pd.errors.ParserWarning):
        return None
    if not len(columns[0]) or parser.failed(columns):
        return None

    def empty(at: int, rows: Any = slice(None)) -> Any:
        return columns[at][rows] == "" if at in parser.verbatim else pd.isna(columns[at][rows])

    short = np.flatnonzero(empty(parser.width - 1))
    if len(short):
        separators = len(columns[0]) * (parser.width - 1) + sum(len(record[1:]) for record in above)
        if document.separator == " " or text.count(document.separator or ",") != separators:
            return None
        for at in range(1, parser.width - 1):
            short = short[empty(at, short)]
    if len(short):
        return None
    if layout.header and not any(is_text(layout.header[at]) for at in parser.numeric):
        cells = {name_key(str(cell)) for cell in pd.unique(columns[-1])}
        if name_key(layout.header[-1]) in cells or not is_text(layout.header[-1]):
            return None
    return columns


def _data_records(
    layout: Layout, notes: list[str], keep_empty: bool, keep_empty_at_end: bool
) -> Iterator[tuple[int, Record]]:
    """Each row of data with its number. Adds to `notes` what it skips."""
    width = len(layout.names)
    least = extent(layout.header) if layout.header else min(width, max(map(extent, layout.sample)))
    header = [name_key(cell) for cell in (layout.header or [])[:least]]
    may_repeat = any(map(is_text, header))
    first_cells = [record[0] for record in layout.sample]
    starts_with_numbers = 2 * sum(parse_number(cell) is not None for cell in first_cells) > len(first_cells)
    # Rows whose meaning depends on what follows them: empty ones, titles and totals.
    waiting: list[tuple[int, Record]] = []
    totals = 0

    def release(at_end: bool, before_header: bool = False) -> Iterator[tuple[int, Record]]:
        for number, record in waiting:
            if not filled(record):
                is_row = len(record) >= least or (width == 1 and not at_end)
                if is_row and not before_header and (keep_empty_at_end if at_end else keep_empty):
                    yield number, record
            elif filled(record) > 1:
                if (at_end or before_header) and totals <= len(waiting):
                    notes.append(skipped_note(number, record, "as a row of totals"))
                else:
                    yield number, _checked(number, record, least, width)
            elif before_header or _is_remark(record, least, starts_with_numbers):
                notes.append(skipped_note(number, record, "as a title or remark"))
            else:
                yield number, _checked(number, record, least, width)
        waiting.clear()

    closed = replace(layout.document, text=layout.document.text.removesuffix("\n") + _END)
    numbered = enumerate(records(closed), layout.document.lines_above + 1)
    for number, record in islice(numbered, layout.start, None):
        # An open quote swallows every line after it, and so the mark at the end.
        if record and record[-1].endswith(_END):
            raise InputError(f"Row {number} opens a quote that it does not close. Close or remove it.")
        if record == [_END.strip()]:
            break
        first = next((cell for cell in record if cell.strip()), "")
        if not first or (width > 1 and not any(map(str.strip, record[1:])) and is_text(first)):
            waiting.append((number, record))
        elif _TOTAL.fullmatch(first.strip()) and filled(record) > 1:
            totals += 1
            waiting.append((number, record))
        elif may_repeat and _repeats(record, header):
            yield from release(at_end=False, before_header=True)
            notes.append(f"Skipped row {number}, which repeats the header.")
        else:
            if waiting:
                yield from release(at_end=False)
            yield number, _checked(number, record, least, width)
    yield from release(at_end=True)


def _repeats(record: Record, header: list[str]) -> bool:
    return len(record) >= len(header) and all(
        name_key(cell) == name for cell, name in zip(record, header, strict=False)
    )


def _is_remark(record: Record, least: int, starts_with_numbers: bool) -> bool:
    """Whether a row that has text in its first cell alone is no row of data."""
    if record[0].startswith(("#", "```")) and (len(record) < least or starts_with_numbers):
        return True
    return least > 2 and (len(record) < least or starts_with_numbers)


def _checked(number: int, record: Record, least: int, width: int) -> Record:
    if len(record) < least or (len(record) > width and extent(record) > width):
        fix = "Add the missing separators" if len(record) < least else "Quote cells that hold the separator"
        raise InputError(f"Row {number} has {len(record)} cells, but the table has {least} columns. {fix}.")
    return record
