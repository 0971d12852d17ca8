"""Opening a path or a sample's name, for training and for prediction alike."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from evonet.errors import InputError, unknown
from evonet.files import StrPath
from evonet.tables.columns import Column, DecimalRule
from evonet.tables.documents import open_file
from evonet.tables.layout import Layout, find_layout
from evonet.tables.rows import Rows
from evonet.tables.samples import SAMPLES, is_sample, open_sample

DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


def open_table(
    source: StrPath,
    sheet: str | int | None,
    header: bool | None,
    encoding: str | None,
    known_names: Collection[str],
) -> Layout:
    name = os.fspath(source)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on "~$book.xlsx")
    if is_sample(name) and not os.path.isfile(path):  # noqa: PTH113
        document = open_sample(name)
    elif os.path.lexists(path):
        document = open_file(path, sheet, encoding)
    else:
        raise InputError(f"There is no file {name!r}. Give a table file or a sample: {', '.join(SAMPLES)}.")
    return find_layout(document, header, known_names)


def decimal_mark(decimal: str | None) -> str | None:
    if decimal is not None and decimal not in DECIMAL_MARKS:
        raise unknown("decimal mark", decimal, ["point", "comma"])
    return decimal and DECIMAL_MARKS[decimal]


def decimal_rule(layout: Layout, rows: Rows, chosen: str | None, numeric: Iterable[Column]) -> DecimalRule:
    is_text_file = layout.document.marks is None
    marks = rows.marks.union(*(column.marks for column in numeric if is_text_file))
    return DecimalRule(chosen, marks, is_text_file, point_is_usual=layout.document.separator != ";")
