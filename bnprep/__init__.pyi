# Made from the commands' options by `make docs`, for editors and type checkers.
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal

from bnprep.api.frames import Frame
from bnprep.api.functions import Outcome as Outcome
from bnprep.errors import BnprepError as BnprepError
from bnprep.errors import BnprepWarning as BnprepWarning
from bnprep.errors import DataError as DataError
from bnprep.errors import UsageError as UsageError

__version__: str
type TableSource = str | PathLike[str] | Frame

def run(
    data: Frame | str | PathLike[str],
    output: str | PathLike[str] | None,
    *,
    study: str | PathLike[str] | Mapping[str, Any] | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    replicates: int | None = None,
    scheduler: str | None = None,
    sheet: str | None = None,
    na: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    skip_rows: int | None = None,
    header_rows: int | None = None,
    quotes: Literal["fields", "text"] | None = None,
    quiet: bool = False,
    jobs: int | None = None,
    seed: int = 0,
) -> Outcome:
    """Go from a raw table to networks and a page.

    It writes the folder `output`, and returns the table that is in `clean.csv`.

    >>> clean, report = run(guests, "results", replicates=20)
    """

def filter_values(
    data: Frame | str | PathLike[str],
    *,
    study: str | PathLike[str] | Mapping[str, Any] | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    missing: str | Sequence[str] | None = None,
    filtered: str | Sequence[str] | None = None,
    rules: str | PathLike[str] | list[str | PathLike[str]] | None = None,
    where: str | Sequence[str] | None = None,
    suggest: bool = False,
    indicators: bool = False,
    on_missing: Literal["keep", "drop", "state"] = "keep",
    mean_prior: str | float | Sequence[float] | None = None,
    precision_prior: str | float | Sequence[float] | None = None,
    sheet: str | None = None,
    na: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    skip_rows: int | None = None,
    header_rows: int | None = None,
    quotes: Literal["fields", "text"] | None = None,
    quiet: bool = False,
    jobs: int | None = None,
    seed: int = 0,
) -> Outcome:
    """Mark cells as missing or filtered, by rule.

    `missing`, `filtered` and `rules` (a TOML file) run in the order of the keywords.
    With `suggest=True` the table comes back as it was, and `report["rules_file"]` holds the rules as TOML.

    >>> marked, report = filter_values(guests, missing="age: 999", filtered='pool_*: if has_pool == "no"')
    """

def dedup(
    data: Frame | str | PathLike[str],
    *,
    study: str | PathLike[str] | Mapping[str, Any] | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    threshold: float = 0.9,
    method: Literal["pearson", "spearman", "nmi"] = "pearson",
    keep: str | Sequence[str] | None = None,
    prefer: Literal["first", "complete", "fewest"] = "first",
    min_overlap: int | None = None,
    sheet: str | None = None,
    na: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    skip_rows: int | None = None,
    header_rows: int | None = None,
    quotes: Literal["fields", "text"] | None = None,
    quiet: bool = False,
    jobs: int | None = None,
    seed: int = 0,
) -> Outcome:
    """Drop columns that repeat another.

    >>> kept, report = dedup(bodies, threshold=0.95, keep=["weight"])
    """

def discretize(
    data: Frame | str | PathLike[str],
    *,
    study: str | PathLike[str] | Mapping[str, Any] | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    weights: str | None = None,
    weight_kind: Literal["survey", "count"] | None = None,
    method: str | int | Sequence[str | int] | Mapping[str, Any] = "quantile",
    bins: str | int | Sequence[str | int] | Mapping[str, Any] | None = None,
    cuts: str | int | Sequence[str | int] | Mapping[str, Any] | None = None,
    initial_bins: int | None = None,
    initial_method: Literal["quantile", "interval"] = "quantile",
    target: str | None = None,
    labels: Literal["interval", "index", "safe"] = "interval",
    min_share: float = 0.01,
    log: str | Sequence[str] | bool | None = None,
    isolate_zero: str | Sequence[str] | bool | None = None,
    sheet: str | None = None,
    na: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    skip_rows: int | None = None,
    header_rows: int | None = None,
    quotes: Literal["fields", "text"] | None = None,
    quiet: bool = False,
    jobs: int | None = None,
    seed: int = 0,
) -> Outcome:
    """Turn measurements into ordered bins.

    Bins are ordered categoricals. `method`, `bins` and `cuts` also take a dict by column.

    >>> binned, report = discretize(bodies, method="hartemink", bins=3, cuts={"age": [30, 50]})
    """

