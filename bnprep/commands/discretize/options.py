from dataclasses import dataclass

from bnprep.binning.options import BinningOptions
from bnprep.commands.options import TransformOptions, WeightOptions


@dataclass(kw_only=True)
class Options(BinningOptions, WeightOptions, TransformOptions):
    """Turn measurements into ordered bins.

    \b
    Examples:
      bnprep discretize bodies.csv --bins 4 --cuts age=30,50
      bnprep discretize bodies.csv --method hartemink -o binned.parquet
      bnprep discretize bodies.csv --method r2 --bins auto --method age=interval --bins age=5
    """

    PYTHON_HELP = """Bins are ordered categoricals. `method`, `bins` and `cuts` also take a dict by column.

    >>> binned, report = discretize(bodies, method="hartemink", bins=3, cuts={"age": [30, 50]})
    """
