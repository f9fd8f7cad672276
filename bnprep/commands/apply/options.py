from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bnprep.commands.options import TransformOptions
from bnprep.commands.run.files import TRANSFORMS, reports_in
from bnprep.errors import require
from bnprep.options import Option, Path, column_names, file_read, switch
from bnprep.table.names import Names
lazy from bnprep.commands.apply.fitted import load_fitted

ReportSource = Path | Mapping[str, Any]


@dataclass(kw_only=True)
class Options(TransformOptions):
    """Put new data through fitted steps, and say what has shifted.

    \b
    Examples:
      bnprep apply new_guests.csv -r 1.json -r 2.json -r 3.json -o new_clean.parquet
      bnprep apply new_guests.csv -r results/ --strict > /dev/null

    Replays the reports of filter-values, dedup, discretize and impute, matching columns by name. Warns of each
    shift: a change in a column's values or gaps that is both beyond chance and large enough to matter.
    """

    PYTHON_HELP = """`reports` are the steps' reports, or their paths, in the order fitted.

    >>> new_binned, report = apply(new_guests, [marking_report, binning_report], strict=True)
    """

    READS_RAW_DATA = True

    replay: ReportSource | Sequence[ReportSource] = file_read(
        "Repeat, in the order fitted; or a folder from run.",
        "REPORT",
        (),
        short="-r",
        repeatable=True,
        required=True,
        python_name="reports",
    )
    strict: bool = switch("Fail, and write nothing, on a shift or an unseen category.")
    ignore: Names | None = column_names("Do not check these, which are expected to change.")

    def check(self) -> None:

        require(self.replay, "name at least one report to replay with -r.")
        assert isinstance(self.replay, list)
        self.replay = [
            report for one in self.replay for report in (reports_in(one, TRANSFORMS) if isinstance(one, str) else [one])
        ]
        self.fitted = [load_fitted(source) for source in self.replay]

    def reported(self, option: Option) -> Any:
        return [one.command.name for one in self.fitted] if option.name == "replay" else super().reported(option)

    def implied(self) -> dict[str, Any]:
        """How the fitted pipe read missing cells at its start, and wrote them at its end."""
        first, last = self.fitted[0].report, self.fitted[-1].report
        return {
            "na": first["options"]["na"],
            "decimal": first["options"]["decimal"],
            "header_rows": 0 if first["options"]["header_rows"] == 0 else None,
            "likely_decimal": first["input"].get("decimal"),
            "na_out": last["options"]["na_out"],
        }