def impute(
    data: Frame | str | PathLike[str],
    *,
    study: str | PathLike[str] | Mapping[str, Any] | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    weights: str | None = None,
    weight_kind: Literal["survey", "count"] | None = None,
    search: Literal["order", "hc", "tabu"] = "hc",
    score: Literal["auto", "bic", "bde", "mdl"] = "auto",
    iss: float | None = None,
    coefficient: float = 1.0,
    restarts: int = 30,
    max_parents: int | None = None,
    forbid: str | Sequence[str] | None = None,
    require: str | Sequence[str] | None = None,
    roots: str | Sequence[str] | None = None,
    tier: str | Sequence[str | Sequence[str]] | None = None,
    blacklist: TableSource | None = None,
    whitelist: TableSource | None = None,
    cluster: str | None = None,
    replicates: int = 8,
    scheduler: str | None = None,
    method: Literal["draw", "best"] = "draw",
    draws: int | None = None,
    sheet: str | None = None,
    na: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    skip_rows: int | None = None,
    header_rows: int | None = None,
    quotes: Literal["fields", "text"] | None = None,
    quiet: bool = False,
    jobs: int | None = None,
    seed: int = 0,
) -> Outcome:
    """Fill missing cells from learned networks.

    With `draws`, the completed tables are stacked under a first column, `draw`.

    >>> completed, report = impute(marked, draws=5)
    """

def bootstrap(
    data: Frame | str | PathLike[str],
    *,
    study: str | PathLike[str] | Mapping[str, Any] | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    weights: str | None = None,
    weight_kind: Literal["survey", "count"] | None = None,
    search: Literal["order", "hc", "tabu"] = "order",
    score: Literal["auto", "bic", "bde", "mdl"] = "auto",
    iss: float | None = None,
    coefficient: float = 1.0,
    restarts: int = 30,
    max_parents: int | None = None,
    forbid: str | Sequence[str] | None = None,
    require: str | Sequence[str] | None = None,
    roots: str | Sequence[str] | None = None,
    tier: str | Sequence[str | Sequence[str]] | None = None,
    blacklist: TableSource | None = None,
    whitelist: TableSource | None = None,
    cluster: str | None = None,
    replicates: int = 200,
    sigma: float = 0.5,
    network: str | PathLike[str] | None = None,
    scheduler: str | None = None,
    resampling: Literal["classic", "bayesian", "perturb"] = "classic",
    threshold: float | None = None,
    emit: Literal["arcs", "resamples"] = "arcs",
    mixture: str | PathLike[str] | None = None,
    sheet: str | None = None,
    na: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    skip_rows: int | None = None,
    header_rows: int | None = None,
    quotes: Literal["fields", "text"] | None = None,
    quiet: bool = False,
    jobs: int | None = None,
    seed: int = 0,
) -> Outcome:
    """Measure how strongly the data support each arc.

    The table has from, to, strength and direction.

    >>> arcs, report = bootstrap(binned, replicates=200, roots=["age"], mixture="bag.json")
    """

def priors(
    data: Frame | str | PathLike[str],
    *,
    study: str | PathLike[str] | Mapping[str, Any] | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    weights: str | None = None,
    weight_kind: Literal["survey", "count"] | None = None,
    search: Literal["order", "hc", "tabu"] = "order",
    score: Literal["auto", "bic", "bde", "mdl"] = "auto",
    iss: float | None = None,
    coefficient: float = 1.0,
    restarts: int = 30,
    max_parents: int | None = None,
    forbid: str | Sequence[str] | None = None,
    require: str | Sequence[str] | None = None,
    roots: str | Sequence[str] | None = None,
    tier: str | Sequence[str | Sequence[str]] | None = None,
    blacklist: TableSource | None = None,
    whitelist: TableSource | None = None,
    cluster: str | None = None,
    replicates: int = 100,
    sigma: float = 0.5,
    network: str | PathLike[str] | None = None,
    scheduler: str | None = None,
    coefficients: str | float | Sequence[float] | None = None,
    use: TableSource | None = None,
    sheet: str | None = None,
    na: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    skip_rows: int | None = None,
    header_rows: int | None = None,
    quotes: Literal["fields", "text"] | None = None,
    quiet: bool = False,
    jobs: int | None = None,
    seed: int = 0,
) -> Outcome:
    """Learn priors for arcs, and a network that uses them.

    The table has from, to and prob.

    >>> beta, report = priors(binned, roots=["age", "sex"], network="bodies.bif")
    """

