"""Kernels get their arguments whole, and a damaged or unwritable cache of their code costs time and nothing else."""

import importlib
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from support import SAMPLES

from bnprep.errors import BnprepError
from bnprep.native import cache, packing
from bnprep.network.search import engine

CODE = bytes(range(256)) * 4
DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: content[:200] + bytes(len(content) - 400) + content[-200:],
    "all zeros": lambda content: bytes(len(content)),
}
KERNELS = """
from typing import NamedTuple
import numpy as np
from bnprep.native.calling import compiled_when_called

class Part(NamedTuple):
    cube: np.ndarray
    factor: float
    is_negated: bool

@compiled_when_called
def pick(place, part, target, shift):
    if place < 0:
        raise ValueError("no such place")
    target[1] = part.cube[place, 2, 1]
    return (-1 if part.is_negated else 1) * part.factor * target[1] + shift

@compiled_when_called
def allocating(size):
    return np.zeros(size).sum()
"""


@pytest.fixture
def own_cache(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")


@pytest.fixture
def kernels(own_cache, monkeypatch):
    Path("small_kernels.py").write_text(KERNELS)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "small_kernels", raising=False)
    return importlib.import_module("small_kernels")


def is_built(purpose="test"):
    builds = []
    assert cache.cached("test", purpose, [Path()], lambda: builds.append(1) or CODE) == CODE
    return bool(builds)


def test_arguments_of_every_kind_arrive_and_other_types_get_their_own_code(kernels):
    cube, target = np.arange(24).reshape(2, 3, 4), np.zeros(2)
    assert kernels.pick(1, kernels.Part(cube.astype(np.int16), 2, True), target, 0.5) == -41.5
    assert target.tolist() == [0, 21]
    assert kernels.pick(np.int64(0), kernels.Part(cube / 2, 1.0, False), target, 0.0) == 4.5
    with pytest.raises(AssertionError, match="pick raised an exception"):
        kernels.pick(-1, kernels.Part(cube / 2, 1.0, False), target, 0.0)
    assert len(list(Path("cache").rglob("*.o"))) == 2


def test_numbers_take_their_declared_types():
    class Declared(NamedTuple):
        factor: float
        size: int

    assert packing.pack(Declared(2, 3)) == packing.pack((2.0, 3))
    assert packing.layout(Declared(2, 3)) == packing.layout((2.0, 3))


def test_what_python_prints_at_its_start_and_end_is_not_taken_for_code(kernels, monkeypatch):
    Path("sitecustomize.py").write_text("import atexit; print('Hello', flush=True); atexit.register(print, 'Bye')")
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    assert kernels.pick(0, kernels.Part(np.ones((1, 3, 2)), 2.0, False), np.zeros(2), 0.5) == 2.5


def test_a_kernel_that_would_need_numba_to_run_is_refused(kernels):
    with pytest.raises(BnprepError, match=r"compiling failed \(\S+Error"):
        kernels.allocating(3)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_filled_again(own_cache, damage):
    assert [is_built(), is_built()] == [True, False]
    (path,) = Path("cache").rglob("*.o")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [is_built(), is_built()] == [True, False]


def test_other_sources_or_another_processor_get_their_own_code(own_cache):
    assert [is_built("one"), is_built("other"), is_built("one")] == [True, True, False]
    Path("edited.py").write_text("x = 1")
    assert is_built("one")


def test_a_full_disk_does_not_stop_the_run(own_cache):
    assert is_built()
    (path,) = Path("cache").rglob("*.o")
    path.unlink()
    path.mkdir()  # which can be neither read nor written as a file
    assert is_built()


def test_every_kernel_of_the_search_counts_as_a_source():
    script = """
import bnprep.network.search.kernels.entry
from bnprep.native.marks import MARKS
for mark in MARKS:
    print(mark.function.__code__.co_filename)
"""
    files = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert {Path(file).parent for file in files} == {*engine._SOURCES, Path(cache.__file__).parent}


def test_the_search_runs_without_numba():
    script = f"""
import sys
import bnprep
sys.modules["numba"] = None
print(len(bnprep.bootstrap({str(SAMPLES / "bodies.csv")!r}, replicates=2, quiet=True).report["network"]["arcs"]))
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) > 3
