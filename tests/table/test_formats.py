"""What every entry in the list of formats must do."""

import subprocess
import sys

import pytest
from support import report, run

from bnprep.errors import UsageError
from bnprep.table.io import write
from bnprep.table.io.formats import FORMATS, WRITTEN, Format

TABLE = "size,kind\n1.5,a\n,*\n*,\n"


@pytest.mark.parametrize("name", WRITTEN)
def test_what_is_written_is_recognised_and_read_back(name):
    written = run("filter-values", "--to", name, stdin=TABLE).data
    assert run("filter-values", "--report", "r.json", stdin=written).out == TABLE
    assert report("r.json")["input"]["format"] == name


@pytest.mark.parametrize("file_format", FORMATS, ids=lambda file_format: file_format.name)
def test_extensions_choose_their_format(file_format):
    assert callable(file_format.load_reader())
    for extension in file_format.extensions if file_format.writer else ():
        assert write.choose_format(f"OUT{extension.upper()}", None).name == file_format.name


def test_a_format_without_a_writer_is_refused_as_output(monkeypatch):
    monkeypatch.setattr(write, "FORMATS", (*FORMATS, Format("abc", (".abc",), "abc:read")))
    with pytest.raises(UsageError, match=r"cannot write a table as '.abc'; use .csv, .tsv, .parquet"):
        write.choose_format("out.abc", None)
    with pytest.raises(UsageError, match="--to cannot be 'abc'"):
        write.choose_format("out", "abc")


def test_the_list_imports_no_numeric_library():
    script = "import sys, bnprep.table.io.formats; print({'numpy', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
