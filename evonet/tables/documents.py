"""Any supported file as delimited text, so that one reader serves every format."""

import csv
import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import chardet
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from evonet.errors import InputError, unknown
from evonet.tables.cells import decimal_marks
from evonet.tables.limits import check_size
from evonet.tables.names import name_key
from evonet.tables.table import Task

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1251", "cp1252"]
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_OTHER_FORMAT = re.compile(r'\s*(\[\s*)?\{\s*"|\s*<(\?xml|!doctype|html)|%PDF-', re.IGNORECASE)
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>(?!</c>)')
_ARFF_START = re.compile(r"\s*(%.*\n\s*)*@relation", re.IGNORECASE)
_ARFF_DATA = re.compile(r"^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
_ARFF_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+(?:'((?:\\.|[^'\\])*)'|"([^"]*)"|([^\s{]+))\s*(\S)""",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass
class Document:
    """Text with LF line ends, and whatever its format has already settled."""

    text: str
    separator: str | None = None
    quote: str = '"'
    escape: str | None = None
    names: list[str] | None = None  # given apart from the text
    lines_above: int = 0
    marks: set[str] | None = None  # the decimal marks in use, where the text would mislead
    categorical: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    target: str | None = None
    task: Task | None = None
    exhaustive: bool = False


def open_file(path: Path, sheet: str | int | None, encoding: str | None) -> Document:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give a table file.")
        check_size(size=path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if data.startswith((_ZIP, _OLD_EXCEL)):
        return _workbook(data, sheet)
    if sheet is not None:
        raise InputError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    text, notes = _decode(data, encoding)
    start = text[:4096]
    if len(_CONTROL.findall(start)) > 1 + len(start) / 25 or _OTHER_FORMAT.match(start):
        raise _not_a_table()
    text = text.removeprefix("\ufeff").removesuffix("\x1a")
    if "\0" in text:
        text = text.replace("\0", "")
    if "\r" in text:
        text = re.sub("\r\r?\n?", "\n", text) if "\r\r\n" in start else text.replace("\r\n", "\n")
        text = text.replace("\r", "\n")
    document = _arff(text) if _ARFF_START.match(text) else Document(text)
    document.notes += notes
    return document


def _not_a_table() -> InputError:
    return InputError(
        "The file is binary or not a table. Save it as CSV, TSV, xlsx or ARFF; "
        "if it is text in a rare encoding, name that with --text-encoding."
    )


def _decode(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    found = (
        encoding
        or chardet.detect(
            data.replace(b"\x1b", b" ").removesuffix(
                b"\x1a"
            ),  # colour codes and a DOS end mark are not binary
            max_bytes=len(data) + 1,  # the first letter outside ASCII may be on the last row
            include_encodings=ENCODINGS,
            compat_names=False,
        )["encoding"]
    )
    if found is None:
        raise _not_a_table()
    try:
        text = data.decode(found)
    except (LookupError, UnicodeError) as error:
        how = f"with --text-encoding {found}" if encoding else f"as {found}, so give --text-encoding"
        raise InputError(f"Cannot read the file {how}: {error}.") from error
    note = f"Read the text as {found}. If letters look wrong, give --text-encoding."
    return text, [note] if not encoding and found.startswith("cp") else []


def _arff(text: str) -> Document:
    data = _ARFF_DATA.search(text)
    attributes = _ARFF_ATTRIBUTE.findall(text[: data.start()]) if data else []
    if not data or not attributes:
        raise InputError("The ARFF file lacks its @attribute lines or its @data line. Is it cut short?")
    body = re.sub(r"(?m)^[ \t]*%.*", "", text[data.end() :])
    if body.lstrip().startswith("{"):
        raise InputError("Sparse ARFF is not supported. Save the table as dense ARFF or as CSV.")
    quote = re.search(r"""(?m)(?:^|,)[ \t]*(['"])""", body)
    return Document(
        body,
        quote=quote[1] if quote else "'",
        escape="\\",
        names=["".join(attribute[:3]).replace("\\'", "'") for attribute in attributes],
        lines_above=text.count("\n", 0, data.end()),
        marks={"."},
        categorical=[at for at, attribute in enumerate(attributes) if attribute[3] == "{"],
    )


def _workbook(data: bytes, sheet: str | int | None) -> Document:
    try:
        if data.startswith(_ZIP):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                _check_unpacked_size(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        name, notes = _choose_sheet(book, sheet)
        chosen = book.get_sheet_by_name(name, load_merged_cells=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"The file is not a readable workbook ({error}). Save it again as xlsx or CSV, with no password."
        ) from error
    check_size(rows=chosen.height, columns=chosen.width)
    rows = chosen.to_python()
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows(map(_cell_text, row) if any(cell != "" for cell in row) else () for row in rows)
    return Document(
        stream.getvalue(),
        separator=",",
        lines_above=chosen.start[0] if chosen.start else 0,
        marks=decimal_marks({cell for row in rows for cell in row if isinstance(cell, str)}),
        notes=notes,
    )


def _check_unpacked_size(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could exhaust the memory."""
    check_size(size=sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            cells = _FILLED_CELL.findall(archive.read(name))
            letters = max({column for column, _ in cells}, key=lambda text: (len(text), text), default=b"")
            columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
            check_size(rows=int(cells[-1][1]) if cells else 0, columns=columns)


def _choose_sheet(book: CalamineWorkbook, sheet: str | int | None) -> tuple[str, list[str]]:
    names = book.sheet_names
    if sheet is not None:
        by_position = {str(position): name for position, name in enumerate(names, 1)}
        choices = by_position | {name_key(name): name for name in names}
        if name_key(str(sheet)) not in choices:
            raise unknown("sheet", sheet, names)
        return choices[name_key(str(sheet))], []
    visible = [entry.name for entry in book.sheets_metadata if entry.visible == SheetVisibleEnum.Visible]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in visible or names)
    shapes = {entry.name: (entry.height, entry.width) for entry in sheets}
    tables = [name for name, shape in shapes.items() if min(shape) > 1]
    if not tables:
        return max(shapes, key=shapes.__getitem__), []
    others = ", ".join(map(repr, tables[1:]))
    return tables[0], [f"Read sheet {tables[0]!r}. Choose {others} with --sheet."] if others else []


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell).replace("\r", " ").replace("\0", "")
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps a stored 1.234 from ever being read as thousands.
    return f"{text}0" if text[-4:-3] == "." else text
