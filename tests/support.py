"""Running bnprep as a user does, and reading what it wrote."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_data"
BNPREP = [sys.executable, "-m", "bnprep"]
GUEST_RULES = ["--missing", "age,income: -1,999", "--filtered", 'pool_*: if has_pool == "no"']


class Run(NamedTuple):
    code: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    @property
    def columns(self):
        return columns_of(self.out)


def run(*arguments, stdin=b"", code=0, **settings):
    """A real process. It must end with `code`, with no traceback, and with no table if it fails."""
    content = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run([*BNPREP, *map(str, arguments)], input=content, capture_output=True, **settings)
    result = Run(done.returncode, done.stdout, done.stderr.decode())
    assert "Traceback" not in result.err, result.err
    assert result.code == code, result.err
    if code:
        assert result.data == b""
        assert len(result.err.splitlines()) == 1, result.err
    return result


def shell(script, **settings):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": path}, **settings)


def columns_of(text):
    names, *rows = csv.reader(io.StringIO(text, newline=""))
    return {name: [row[at] for row in rows] for at, name in enumerate(names)}


def csv_of(**columns):
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows([list(columns), *zip(*columns.values(), strict=True)])
    return stream.getvalue()


def report(path):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads(Path(path).read_text(), parse_constant=refuse)


def arcs_of(network):
    return {(arc["from"], arc["to"]) for arc in network["arcs"]}


def skeleton_of(network):
    return {frozenset(arc) for arc in arcs_of(network)}


def strength(table, first, second):
    return table.strength[(table["from"] == first) & (table["to"] == second)].sum()


def noisy_copy(values, levels, noise, generator):
    return np.where(generator.random(len(values)) < noise, generator.integers(levels, size=len(values)), values)


def collider_data(rows=1500, seed=0):
    """a -> c <- b and c -> d, with e apart."""
    generator = np.random.default_rng(seed)
    a, b, e = generator.integers(2, size=(3, rows))
    c = noisy_copy(a + b, 3, 0.25, generator)
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": noisy_copy(c, 3, 0.3, generator), "e": e})


def awkward_data():
    """Names and labels that network formats dislike, some of which collide once they are made safe."""
    labels = {
        "Lot Area": ["[-0.5,1.2]", "(1.2,1e+06]"],
        "Lot-Area": ["a b", "a_b"],
        "größe": ['<5 & "up"', "é,(x)", "*"],
        "table": ["1.5", "-2", "table"],
        "1st": ["0", "1"],
        "数": ["是", "否"],
        "experience": ["<=50", ">50"],
        "a_lymph_node": ["≤5", "≥6"],
    }
    codes = collider_data().assign(f=lambda frame: frame.e, g=lambda frame: frame.d % 2, h=lambda frame: frame.a)
    return pd.DataFrame({name: np.array(own)[codes[old]] for (name, own), old in zip(labels.items(), codes)})
