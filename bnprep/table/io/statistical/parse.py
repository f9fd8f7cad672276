"""A program that parses one file with pyreadstat, and writes its values, as stored, to stdout as an Arrow stream.

The parser is written in C and a damaged file can crash it, so it gets a process of its own.
The arguments are pyreadstat's function, the path or `-` for stdin, and the encoding, which may be empty.
"""

import io
import json
import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import pyarrow as pa
lazy import pyreadstat

from bnprep.slow_imports import SkipSlowImports

NOTE = b"variable"  # the key of a field's label, display format and value labels, as JSON
_CELLS_AT_ONCE = 16 << 20  # each is a Python object for a while
_TYPES = {"string": pa.large_string(), "float": pa.float32()}  # doubles hold all the others exactly


def write_stream(function: str, path: str, encoding: str) -> None:

    content = sys.stdin.buffer.read() if path == "-" else None

    def parse(**options: object) -> Any:
        settings = {"output_format": "dict", "disable_datetime_conversion": True}
        if encoding and function != "read_por":  # a portable file carries its own table of characters
            options["encoding"] = encoding
        # Given a path, the parser would read a portable file with one system call for each byte.
        with open(path, "rb") if content is None else io.BytesIO(content) as file:
            return getattr(pyreadstat, function)(file, **settings, **options)

    # Only SPSS declares missing codes. They are listed only on request, and otherwise read as missing.
    _, header = parse(metadataonly=True, user_missing=True) if function == "read_sav" else parse(metadataonly=True)
    schema = pa.schema(map(partial(_field, header), header.column_names))
    with pa.ipc.new_stream(sys.stdout.buffer, schema) as writer:
        rows = _copy_rows(parse, schema, writer)
    if header.number_rows and rows != header.number_rows:
        raise ValueError(f"it has {rows:,} of its {header.number_rows:,} rows")


def _field(header: Any, name: str) -> pa.Field:
    is_text = header.readstat_variable_types[name] == "string"
    missing = header.missing_ranges.get(name, ())
    labels = [
        (code, label)
        for code, label in header.variable_value_labels.get(name, {}).items()
        # Stata's missing values .a to .z can have labels too, and come as letters.
        if isinstance(code, str) == is_text
        and (is_text or math.isfinite(code))
        and not any(span["lo"] <= code <= span["hi"] for span in missing)
    ]
    note = {
        "description": header.column_names_to_labels[name] or "",
        "format": header.original_variable_types[name] or "",
        "labels": labels,
    }
    arrow_type = _TYPES.get(header.readstat_variable_types[name], pa.float64())
    return pa.field(name, arrow_type, metadata={NOTE: json.dumps(note)})


def _copy_rows(parse: Callable[..., Any], schema: pa.Schema, writer: pa.RecordBatchStreamWriter) -> int:
    done, at_once = 0, max(1, _CELLS_AT_ONCE // max(1, len(schema)))
    while True:
        values, _ = parse(row_offset=done, row_limit=at_once)
        batch = pa.record_batch([_array(values.pop(field.name), field.type) for field in schema], schema)
        writer.write_batch(batch)
        done += len(batch)
        if len(batch) < at_once:
            return done


def _array(values: list[Any], arrow_type: pa.DataType) -> pa.Array:
    """Empty text and NaN become null."""
    if pa.types.is_large_string(arrow_type):
        return pa.array([text or None for text in values], arrow_type)
    return pa.array(values, arrow_type, from_pandas=True)


if __name__ == "__main__":
    sys.meta_path.insert(0, SkipSlowImports())
    try:
        write_stream(*sys.argv[1:])
    except Exception as error:
        sys.exit(f"\n{error}")
