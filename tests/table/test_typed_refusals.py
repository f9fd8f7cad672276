"""Typed input that would crash the process or give wrong rows."""

import datetime
import decimal
import struct
import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import run


def refusal(path):
    message = run("dedup", path, "-o", "out.csv", code=1).err
    assert not Path("out.csv").exists()
    return message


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


@pytest.mark.parametrize(
    ("log", "name"),
    [("_delta_log/0.json", "Delta Lake"), (".hoodie/x", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")],
)
def test_folders_with_superseded_rows_are_refused(log, name):
    for path in (Path("lake/table", log), Path("lake/table/data/year=2024/part-0.parquet")):
        path.parent.mkdir(parents=True)
        pq.write_table(pa.table({"x": [1, 2, 3]}), path)
    for folder in ("lake", "lake/table", "lake/table/data/year=2024"):
        assert name in refusal(folder)


def varied_table():
    day = datetime.datetime(2024, 1, 2)
    frame = pd.DataFrame(
        {
            "x": [0.5, None, 2.5, 4.0],
            "x__filtered": [False, True, False, False],
            "n": [3, 1, 4, 1],
            "word": ["first", None, "thïrd", "*"],
            "kind": pd.Categorical(list("abca"), ordered=True),
            "when": pd.date_range(day, periods=4, tz="Europe/Paris"),
            "month": pd.period_range(day, periods=4, freq="M"),
            "price": [decimal.Decimal("1.25")] * 4,
            "days": [[day.date()], [], None, [day.date()] * 2],
            "point": [{"name": "p", "at": day}] * 4,
        }
    )
    return pa.table(frame).append_column("view", pa.array(["a", "longer than twelve bytes"] * 2, pa.string_view()))


def save_ipc(new):
    def save(table, path):
        with new(path, table.schema) as writer:
            writer.write_table(table)

    return save


SAVERS = {
    "file": save_ipc(pa.ipc.new_file),
    "stream": save_ipc(pa.ipc.new_stream),
    "parquet": partial(pq.write_table, compression="none"),
    "bare parquet": partial(pq.write_table, compression="none", store_schema=False),
}


@pytest.mark.parametrize("form", SAVERS)
def test_random_damage_never_ends_in_a_traceback_or_a_crash(form):
    SAVERS[form](varied_table(), "sound")
    command = [sys.executable, Path(__file__).with_name("fuzz_typed.py"), "sound", "0", "150"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, f"round {Path('round').read_text()}: {done.stderr}"
    assert 0 < int(done.stdout) < 150
