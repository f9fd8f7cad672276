import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bnprep.commands.options import CommandOptions
from bnprep.commands.run.files import reports_in
from bnprep.errors import require
from bnprep.options import Option, file_read, switch


@dataclass(kw_only=True)
class Options(CommandOptions):
    """Say which arcs were gained, lost or reversed.

    \b
    Examples:
      bnprep apply guests_week2.csv -r results/ | bnprep bootstrap | bnprep compare results/arcs.csv - --strict
      bnprep compare guest_arcs.csv results/ --report compare.json

    BEFORE and AFTER are each a table or report from bootstrap or priors, a folder from run, or a from,to list of
    known arcs; - is stdin. Writes from,to,before,after,change, with the two strengths. A difference that could be
    resampling noise is called unsure. The report's precision and recall take BEFORE as the truth.
    """

    PYTHON_HELP = """`before` and `after` are tables of arcs, reports, paths, or lists of (from, to) pairs.

    >>> changes, report = compare(last_weeks_arcs, arcs, strict=True)
    """

    before: Any = file_read("The earlier or known arcs.", "BEFORE", positional=True, required=True)
    after: Any = file_read("The later arcs.", "AFTER", positional=True, required=True)
    strict: bool = switch("Fail, and write nothing, if an arc is gained, lost or reversed.")

    def check(self) -> None:
        self.before, self.after = (
            reports_in(side, ("bootstrap",))[0] if isinstance(side, str) and side != "-" else side
            for side in (self.before, self.after)
        )
        piped = [side for side in (self.before, self.after) if isinstance(side, str) and side == "-"]
        require(len(piped) < 2, "only one of BEFORE and AFTER can be stdin; name a file for the other.")

    def reported(self, option: Option) -> Any:
        value = super().reported(option)
        if option.name not in ("before", "after"):
            return value
        if isinstance(value, str):
            return "stdin" if value == "-" else os.path.basename(value)
        return "a report" if isinstance(value, Mapping) else "a table"
