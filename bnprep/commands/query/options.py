from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bnprep.commands.learning.options import TableSource
from bnprep.commands.options import CommandOptions
from bnprep.errors import require
from bnprep.options import Numbers, Path, file_read, parse_numbers, text
from bnprep.table.names import Names


@dataclass(kw_only=True)
class Options(CommandOptions):
    """Give a variable's probabilities, with a band.

    \b
    Examples:
      bnprep query bag.json --target pool_rating --given has_pool=yes
      bnprep query bag.json --target returns --given age=42 --given purpose=business
      bnprep query bag.json --target returns --given 'pool_rating is observed' --data clean.csv
      bnprep query bag.json bag.json --weights 2,1 --target returns
    """

    PYTHON_HELP = """`mixtures` are the files that `bootstrap` saved.

    >>> posterior, report = query("bag.json", target="returns", given={"age": 42})
    """

    mixtures: Path | Sequence[Path] = file_read(
        "Files from bootstrap --mixture.", "MIXTURE...", (), positional=True, repeatable=True, required=True
    )
    target: Names = text("The variables to ask about.", "NAMES", (), repeatable=True, required=True)
    given: Names | Mapping[str, Any] | None = text(
        "Evidence. A number falls into its bin. Also 'age>=60', !=, or 'NAME is observed'.",
        "NAME=STATE",
        repeatable=True,
    )
    data: TableSource | None = file_read("Also give the plain share among this table's matching rows.", "TABLE")
    cuts_from: Path | None = file_read(
        "discretize's report, for the exact cuts.", "REPORT", unset="the mixture's own, or its folder's"
    )
    weights: Numbers | None = text("One for each mixture.", "W1,W2", unset="equal")
    quantiles: Numbers = text("The band.", "LOWER,UPPER", "0.025,0.975")

    def check(self) -> None:
        require(self.mixtures and self.target, "name a mixture and a --target.")
        self.band = parse_numbers(self.quantiles, "--quantiles", "LOWER,UPPER", 2)
        require(0 <= self.band[0] <= self.band[1] <= 1, "--quantiles must be from 0 to 1, the lower first.")
        assert isinstance(self.mixtures, list)
        count, shape = len(self.mixtures), "a number for each mixture, none negative and not all 0"
        weights = parse_numbers([1.0] * count if self.weights is None else self.weights, "--weights", shape, count)
        require(min(weights) >= 0 and any(weights), f"--weights takes {shape}.")
        self.shares = [weight / sum(weights) for weight in weights]
