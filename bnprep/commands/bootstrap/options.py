from dataclasses import dataclass

from bnprep.commands.learning.options import LearningOptions
from bnprep.commands.options import Product
from bnprep.errors import require
from bnprep.options import choice, file_written, number


@dataclass(kw_only=True)
class Options(LearningOptions):
    """Measure how strongly the data support each arc.

    \b
    Examples:
      bnprep bootstrap clean.csv --report arcs.json > arcs.csv
      bnprep bootstrap clean.csv --roots age --forbid 'satisfaction->*_rating' --network guests.net
      bnprep bootstrap clean.csv --mixture bag.json > arcs.csv

    Writes from,to,strength,direction for both directions of every pair seen, strongest first.
    """

    PYTHON_HELP = """The table has from, to, strength and direction.

    >>> arcs, report = bootstrap(binned, replicates=200, roots=["age"], mixture="bag.json")
    """

    resampling: str = choice(
        "Draw rows, draw Dirichlet weights, or jitter the weights.", ("classic", "bayesian", "perturb"), "classic"
    )
    threshold: float | None = number(
        "Keep the pairs that over this share of replicates join.", least=0, most=1, unset="estimated"
    )
    emit: str = choice(
        "Write the strengths, or the resampled tables; -o DIR/ gives each a file.", ("arcs", "resamples"), "arcs"
    )
    mixture: str | None = file_written("Save every network with its parameters, for bnprep query.")

    @property
    def product(self) -> Product:
        return Product.SEVERAL_TABLES if self.emit == "resamples" else Product.NEW_TABLE

    def check(self) -> None:
        super().check()
        if self.emit == "resamples":
            require(not (self.network or self.mixture), "--emit resamples learns nothing for --network or --mixture.")
            require(self.replicates, "--emit resamples needs at least one replicate.")
