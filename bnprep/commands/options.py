"""The options that commands share, and what a command's own options tell the runner."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar

from bnprep.options import Declared, Path, choice, column_names, file_read, file_written, switch, text, whole
from bnprep.study.model import Study
from bnprep.table.io.formats import WRITTEN
from bnprep.table.names import Names


class Product(Enum):
    """What a command writes to `--output`."""

    CHANGED_INPUT = auto()  # it may replace the input file, and in Python it keeps the index
    NEW_TABLE = auto()
    SEVERAL_TABLES = auto()  # stacked, or a file each if the output is a folder
    TEXT = auto()
    FOLDER = auto()  # the command's own options name its files


@dataclass(kw_only=True)
class CommandOptions(Declared):
    """The base of each command's `Options`, whose docstring is the command's help."""

    PYTHON_HELP: ClassVar[str]  # what the Python function's docstring adds to the first line of that help
    READS_RAW_DATA: ClassVar[bool] = False  # and so reads it as the study's first stage does
    STARTS_A_PIPE: ClassVar[bool] = False  # so, unless piped to, it must have every column that the study names
    NOT_OFFERED: ClassVar[Collection[str]] = ()  # shared options that make no sense for it
    order_given: Sequence[str] = ()  # the options' names as the user gave them, with repeats

    @property
    def product(self) -> Product:
        return Product.NEW_TABLE

    @property
    def reads_most_cells(self) -> bool:
        """If so, the reader works out what each cell holds while its text is still in the processor's cache."""
        return True

    @property
    def folders(self) -> list[str]:
        """Those that are made for its files, outermost first."""
        return []

    def implied(self) -> dict[str, Any]:
        """Defaults for the shared options that follow from these."""
        return {}


@dataclass(kw_only=True)
class Selection(CommandOptions):
    """The options of every command that reads a table."""

    study: Path | Mapping[str, Any] | None = file_read(
        "Roles, rules and options; flags override it.",
        "FILE.toml",
        unset="$BNPREP_STUDY",
        variable="BNPREP_STUDY",
        section="Columns",
        reported=False,
    )
    columns: Names | None = column_names(
        "Work on only these: comma-separated names or globs.", short="-c", section="Columns"
    )
    exclude: Names | None = column_names("Do not work on these.", short="-x", section="Columns")
    categorical: Names | None = column_names("Treat these as categories.", section="Columns")
    numeric: Names | None = column_names("Treat these as measurements.", section="Columns")
    # The runner fills in the rest.
    stated: Study = Study()
    from_study: Collection[str] = ()  # the names of the options that the study gave
    earlier_columns: Collection[str] | None = None  # those that earlier stages had; None if that is not known


@dataclass(kw_only=True)
class TransformOptions(Selection):
    @property
    def product(self) -> Product:
        return Product.CHANGED_INPUT


@dataclass(kw_only=True)
class WeightOptions(Declared):
    weights: str | None = text("Weigh the rows by this.", "COLUMN", unset="the study's", section="Design")
    weight_kind: str | None = choice(
        "Sampling weights, or numbers of cases.",
        ("survey", "count"),
        unset="told from the weights; an error if unclear",
        section="Design",
    )


@dataclass(kw_only=True)
class Input(Declared):
    source: str = file_read("The table.", "[INPUT]", "-", positional=True, reported=False, shell_only=True)


@dataclass(kw_only=True)
class Writing(Declared):
    output: str | None = file_written(
        "Write here, in the format of the extension.", unset="stdout", short="-o", section="Writing", shell_only=True
    )
    to: str | None = choice(
        "The output format, whatever the extension.", WRITTEN, section="Writing", reported=False, shell_only=True
    )
    report: str | None = file_written("Write the JSON report here.", section="Writing", shell_only=True)
    na_out: str | None = text(
        "Write every missing cell of a text file like this.",
        "TOKEN",
        section="Writing",
        shell_only=True,
        needs_table=True,
    )


@dataclass(kw_only=True)
class Running(Declared):
    quiet: bool = switch("No warnings, progress or summary.", short="-q", section="Running", reported=False)
    jobs: int | None = whole(
        "Threads.", least=1, unset="the usable cores", section="Running", reported=False, needs_table=True
    )
    seed: int = whole("The random seed.", 0, section="Running", needs_table=True)
