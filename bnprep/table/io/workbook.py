"""Excel and OpenDocument workbooks. A sheet is written out as CSV, and then read like any other."""

import csv
import datetime
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pyarrow as pa
import python_calamine as calamine

from bnprep import limits
from bnprep.errors import DataError, UsageError, listed, shown
from bnprep.runtime import Runtime
from bnprep.table import names
from bnprep.table.cells import Markers
from bnprep.table.io.formats import Needs
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.source import Source
from bnprep.table.io.text import read as text
from bnprep.table.spool import Spool
from bnprep.table.table import Table

_MAIN_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_FAILURES = (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError)


def read(source: Source, options: ReadOptions, spool: Spool, runtime: Runtime, needs: Needs) -> Table:
    with source.open() as file:
        content = file.read()
    with _explaining_failure(source.label):
        if content.startswith(b"PK"):  # every format but .xls is a zip archive
            _check_archive(content, source.label)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheet = _choose_sheet(book, options.sheet, source.label)
        name, as_csv = sheet.name, Source(source.path, _as_csv(sheet, source.label))
    del sheet, content
    table = text.read(as_csv, replace(options, delimiter=",", encoding="utf-8", quotes="fields"), spool, runtime, needs)
    table.origin["format"] = "workbook"
    table.origin["assumed"].insert(0, f"read the sheet {shown(name)}")
    return table


@contextmanager
def _explaining_failure(label: str) -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError as error:
        raise DataError(f"{label} is protected by a password; save a copy without one.") from error
    except BaseException as error:
        # A panic in calamine's Rust code is no `Exception`, and its class cannot be imported.
        if not isinstance(error, _FAILURES) and type(error).__name__ != "PanicException":
            raise
        if "limit exceeded" in str(error).lower():
            raise _too_many_cells(label) from error
        raise DataError(
            f"cannot read {label} as a workbook: {shown(error, 100)}. It may be damaged, cut short or protected by a "
            f"password, or a stray cell may stretch a sheet past the limit of {limits.SHEET_CELLS:,} cells."
        ) from error


def _check_archive(content: bytes, label: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if _MAIN_PARTS.isdisjoint(name.lower() for name in archive.namelist()):
            raise DataError(f"{label} is a zip archive of {listed(archive.namelist(), 3)}; unpack the table first.")
        size = sum(part.file_size for part in archive.infolist())
        if size > min(limits.WORKBOOK_BYTES, max(limits.EXPANDED_BYTES, limits.EXPANSION * len(content))):
            raise DataError(
                f"{label} expands to {size >> 20:,} MB. The limit is {limits.WORKBOOK_BYTES >> 20:,} MB, "
                f"and {limits.EXPANSION} times its size. Save the sheet as CSV."
            )
        # This also finds a part that is larger than the archive says.
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(f"bad checksum for {damaged}")


def _choose_sheet(book: calamine.CalamineWorkbook, wanted: str | None, label: str) -> calamine.CalamineSheet:
    """The sheet asked for, or else the only visible one that holds anything."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    if wanted is not None:
        all_names = [sheet.name for sheet in sheets]
        matches = names.lookup(wanted, all_names)
        if not matches:
            raise UsageError(f"--sheet: {label} has no sheet {shown(wanted)}. Its sheets are {listed(all_names, 40)}.")
        return book.get_sheet_by_name(matches[0], load_merged_cells=False)
    chosen, filled = None, []
    for name in (sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible):
        if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height:
            filled.append(name)
            chosen = chosen or sheet
    if chosen is None:
        raise DataError(f"{label} is empty: none of its visible sheets holds anything.")
    if len(filled) > 1:
        raise DataError(f"{label} has several sheets with data: {listed(filled, 40)}. Choose one with --sheet.")
    return chosen


def _as_csv(sheet: calamine.CalamineSheet, label: str) -> pa.Buffer:
    """Empty rows above the data are kept, so that lines are numbered as the sheet's rows are."""
    if sheet.end is None:
        return pa.py_buffer(b"")
    if (sheet.end[0] + 1) * (sheet.end[1] + 1) > limits.SHEET_CELLS:
        raise _too_many_cells(label)
    stream = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    writer, empty_rows = csv.writer(stream), 0
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows, 1):
        if row.count("") == len(row):
            empty_rows += 1
            continue
        if empty_rows * len(row) > limits.SHEET_GAP_CELLS:
            raise DataError(
                f"{label} has a cell in row {number:,}, after {empty_rows:,} empty rows, which span more than the "
                f"limit of {limits.SHEET_GAP_CELLS:,} cells. Delete that cell, or move it up."
            )
        stream.write(("," * (len(row) - 1) + "\n") * empty_rows)
        writer.writerow([_SPELLINGS.get(type(cell), str)(cell) for cell in row])
        empty_rows = 0
    return pa.py_buffer(stream.detach().getbuffer())


def _too_many_cells(label: str) -> DataError:
    return DataError(
        f"{label} has a sheet that spans more than the limit of {limits.SHEET_CELLS:,} cells. "
        "Delete any stray cell far from the data (Ctrl+End finds it), or save the sheet as CSV."
    )


def _spell_number(number: float) -> str:
    return str(int(number)) if number.is_integer() and abs(number) < 1e21 else repr(number)


def _spell_duration(duration: datetime.timedelta) -> str:
    minutes, seconds = divmod(round(abs(duration.total_seconds())), 60)
    sign = "-" if duration.days < 0 else ""
    return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _spell_error(error: calamine.CellError) -> str:
    return error.value if error.value in Markers().anywhere else "#N/A"


_SPELLINGS: dict[type, Callable[[Any], str]] = {
    float: _spell_number,
    bool: lambda flag: "TRUE" if flag else "FALSE",
    datetime.timedelta: _spell_duration,
    calamine.CellError: _spell_error,
}
