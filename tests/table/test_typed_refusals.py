"""Typed input that would crash the process or give wrong rows."""

import struct
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def refusal(path):
    command = [sys.executable, "-m", "bnprep", "dedup", path, "-o", "out.csv"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert not Path("out.csv").exists()
    return " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [
        (struct.pack("<3i", 0, 5, 11), struct.pack("<3i", 0, 1 << 30, 11)),
        (b"second", b"sec\xffnd"),
        (struct.pack("<3h", 2, 1, 2), struct.pack("<3h", 2, 999, 2)),
    ],
    ids=["offset", "utf8", "index"],
)
def test_damaged_arrow_is_refused(sound, damaged):
    kinds = pa.DictionaryArray.from_arrays(pa.array([2, 1, 2], pa.int16()), ["a", "b", "c"])
    table = pa.table({"word": ["first", "second", "third"], "kind": kinds})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)
    content = sink.getvalue().to_pybytes()
    assert content.count(sound) == 1
    Path("in.arrow").write_bytes(content.replace(sound, damaged))
    assert "damaged" in refusal("in.arrow")


@pytest.mark.parametrize(("log", "name"), [("_delta_log", "Delta Lake"), (".hoodie", "Hudi")])
def test_folders_with_superseded_rows_are_refused(log, name):
    Path("lake", log).mkdir(parents=True)
    pq.write_table(pa.table({"x": [1, 2, 3]}), "lake/part-0.parquet")
    assert name in refusal("lake")
