"""A damaged or unwritable cache of compiled code costs time, and nothing else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import SAMPLES, run

from bnprep.network.search.kernels.cache import cache_folder

# A small function stands in for the search, which takes many seconds to compile.
SCRIPT = """
import resource, signal, sys
from bnprep.network.search.kernels.cache import verified_cache
from bnprep.network.search.kernels.compiler import compiled

def triple(number):
    return 3 * number

if "full" in sys.argv:
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
with verified_cache():
    function = compiled(triple, "int64(int64)")
print(function(14), sum(function.stats.cache_hits.values()))
"""
DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: content[:200] + bytes(len(content) - 400) + content[-200:],
}


def answer_and_hits(*arguments):
    if not Path("small.py").exists():
        Path("small.py").write_text(SCRIPT)
    environment = os.environ | {"NUMBA_CACHE_DIR": "cache"}
    return subprocess.check_output([sys.executable, "small.py", *arguments], env=environment, text=True).split()


@pytest.mark.parametrize(("damage", "files"), [("empty", "*.nbi"), ("cut", "*.nbc"), ("zeroed", "*.nbc")])
def test_a_damaged_cache_is_filled_again(damage, files):
    assert answer_and_hits() == ["42", "0"]
    (path,) = Path("cache").rglob(files)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [answer_and_hits(), answer_and_hits()] == [["42", "0"], ["42", "1"]]


def test_a_full_disk_does_not_stop_the_run():
    assert answer_and_hits("full") == ["42", "0"]


def test_the_search_survives_zeroed_code():
    arguments = ["bootstrap", SAMPLES / "bodies.csv", "--replicates", 2]
    expected = run(*arguments).data
    shutil.copytree(cache_folder(), Path("cache/bnprep", Path(cache_folder()).name))
    largest = max(Path("cache").rglob("*.nbc"), key=lambda path: path.stat().st_size)
    largest.write_bytes(DAMAGE["zeroed"](largest.read_bytes()))
    assert run(*arguments, env=os.environ | {"NUMBA_CACHE_DIR": "cache"}).data == expected
