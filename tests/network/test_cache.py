"""A damaged or unwritable cache of compiled code costs time, and nothing else."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import SAMPLES

from bnprep.errors import BnprepError
from bnprep.network.search.native import cache, linking

CODE = bytes(range(256)) * 4
DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: content[:200] + bytes(len(content) - 400) + content[-200:],
    "all zeros": lambda content: bytes(len(content)),
}


def is_built(purpose="test"):
    builds = []
    assert cache.cached(purpose, lambda: builds.append(1) or CODE) == CODE
    return bool(builds)


@pytest.fixture
def own_cache(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_filled_again(own_cache, damage):
    assert [is_built(), is_built()] == [True, False]
    (path,) = Path("cache").rglob("*.o")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [is_built(), is_built()] == [True, False]


def test_other_sources_or_another_processor_get_their_own_code(own_cache, monkeypatch):
    assert [is_built("one"), is_built("other"), is_built("one")] == [True, True, False]
    Path("edited.py").write_text("x = 1")
    monkeypatch.setattr(cache, "source_files", lambda: [Path("edited.py")])
    assert is_built("one")


def test_a_full_disk_does_not_stop_the_run(own_cache):
    assert is_built()
    (path,) = Path("cache").rglob("*.o")
    path.unlink()
    path.mkdir()  # which can be neither read nor written as a file
    assert is_built()


def test_every_compiled_module_counts_as_a_source():
    script = """
import sys
from bnprep.network.search.native import building
for name, module in list(sys.modules.items()):
    if name.startswith("bnprep") and {"numba", "kernel", "inlined"} & set(vars(module)):
        print(module.__file__)
"""
    compiled = set(subprocess.check_output([sys.executable, "-c", script], text=True).splitlines())
    assert any("auto.py" in path for path in compiled) and compiled <= set(map(str, cache.source_files()))


def test_a_failed_compilation_gives_its_cause(monkeypatch):
    monkeypatch.setattr(linking, "_BUILD", "import numba_is_absent")
    with pytest.raises(BnprepError, match=r"compiling the search failed \(ModuleNotFoundError: .*numba_is_absent'\)"):
        linking._build(None)


def test_the_search_runs_without_numba():
    script = f"""
import sys
import bnprep
sys.modules["numba"] = None
print(len(bnprep.bootstrap({str(SAMPLES / "bodies.csv")!r}, replicates=2, quiet=True).report["network"]["arcs"]))
"""
    assert int(subprocess.check_output([sys.executable, "-c", script])) > 3
