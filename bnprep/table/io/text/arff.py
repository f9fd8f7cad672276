"""Weka's ARFF: typed attributes, and then rows that differ from CSV only in their quotes and comments."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bnprep import limits
from bnprep.errors import DataError, listed, shown
from bnprep.runtime import Runtime
from bnprep.table import arrow
from bnprep.table.cells import markers_of
from bnprep.table.column import Column
from bnprep.table.io.formats import Needs
from bnprep.table.io.options import ReadOptions
from bnprep.table.io.source import Source
from bnprep.table.io.text.blocks import Block, read_blocks
from bnprep.table.io.text.body import Body
from bnprep.table.io.text.dialect import Dialect
from bnprep.table.names import clean
from bnprep.table.roles import Role
from bnprep.table.spool import Spool
from bnprep.table.table import Table, check_names

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_UNCOMMENTED = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_VALUE = re.compile(rf"({_QUOTED}|[^,\t]*+)\s*,?\s*")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NEEDS_REWRITING = re.compile(rb"""['"%{\t]""")


class _Attribute(NamedTuple):
    name: str
    kind: str
    values: list[str]  # of a nominal attribute


def read_arff(source: Source, options: ReadOptions, spool: Spool, runtime: Runtime) -> Table:
    attributes, data_start = _read_header(source, options.encoding)
    names = [attribute.name for attribute in attributes]
    check_names(names, source.label)
    dialect = Dialect(",", padded=True)

    def blocks() -> Iterator[Block]:
        lines = read_blocks(source, options.encoding, data_start, dialect._replace(quotes="text"), len(names))
        return map(partial(_as_csv, source.label), lines)

    body = Body(source, blocks, names, dialect, markers_of(options.na), spool, runtime, _without_unknowns)
    table, assumed = body.read(Needs(most_cells=False))
    table.origin = {"format": "arff", "assumed": assumed}
    return table.with_columns(map(partial(_as_declared, source.label), table.columns, attributes))


def _read_header(source: Source, encoding: str) -> tuple[list[_Attribute], int]:
    attributes: list[_Attribute] = []
    position = 0
    with source.open_text(encoding) as stream:
        for number, raw in enumerate(iter(partial(stream.readline, limits.ROW_BYTES), b""), 1):
            position += len(raw)
            raw = raw.removeprefix(codecs.BOM_UTF8).strip()
            line = "" if raw.startswith(b"%") else _uncommented(raw.decode())
            if line.lower() == "@data" and attributes:
                return attributes, position
            if line and not line.lower().startswith("@relation"):
                attributes.append(_attribute(line, f"{source.label}, line {number:,}"))
    raise DataError(f"{source.label} is an ARFF file with no @data line; it may be cut short.")


def _attribute(line: str, where: str) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    if not match:
        raise DataError(f"{where}: ARFF has @attribute NAME TYPE here, not {shown(line, 60)}.")
    name, declared = clean(_unquoted(match[1])), match[2]
    if declared.startswith("{") and declared.endswith("}"):
        return _Attribute(name, "nominal", [value.strip() for value in _values(declared[1:-1].strip())])
    kind = re.match(r"(numeric|real|integer|string|date)\b", declared.lower())
    if not kind:
        raise DataError(
            f"{where}: {shown(name)} has the type {shown(declared, 40)}. "
            "Only numeric, nominal, string and date attributes can be read."
        )
    return _Attribute(name, kind[1], [])


def _as_csv(label: str, block: Block) -> Block:
    """Each line keeps its place, unless a value holds an escaped line break."""
    if not _NEEDS_REWRITING.search(block.content):
        return block
    rows = []
    for offset, raw in enumerate(block.content.splitlines()):
        line = "" if raw.lstrip().startswith(b"%") else _uncommented(raw.decode())
        if line.startswith("{") or re.search(r",\s*\{[\d. ]+\}$", line):
            kind, remedy = ("is sparse", "SparseToNonSparse") if line[0] == "{" else ("has a weight", "a CSV export")
            raise DataError(
                f"{label}: the row in line {block.first_line() + offset:,} {kind}, which bnprep does not read. "
                f"Rewrite the file with {remedy} in Weka."
            )
        rows.append(",".join('"' + value.replace('"', '""') + '"' for value in _values(line)) + "\n")
    return block._replace(content=bytearray("".join(rows).encode()))


def _uncommented(line: str) -> str:
    kept = _UNCOMMENTED.match(line) if "%" in line else None
    return (kept[0] if kept else line).strip()


def _values(line: str) -> Iterator[str]:
    return (_unquoted(match[1].strip()) for match in _VALUE.finditer(line) if match[0])


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return text
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text[1:-1])


def _without_unknowns(text: pa.Array) -> pa.Array:
    """`?` is missing in ARFF, whatever `--na` says."""
    return arrow.put(text, arrow.is_in(text, ["?"]), None)


def _as_declared(label: str, column: Column, attribute: _Attribute) -> Column:
    if attribute.kind == "date":
        return column.with_role(Role.DATE)
    if attribute.kind != "nominal":
        return column
    values = [value for value in dict.fromkeys(attribute.values) if value != "?"]
    chunks = [column.spool.put(_encoded(column.text(batch), values, attribute, label)) for batch in column.batches]
    # A value that the file declares is no gap, unless the user says that it is.
    literal = ["NA"] if "NA" in values else []
    return column.with_chunks(chunks, type=chunks[0]().type, untyped=False, known_levels=literal)


def _encoded(text: pa.Array, values: list[str], attribute: _Attribute, label: str) -> pa.Array:
    distinct, places = arrow.encode(text)
    code_of = {"": -1} | {value: code for code, value in enumerate(values)}
    if undeclared := [value for value in distinct.to_pylist() if value not in code_of]:
        raise DataError(
            f"{label}: {shown(attribute.name)} holds {listed(undeclared, 3)}, which its @attribute line does not list."
        )
    codes = np.array([*(code_of[value] for value in distinct.to_pylist()), -1], np.int32).take(places)
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), arrow.strings(values), ordered=True)
