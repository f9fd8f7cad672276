"""What is timed. A job is a command line; `inputs.py` makes the files that it names, and it writes under `out/`."""

from typing import NamedTuple

from inputs import WRITERS

RULES = "--missing 'x0,x3: <=-2' --filtered 'x5: if x6 > 0.7'"
NETWORKS = {"asia": 8, "child": 20, "insurance": 27, "alarm": 37, "hailfinder": 56, "hepar2": 70, "win95pts": 76}


class Job(NamedTuple):
    line: str  # what follows `bnprep`; without -o, the output is out/table.csv
    peers: dict = {}  # each peer, and the job in its script with any setting
    python: str | None = "pandas"  # what the Python function is given: pandas, polars, arrow or path
    piped: bool = False


def transforms():
    quantile, polars = {"polars": "quantile", "pandas": "quantile", "bnlearn": "quantile 5"}, {"polars": "quantile"}
    tall = ("numbers-1e6-20.csv", "numbers-1e6-20-gaps.csv", "numbers-1e6-20.parquet")
    yield Job("discretize numbers-200-6.csv --bins 5", quantile)
    for table in tall:
        stem, suffix = table.split(".")
        output = "" if suffix == "csv" else f" -o out/table.{suffix}"
        yield Job(f"discretize {table} --bins 5{output}", quantile if table == tall[0] else polars)
        yield Job(f"filter-values {table} {RULES}{output}", {"polars": "filter"})
        yield Job(f"apply {table} --replay {stem}.fit.json{output}", {"polars": f"apply {stem}.fit.json"})
    yield Job("discretize numbers-5000-2000-gaps.csv --bins 5", polars)
    yield Job("discretize numbers-1e6-20.csv --method interval --bins 5", {"bnlearn": "interval 5"})
    yield Job("discretize numbers-1e4-50.csv --method hartemink", {"bnlearn": "hartemink 3"})
    yield Job("discretize numbers-1e6-20.csv --method hartemink")
    yield Job("discretize numbers-1e6-20.csv --method r2 --bins 5")
    yield Job("dedup numbers-200-6.csv", {"bnlearn": "dedup", "pandas": "dedup"})
    yield Job("dedup numbers-5000-2000-gaps.csv", {"pandas": "dedup"})
    yield Job("dedup numbers-5000-2000-gaps.csv --method spearman")
    yield Job("dedup numbers-1e6-20.parquet -o out/table.parquet", {"pandas": "dedup"})


def learning():
    climbing = {"pybnesian": "bootstrap 200"}
    yield Job("bootstrap alarm-2e4-37.csv --search hc", climbing)
    for name, nodes in NETWORKS.items():
        # The other two are slower than PyBNesian, which one network is enough to show.
        peers = dict.fromkeys(("pybnesian", "pyagrum", "bnlearn"), "bootstrap 200") if name == "child" else climbing
        yield Job(f"bootstrap {name}-2e4-{nodes}.csv", peers, python="pandas" if name == "alarm" else None)
    for size in ("2000-50", "1000-100", "1000-200"):
        yield Job(f"bootstrap gaussian-{size}.csv", {"flopsearch": "bootstrap 200"}, python=None)
    yield Job("bootstrap noise-50-40.csv", python=None)
    yield Job("priors dice-500-100.csv", python=None)
    yield Job("bootstrap discrete-5000-200.csv --replicates 20", python=None)


def real():
    release = {"release": ""}
    yield Job("bootstrap nsfg.binned.csv --replicates 20", release, python=None)
    yield Job("priors ames.binned.csv", release, python=None)
    yield Job("bootstrap ames.binned.csv", release, python=None)
    yield Job("filter-values nhanes.csv --suggest")
    yield Job("run nhanes.csv --study nhanes.toml --replicates 20 -o out/results", python=None)
    yield Job("impute nhanes.marked.csv --study nhanes.toml", python=None)
    trial = "--target Diabetes --exclude DiabetesAge --method quantile,mdlp --bins 3 --folds 5"
    yield Job(f"evaluate nhanes.marked.csv --study nhanes.toml {trial}", python=None)


