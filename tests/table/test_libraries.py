"""Guards on the short cuts that save start-up time, so that a library's new release cannot undo one unnoticed."""

import re
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow._compute
import pyarrow.compute
import pytest
from support import ROOT

from bnprep.table import arrow


def test_private_arrow_names_are_the_public_objects():
    sources = {
        path.name: path.read_text() for path in (ROOT / "bnprep").rglob("*.py") if "_compute" in path.read_text()
    }
    assert list(sources) == ["arrow.py"]
    used = set(re.findall(r"\b_compute\.(\w+)", sources["arrow.py"]))
    assert "call_function" in used
    for name in used:
        assert getattr(pyarrow._compute, name) is getattr(pyarrow.compute, name)


def test_cloudpickle_is_hidden_from_pyarrow_alone():
    script = """
import sys
from bnprep.cli import process
process._configure()
import pyarrow
print("cloudpickle" in sys.modules)
import cloudpickle
print(cloudpickle.loads(cloudpickle.dumps(6)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["False", "6"], done.stderr


@pytest.mark.parametrize("kind", [bool, np.int8, np.int16, np.uint32, np.int64, np.float64])
@pytest.mark.parametrize("rows", [slice(0), slice(None), slice(3, None, 2), slice(None, None, -1)], ids=str)
def test_arrays_from_numpy_are_those_that_pyarrow_makes(kind, rows):
    values, gaps = (np.arange(21) % 4).astype(kind)[rows], (np.arange(21) % 5 == 0)[rows]
    assert arrow.from_numpy(values).equals(pa.array(values))
    assert arrow.from_numpy(values, gaps).equals(pa.array(values, mask=gaps))


@pytest.mark.parametrize("rows", [slice(0), slice(None), slice(3, None), slice(1, 4)], ids=str)
@pytest.mark.parametrize("kind", [pa.float64(), pa.int8(), pa.string()], ids=str)
def test_floats_are_those_that_pyarrow_gives(kind, rows):
    array = pa.array([None if number % 5 == 0 else number for number in range(21)]).cast(kind)[rows]
    np.testing.assert_array_equal(arrow.floats(array), array.cast(pa.float64()).to_numpy(zero_copy_only=False))
    assert arrow.valid(array).tolist() == array.is_valid().to_pylist()
