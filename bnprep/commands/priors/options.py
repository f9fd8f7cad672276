import math
from dataclasses import dataclass

from bnprep import limits
from bnprep.commands.learning.options import LearningOptions, TableSource
from bnprep.errors import require, shown
from bnprep.options import Numbers, file_read, parse_numbers, text, whole

_GRID_POINTS, _MOST_GRID_POINTS = 9, 200
_SPAN, _AUTO_SPAN = "0.2:1.0", "0.7:1.5"  # under auto, noise soon fills the network below this


@dataclass(kw_only=True)
class Options(LearningOptions):
    """Learn priors for arcs, and a network that uses them.

    \b
    Examples:
      bnprep discretize bodies.csv | bnprep priors --roots age,sex --report priors.json > priors.csv
      bnprep discretize bodies.csv | bnprep priors --use priors.csv --network bodies.bif
      bnprep bootstrap clean.csv | bnprep priors

    Writes from,to,prob, which bnlearn takes as beta. Given bootstrap's arc table, it only converts it.
    """

    PYTHON_HELP = """The table has from, to and prob.

    >>> beta, report = priors(binned, roots=["age", "sex"], network="bodies.bif")
    """

    replicates: int = whole("Networks learned on perturbed data, to make the priors.", 100, most=limits.REPLICATES)
    coefficients: Numbers | None = text(
        "The range, or a list, of penalty scales for those networks.",
        "LOW:HIGH[:STEP]",
        unset=f"{_AUTO_SPAN}; {_SPAN} with another score",
    )
    use: TableSource | None = file_read("Take the priors from this from,to,prob table.")

    def check(self) -> None:
        super().check()
        require(self.replicates or self.use, "priors needs at least one replicate, or --use.")
        if self.coefficients is None:
            self.coefficients = _AUTO_SPAN if self.score == "auto" else _SPAN
        self.grid = _grid(self.coefficients)


def _grid(coefficients: Numbers) -> list[float]:
    is_range = isinstance(coefficients, str) and ":" in coefficients
    shape = "LOW:HIGH, LOW:HIGH:STEP or a list, all above 0"
    grid = parse_numbers(coefficients, "--coefficients", shape, separator=":" if is_range else ",")
    in_order = not is_range or len(grid) < 4 and grid[0] <= grid[1]
    require(0 < min(grid) <= max(grid) <= 1e6 and in_order, f"--coefficients takes {shape}, not {shown(coefficients)}.")
    if is_range:
        step = grid[2] if len(grid) == 3 else (grid[1] - grid[0]) / (_GRID_POINTS - 1) or 1
        count = min(math.floor((grid[1] - grid[0]) / step + 1e-9), _MOST_GRID_POINTS) + 1
        grid = [grid[0] + step * number for number in range(count)]
    require(len(grid) <= _MOST_GRID_POINTS, f"--coefficients can have at most {_MOST_GRID_POINTS} values.")
    return sorted({float(f"{coefficient:.10g}") for coefficient in grid})