def commands():
    """Every command and costly option, at a usual size and ten times that."""
    for rows in (2000, 20_000):
        survey, households = f"survey-{rows}-20-gaps.csv", f"households-{rows}-20-gaps.csv"
        weighted = "--exclude household --weights wt --weight-kind survey"
        few, wide = "discrete-2000-37", f"discrete-500-{rows // 100}"
        question = "--target x0 --given x1=s0 --given x2=s0 --given x3=s1 --given x4=s1"
        yield Job(f"run {survey} -o out/results")
        yield Job(f"filter-values numbers-{rows}-50-gaps.csv --suggest")
        yield Job(f"filter-values survey-{rows * 10}-20-gaps.csv --where 'x15 > 0'")
        yield Job(f"dedup discrete-{rows}-100.csv --method nmi")
        yield Job(f"discretize {survey} --method mdlp --target x0")
        yield Job(f"discretize gaussian-{rows}-20.csv --method network --bins auto")
        yield Job(f"discretize households-{rows * 10}-20-gaps.csv {weighted}")
        yield Job(f"impute {survey}")
        yield Job(f"impute {survey} --method best")
        yield Job(f"bootstrap {survey}")
        yield Job(f"bootstrap {households} {weighted}")
        yield Job(f"bootstrap {households} --exclude wt --cluster household")
        yield Job(f"priors discrete-{rows // 4}-37.csv")
        yield Job(f"evaluate {survey} --target x0")
        yield Job(f"query {few}.bag{rows // 10}.json {question}", python="path")
        yield Job(f"query {few}.bag200.json {question} --data discrete-{rows * 10}-37.csv", python="path")
        yield Job(f"compare {wide}.arcs.json {wide}.arcs.csv", python="path")
        yield Job(f"show {wide}.arcs.json -o out/page.html", python=None)


def formats():
    """Every format that is read or written, at a usual size and ten times that."""
    for rows in (20_000, 200_000):
        table = f"survey-{rows}-20-gaps"
        for suffix in WRITERS:
            stem = f"survey-{rows // 10}-20-gaps" if suffix in ("xlsx", "ods", "por") else table
            python = {"csv": "pandas", "parquet": "polars", "arrow": "arrow"}.get(suffix, "path")
            yield Job(f"discretize {stem}.{suffix}", python=python)
        for suffix in ("csv.gz", "csv.zst", "tsv", "parquet", "arrow"):
            yield Job(f"discretize {table}.csv -o out/table.{suffix}", python=None)
        learn = f"bootstrap discrete-500-{rows // 1000}.csv --search hc --replicates 0"
        for suffix in ("net", "bif", "xmlbif", "dot"):
            yield Job(f"{learn} --network out/network.{suffix}", python=None)
        yield Job(f"{learn} --mixture out/bag.json", python=None)


def growth():
    """Jobs whose time or memory could grow faster than their input."""
    yield Job("discretize numbers-1000-800.csv --method hartemink", python=None)
    yield Job("discretize numbers-2e4-3.csv --method r2 --bins 1000", python=None)
    for columns in (200, 2000):
        yield Job(f"filter-values discrete-2000-{columns}-gaps.csv --suggest", python=None)
        yield Job(f"dedup discrete-2000-{columns}-gaps.csv --method nmi", python=None)


def large():
    table = "numbers-1e7-20.csv"
    yield Job("bootstrap alarm-1e6-37.parquet --replicates 20", python=None)
    yield Job(f"discretize {table} --bins 5", python=None)
    yield Job(f"discretize {table} --bins 5", python=None, piped=True)
    yield Job(f"apply {table} --replay numbers-1e7-20.fit.json", python=None)
    yield Job(f"filter-values {table} {RULES}", python=None)
    yield Job(f"dedup {table}", python=None)
    yield Job(f"discretize {table} --method hartemink", python=None)


GROUPS = {group.__name__: group for group in (transforms, learning, real, commands, formats, growth, large)}
