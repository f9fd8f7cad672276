import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from bnprep import limits
from bnprep.commands.options import Product, Selection
from bnprep.commands.registry import COMMANDS
from bnprep.commands.run.files import FILES, REPORTS, STAGES
from bnprep.errors import require
from bnprep.options import Kind, declared_in, file_written, text, whole
from bnprep.table.names import as_list


@dataclass(kw_only=True)
class Options(Selection):
    """Go from a raw table to networks and a page.

    \b
    Examples:
      bnprep filter-values guests.csv --suggest > study.toml
      bnprep run guests.csv --study study.toml -o results/

    Runs filter-values, dedup, discretize, bootstrap and priors, each with its section of the study file.
    Codes and skip rules that the study lacks are not applied, but written to suggested.toml.
    """

    PYTHON_HELP = """It writes the folder `output`, and returns the table that is in `clean.csv`.

    >>> clean, report = run(guests, "results", replicates=20)
    """
    READS_RAW_DATA = STARTS_A_PIPE = True
    NOT_OFFERED = ("to", "na_out")

    output: str = file_written("The folder for the results.", metavar="DIR", short="-o", required=True)
    replicates: int | None = whole("For bootstrap and priors.", least=1, most=limits.REPLICATES, unset="200 and 100")
    scheduler: str | None = text("Spread the replicates over this Dask cluster.", "ADDRESS", reported=False)
    as_given: Mapping[str, Any] = field(default_factory=dict)  # every option that the user gave, to hand on

    @property
    def product(self) -> Product:
        return Product.FOLDER

    @property
    def folders(self) -> list[str]:
        return [self.output, os.path.join(self.output, REPORTS)]

    def check(self) -> None:
        require(isinstance(self.output, str) and self.output not in ("", "-"), "-o takes the folder for the results.")

    def paths(self, kind: Kind) -> list[str]:
        if kind is Kind.FILE_WRITTEN:
            return [os.path.join(self.output, name) for name in FILES]
        return [*super().paths(kind), *self._read_by_stages()]

    def _read_by_stages(self) -> Iterator[str]:
        """The files that the study names, such as a blacklist, which must not be overwritten either."""
        options = [option for stage in STAGES for option in declared_in(COMMANDS[stage].options)]
        names = {option.name for option in options if option.kind is Kind.FILE_READ}
        for section in self.stated.sections.values():
            yield from (path for name in names.intersection(section) for path in as_list(section[name]))
