from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bnprep import limits
from bnprep.binning.methods import METHODS
from bnprep.binning.options import CHOOSING_METHODS, PerColumn, named_cuts, parse_bins, parse_method
from bnprep.commands.learning.options import LearningOptions
from bnprep.errors import require
from bnprep.options import text, whole
from bnprep.table import names
from bnprep.table.names import Names

_DEFAULT_BINS = (3, 5)
_SLOW_METHOD = "network"


class Preparation(NamedTuple):
    method: str
    bins: int | None  # None is auto


@dataclass(kw_only=True)
class Options(LearningOptions):
    """Find the bins that predict best, by cross-validation.

    \b
    Examples:
      bnprep evaluate clean.csv --target returns
      bnprep evaluate clean.csv --target returns --method quantile,mdlp --bins 3,5
      bnprep evaluate bodies.csv --method r2,hartemink --folds 5

    The cuts, the network and its tables are fitted inside each fold. Lower log loss is better.
    """

    PYTHON_HELP = """The table has a row for each method and number of bins, best first.

    >>> ranking, report = evaluate(marked, target="returns", method=["quantile", "mdlp"], bins=[3, 5], folds=5)
    """

    target: str | None = text("The column to predict.", "COLUMN", unset="whole rows")
    method: Names | None = text(
        f"Binning methods to try, of {', '.join(METHODS)}.", "A,B", unset=f"all but {_SLOW_METHOD}", repeatable=True
    )
    bins: str | int | Sequence[str | int] | None = text(
        f"Numbers of bins to try; auto is for {CHOOSING_METHODS}.", "3,5", unset="3,5; auto for mdlp", repeatable=True
    )
    cuts: PerColumn | None = text("Always cut this column at these values.", "NAME=1,2.5", repeatable=True)
    folds: int = whole("The parts that are held out in turn.", 10, least=2, most=limits.FOLDS)
    restarts: int = whole("More tries for each order search.", 0, most=limits.REPLICATES, section="Learning")
    scheduler: str | None = text(
        "Spread the folds over this Dask cluster.", "ADDRESS", section="Learning", reported=False
    )
    # These learning options are not offered.
    replicates: int = 0
    sigma: float = 0.0
    network: None = None

    def check(self) -> None:
        super().check()
        self.target = None if self.target is None else str(self.target)
        usual = [name for name, one in METHODS.items() if name != _SLOW_METHOD and (self.target or not one.supervised)]
        methods = [parse_method(piece) for piece in _pieces(self.method)] or usual
        counts = [parse_bins(piece) for piece in _pieces(self.bins)]
        most = limits.LEARNING_LEVELS
        require(all((count or 0) <= most for count in counts), f"--bins must be at most {most} to be learned on.")
        self.named_cuts = named_cuts(self.cuts)
        for _, cuts in self.named_cuts:
            require(len(cuts) < most, f"--cuts must make at most {most} bins to be learned on.")
        self.preparations: list[Preparation] = []
        for name in dict.fromkeys(methods):
            method = METHODS[name]
            require(self.target or not method.supervised, f"--method {name} needs --target, the column to predict.")
            own = counts or (_DEFAULT_BINS if method.default_bins else [None])
            usable = [Preparation(name, count) for count in dict.fromkeys(own) if count or method.chooses_bins]
            require(usable or not self.method, f"--bins auto needs --method {CHOOSING_METHODS}, not {name}.")
            self.preparations += usable


def _pieces(value: Names | int | Sequence[str | int] | None) -> list[str]:
    return [piece.strip() for item in names.as_list(value) for piece in item.split(",") if piece.strip()]
