"""The keyword arguments of each function, for editors and type checkers. They are the commands' options."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

import pandas as pd

from bnprep.steps.parsing import Numbers, PerColumn
from bnprep.table.names import Names

Path = str | os.PathLike[str]


class Common(TypedDict, total=False):
    columns: Names
    exclude: Names
    categorical: Names
    numeric: Names
    na: Names
    jobs: int
    seed: int
    quiet: bool


class FilterValues(Common, total=False):
    missing: Names
    filtered: Names
    rules: Path
    suggest: bool
    indicators: bool
    on_missing: Literal["keep", "drop", "state"]
    mean_prior: Numbers
    precision_prior: Numbers


class Dedup(Common, total=False):
    threshold: float
    method: Literal["pearson", "spearman", "nmi"]
    keep: Names
    prefer: Literal["first", "complete", "fewest"]
    min_overlap: int


class Discretize(Common, total=False):
    method: PerColumn
    bins: PerColumn
    cuts: PerColumn
    initial_bins: int
    initial_method: Literal["quantile", "interval"]
    target: str
    labels: Literal["interval", "index", "safe"]
    min_share: float
    log: Names | bool
    isolate_zero: Names | bool


class Learning(Common, total=False):
    search: Literal["order", "hc", "tabu"]
    score: Literal["bic", "bde", "mdl"]
    coefficient: float
    restarts: int
    max_parents: int
    forbid: Names
    require: Names
    roots: Names
    tier: Sequence[Names]
    blacklist: Path | pd.DataFrame
    whitelist: Path | pd.DataFrame
    weights: str
    replicates: int
    sigma: float
    network: Path
    scheduler: str


class Bootstrap(Learning, total=False):
    resampling: Literal["classic", "bayesian", "perturb"]
    threshold: float
    emit: Literal["arcs", "resamples"]
    mixture: Path


class Priors(Learning, total=False):
    coefficients: Numbers
    use: Path | pd.DataFrame


class Apply(Common, total=False):
    strict: bool


class Query(TypedDict, total=False):
    given: Names | Mapping[str, Any]
    weights: Numbers
    quantiles: Numbers
    quiet: bool