def evaluate(
    data: Frame | str | PathLike[str],
    *,
    study: str | PathLike[str] | Mapping[str, Any] | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    weights: str | None = None,
    weight_kind: Literal["survey", "count"] | None = None,
    search: Literal["order", "hc", "tabu"] = "order",
    score: Literal["auto", "bic", "bde", "mdl"] = "auto",
    iss: float | None = None,
    coefficient: float = 1.0,
    restarts: int = 0,
    max_parents: int | None = None,
    forbid: str | Sequence[str] | None = None,
    require: str | Sequence[str] | None = None,
    roots: str | Sequence[str] | None = None,
    tier: str | Sequence[str | Sequence[str]] | None = None,
    blacklist: TableSource | None = None,
    whitelist: TableSource | None = None,
    cluster: str | None = None,
    scheduler: str | None = None,
    target: str | None = None,
    method: str | Sequence[str] | None = None,
    bins: str | int | Sequence[str | int] | None = None,
    cuts: str | int | Sequence[str | int] | Mapping[str, Any] | None = None,
    folds: int = 10,
    sheet: str | None = None,
    na: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    skip_rows: int | None = None,
    header_rows: int | None = None,
    quotes: Literal["fields", "text"] | None = None,
    quiet: bool = False,
    jobs: int | None = None,
    seed: int = 0,
) -> Outcome:
    """Find the bins that predict best, by cross-validation.

    The table has a row for each method and number of bins, best first.

    >>> ranking, report = evaluate(marked, target="returns", method=["quantile", "mdlp"], bins=[3, 5], folds=5)
    """

def apply(
    data: Frame | str | PathLike[str],
    reports: str | PathLike[str] | Mapping[str, Any] | Sequence[str | PathLike[str] | Mapping[str, Any]],
    *,
    study: str | PathLike[str] | Mapping[str, Any] | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    numeric: str | Sequence[str] | None = None,
    strict: bool = False,
    ignore: str | Sequence[str] | None = None,
    sheet: str | None = None,
    na: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    skip_rows: int | None = None,
    header_rows: int | None = None,
    quotes: Literal["fields", "text"] | None = None,
    quiet: bool = False,
    jobs: int | None = None,
    seed: int = 0,
) -> Outcome:
    """Put new data through fitted steps, and say what has shifted.

    `reports` are the steps' reports, or their paths, in the order fitted.

    >>> new_binned, report = apply(new_guests, [marking_report, binning_report], strict=True)
    """

def compare(before: Any, after: Any, *, strict: bool = False, quiet: bool = False) -> Outcome:
    """Say which arcs were gained, lost or reversed.

    `before` and `after` are tables of arcs, reports, paths, or lists of (from, to) pairs.

    >>> changes, report = compare(last_weeks_arcs, arcs, strict=True)
    """

def query(
    mixtures: str | PathLike[str] | Sequence[str | PathLike[str]],
    target: str | Sequence[str],
    *,
    given: str | Sequence[str] | Mapping[str, Any] | None = None,
    data: TableSource | None = None,
    cuts_from: str | PathLike[str] | None = None,
    weights: str | float | Sequence[float] | None = None,
    quantiles: str | float | Sequence[float] = "0.025,0.975",
    quiet: bool = False,
) -> Outcome:
    """Give a variable's probabilities, with a band.

    `mixtures` are the files that `bootstrap` saved.

    >>> posterior, report = query("bag.json", target="returns", given={"age": 42})
    """
