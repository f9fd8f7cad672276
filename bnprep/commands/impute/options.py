from dataclasses import dataclass

from bnprep import limits
from bnprep.commands.learning.options import LearningOptions
from bnprep.commands.options import Product
from bnprep.errors import require
from bnprep.options import choice, whole


@dataclass(kw_only=True)
class Options(LearningOptions):
    """Fill missing cells from learned networks.

    \b
    Examples:
      bnprep impute clean.csv -o complete.csv --report impute.json
      bnprep impute clean.csv --method best -o guessed.csv
      bnprep impute clean.csv --draws 5 -o completed/

    Filtered cells are never filled, and a missing answer whose gate is closed becomes *.
    """

    PYTHON_HELP = """With `draws`, the completed tables are stacked under a first column, `draw`.

    >>> completed, report = impute(marked, draws=5)
    """
    # A study's [learning] asks for enough replicates to weigh arcs, which is far more than filling needs.
    NOT_FROM_LEARNING = ("replicates",)

    method: str = choice("A draw from the posterior, or the best guess.", ("draw", "best"), "draw")
    draws: int | None = whole(
        "Stack this many, for multiple imputation; -o DIR/ gives each a file.", least=1, most=limits.IMPUTATIONS
    )
    replicates: int = whole("The networks that a best guess averages.", 8, most=limits.IMPUTATIONS)
    # The regressions make up for what hill climbing misses, so a slower search fills no better.
    search: str = choice("Node orders, hill climbing or tabu.", ("order", "hc", "tabu"), "hc", section="Learning")
    # These two learning options are not offered.
    sigma: float = 0.0
    network: None = None

    @property
    def product(self) -> Product:
        return Product.CHANGED_INPUT if self.draws is None else Product.SEVERAL_TABLES

    def check(self) -> None:
        super().check()
        if self.method == "best" and "draws" in self.from_study and "method" not in self.from_study:
            self.draws = None
        elif self.draws and "method" in self.from_study and "draws" not in self.from_study:
            self.method = "draw"
        require(self.method == "draw" or not self.draws, "there is only one best guess; drop --draws or --method best.")
