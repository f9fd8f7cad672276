"""What is timed: the inputs, bnprep's command for each job, and the peers that can do the same."""

from typing import NamedTuple

import networks
import numpy as np
import pandas as pd

RULES = {"missing": "x0,x3: <=-2", "filtered": "x5: if x6 > 0.7"}


class Job(NamedTuple):
    command: str
    data: str  # KIND-ROWS-COLUMNS[-gaps].FORMAT
    options: dict = {}
    peers: dict = {}  # each peer, and the name and setting of the job in its script
    group: str = "main"


def make_frame(name, seed, folder):
    kind, rows, columns, *gaps = name.split("-")
    rows, columns, generator = int(float(rows)), int(columns), np.random.default_rng(seed)
    blank = 0.05 if gaps else 0
    if kind == "numbers":
        values = generator.normal(size=(rows, columns))
        values[:, 1:] += values[:, :-1] * generator.choice([0, 1, 5], columns - 1, p=[0.5, 0.45, 0.05])
        frame = pd.DataFrame((values * 10.0 ** (np.arange(columns) % 3)).round(5)).add_prefix("x")
        return frame.mask(generator.random(frame.shape) < blank) if gaps else frame
    if kind == "alarm" and (folder / "networks/alarm.bif").exists():
        return networks.read_bif(folder / "networks/alarm.bif").sample(rows, seed, blank)
    if kind in ("alarm", "discrete"):
        return networks.random_discrete(columns, seed).sample(rows, seed, blank)
    frame = networks.random_gaussian(columns, seed, 2).sample(rows, seed, blank).round(5)
    for column in frame.columns[: columns // 2] if kind == "mixed" else ():
        frame[column] = pd.qcut(frame[column], 3, labels=list("abc"))
    return frame


def _transforms():
    quantile = {"polars": ("quantile",), "pandas": ("quantile",), "bnlearn": ("quantile", 5)}
    interval = {"pandas": ("interval",), "bnlearn": ("interval", 5)}
    polars = {"polars": ("quantile",)}
    yield Job("discretize", "numbers-200-6.csv", {"bins": 5}, quantile)
    yield Job("discretize", "numbers-1e6-20.csv", {"bins": 5}, quantile)
    yield Job("discretize", "numbers-1e6-20-gaps.csv", {"bins": 5}, polars)
    yield Job("discretize", "numbers-1e6-20.parquet", {"bins": 5}, polars)
    yield Job("discretize", "numbers-5000-2000-gaps.csv", {"bins": 5}, polars)
    yield Job("discretize", "numbers-1e6-20.csv", {"method": "interval", "bins": 5}, interval)
    yield Job("discretize", "numbers-1e4-50.csv", {"method": "hartemink"}, {"bnlearn": ("hartemink", 3)})
    yield Job("discretize", "numbers-1e6-20.csv", {"method": "hartemink"})
    yield Job("discretize", "numbers-1e6-20.csv", {"method": "r2", "bins": 5})
    yield Job("dedup", "numbers-200-6.csv", {}, {"bnlearn": ("dedup",), "pandas": ("dedup",)})
    yield Job("dedup", "numbers-5000-2000-gaps.csv", {}, {"bnlearn": ("dedup",), "pandas": ("dedup",)})
    yield Job("dedup", "numbers-1e6-20.parquet", {}, {"pandas": ("dedup",)})
    yield Job("dedup", "numbers-5000-2000-gaps.csv", {"method": "spearman"})
    for data in ("numbers-1e6-20.csv", "numbers-1e6-20-gaps.csv", "numbers-1e6-20.parquet"):
        yield Job("filter-values", data, RULES, {"polars": ("filter",)})
        yield Job("apply", data, {}, {"polars": ("apply",)})


def _learning():
    climbers = dict.fromkeys(("pybnesian", "pyagrum", "bnlearn"), ("bootstrap", 200))
    yield Job("bootstrap", "alarm-2e4-37.csv", {"search": "hc"}, climbers)
    yield Job("bootstrap", "alarm-2e4-37.csv", {}, climbers)
    yield Job("bootstrap", "gaussian-2000-50.csv", {"search": "hc"}, {"pybnesian": ("bootstrap", 200)})
    yield Job("bootstrap", "gaussian-2000-50.csv", {}, {"pybnesian": ("bootstrap", 200)})
    yield Job("bootstrap", "discrete-5000-200.csv", {"replicates": 20})
    yield Job("bootstrap", "alarm-1e6-37.parquet", {"replicates": 20})


def _without_peers():
    for rows in (2000, 20_000):
        yield Job("filter-values", f"numbers-{rows}-50-gaps.csv", {"suggest": True})
        yield Job("discretize", f"mixed-{rows}-20.csv", {"method": "mdlp", "target": "FIRST"})
        yield Job("discretize", f"gaussian-{rows}-20.csv", {"method": "network", "bins": "auto"})
        yield Job("dedup", f"discrete-{rows}-100.csv", {"method": "nmi"})
        yield Job("priors", f"alarm-{rows // 4}-37.csv")
        yield Job("bootstrap", f"mixed-{rows}-20-gaps.csv")
        yield Job("impute", f"mixed-{rows}-20-gaps.csv")
        yield Job("evaluate", f"mixed-{rows}-20-gaps.csv", {"target": "FIRST"})
        yield Job("pipe", f"gaussian-{rows}-20-gaps.csv")
        yield Job("query", "alarm-2000-37.csv", {"replicates": rows // 10})
        yield Job("show", f"numbers-2000-{rows // 100}.csv")


JOBS = [
    *(job._replace(group="transforms") for job in _transforms()),
    *(job._replace(group="learning") for job in _learning()),
    *(job._replace(group="alone") for job in _without_peers()),
    *(Job("discretize", f"numbers-{rows}-20.csv", {"bins": 5}, group="large") for rows in ("5e6", "1e7")),
    Job("discretize", "numbers-1e7-20.csv", {"method": "hartemink"}, group="large"),
    Job("dedup", "numbers-1e7-20.csv", group="large"),
    Job("filter-values", "numbers-1e7-20.csv", RULES, group="large"),
    Job("apply", "numbers-1e7-20.csv", group="large"),
    Job("discretize", "numbers-1e7-20.csv", {"bins": 5, "piped": True}, group="large"),
]
