"""The notes that Parquet and Arrow keep beside the data: bnprep's own on each field, and other tools' on the schema."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from bnprep.table.column import Column
from bnprep.table.roles import Role
from bnprep.table.table import Table

_ROLE, _DESCRIPTION, CUTS = b"bnprep.role", b"bnprep.description", b"bnprep.cuts"


def field_notes(column: Column) -> dict[bytes, str] | None:
    notes = {_ROLE: column.declared and column.declared.value, _DESCRIPTION: column.description}
    notes[CUTS] = json.dumps(column.cuts) if column.cuts else None
    return {key: text for key, text in notes.items() if text} or None


def role_of(field: pa.Field) -> Role | None:
    try:
        return Role(_note(field, _ROLE))
    except ValueError:  # no role, or one from a later release
        return None


def description_of(field: pa.Field) -> str:
    return _note(field, _DESCRIPTION)


def cuts_of(field: pa.Field) -> dict[str, float]:
    stored = _json_object(field.metadata or {}, CUTS)
    return {label: cut for label, cut in stored.items() if isinstance(cut, float) and math.isfinite(cut)}


def pandas_index(schema: pa.Schema) -> list[str]:
    stored = _pandas_record(schema.metadata or {})
    return [name for name in stored.get("index_columns", []) if isinstance(name, str)]


def portable_notes(schema: pa.Schema) -> dict[bytes, bytes]:
    """The schema's notes, less those that describe its columns, since we could not keep them true.

    Spark, Avro, Iceberg, R and others store their own copy of the schema, and trust it over the file's.
    """
    names = {name.encode() for name in schema.names}
    return {
        key: value
        for key, value in (schema.metadata or {}).items()
        if key in (b"pandas", b"geo")
        or not (key.startswith(b"org.apache.spark") or names.intersection(re.split(rb'["\n]', value)[1:-1]))
    }


def schema_notes(table: Table) -> dict[bytes, bytes]:
    """The input's notes, less pandas' and GeoParquet's records of columns that have since changed or gone."""
    notes = {key: value for key, value in table.metadata.items() if key != b"pandas"}
    kept = {column.name for column in table.columns if not (column.derived or column.untyped or column.order)}
    if not kept.issuperset(_json_object(notes, b"geo").get("columns") or ()):
        del notes[b"geo"]
    if stored := _pandas_record(table.metadata):
        stored["columns"] = [entry for entry in stored["columns"] if entry["field_name"] in kept]
        stored["index_columns"] = [
            entry for entry in stored["index_columns"] if isinstance(entry, dict) or entry in kept
        ]
        notes[b"pandas"] = json.dumps(stored).encode()
    return notes


def _note(field: pa.Field, key: bytes) -> str:
    return (field.metadata or {}).get(key, b"").decode(errors="replace")


def _pandas_record(notes: Mapping[bytes, bytes]) -> dict[str, Any]:
    """pandas' record of its index and types; empty if there is none that we understand."""
    stored = _json_object(notes, b"pandas")
    columns, index = stored.get("columns"), stored.get("index_columns")
    if not isinstance(columns, list) or not isinstance(index, list):
        return {}
    named = all(isinstance(entry, dict) and isinstance(entry.get("field_name"), str) for entry in columns)
    return stored if named and all(isinstance(entry, str | dict) for entry in index) else {}


def _json_object(notes: Mapping[bytes, bytes], key: bytes) -> dict[str, Any]:
    try:
        stored = json.loads(notes.get(key, b"{}"))
    except ValueError:
        return {}
    return stored if isinstance(stored, dict) else {}
