from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar

from bnprep import limits
from bnprep.commands.options import Selection, WeightOptions
from bnprep.errors import require
from bnprep.network.search.scores import SCORES
from bnprep.options import Path, choice, column_names, file_read, file_written, number, text, whole
from bnprep.table.names import Names
lazy from bnprep.network.model.export import format_of
lazy from bnprep.table.table import Table

type TableSource = Path | Table  # a DataFrame has become a table by now
RESTARTS_FOR_ONE_IN_A_REPLICATE = 60


@dataclass(kw_only=True)
class LearningOptions(WeightOptions, Selection):
    NOT_FROM_LEARNING: ClassVar[Collection[str]] = ()  # the keys of a study's [learning] that a command declines

    search: str = choice("Node orders, hill climbing or tabu.", ("order", "hc", "tabu"), "order", section="Learning")
    score: str = choice("bde is BDeu, for discrete data.", SCORES, "auto", section="Learning")
    iss: float | None = number("BDeu's imaginary sample size.", above=0, most=1_000_000, unset="1", section="Learning")
    coefficient: float = number(
        "Scales the penalty; lower gives more arcs.", 1.0, above=0, most=1_000_000, section="Learning"
    )
    restarts: int = whole(
        f"More tries for the order search. A replicate makes one for every {RESTARTS_FOR_ONE_IN_A_REPLICATE}.",
        30,
        most=limits.REPLICATES,
        section="Learning",
    )
    max_parents: int | None = whole("The most parents that a node may have.", section="Constraints")
    forbid: Names | None = text(
        "Forbid arcs; each side takes names or globs.", "'A->B'", repeatable=True, section="Constraints"
    )
    require: Names | None = text("Require arcs.", "'A->B'", repeatable=True, section="Constraints")
    roots: Names | None = column_names("Nodes with no parents.", section="Constraints")
    tier: str | Sequence[Names] | None = column_names(
        "Variables of one period; repeat, earliest first. No path leads back in time.", section="Constraints"
    )
    blacklist: TableSource | None = file_read("A from,to table of forbidden arcs.", section="Constraints")
    whitelist: TableSource | None = file_read("A from,to table of required arcs.", section="Constraints")
    cluster: str | None = text(
        "Rows that share this, such as a household, belong together.",
        "COLUMN",
        unset="a repeating identifier",
        section="Design",
    )
    replicates: int = whole(
        "Resamples to learn on. 0 learns one network, on the data as they are.", 200, most=limits.REPLICATES
    )
    sigma: float = number("The standard deviation of perturbed row weights.", 0.5, least=0, section="Learning")
    network: str | None = file_written("Write the final network as .net, .bif, .xmlbif or .dot.", section="Learning")
    scheduler: str | None = text(
        "Spread the replicates over this Dask cluster.", "ADDRESS", section="Learning", reported=False
    )

    @property
    def replicate_restarts(self) -> int:
        return self.restarts // RESTARTS_FOR_ONE_IN_A_REPLICATE

    def check(self) -> None:

        require(self.iss is None or self.score == "bde" or "iss" in self.from_study, "--iss is for --score bde.")
        self.network_format = None if self.network is None else format_of(self.network)
