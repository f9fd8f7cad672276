from dataclasses import dataclass

from bnprep.commands.options import TransformOptions
from bnprep.options import choice, column_names, number, whole
from bnprep.table.names import Names


@dataclass(kw_only=True)
class Options(TransformOptions):
    """Drop columns that repeat another.

    \b
    Examples:
      bnprep dedup bodies.csv --threshold 0.95 --keep weight
      bnprep dedup guests.csv --method nmi --prefer complete --report dedup.json
    """

    PYTHON_HELP = """>>> kept, report = dedup(bodies, threshold=0.95, keep=["weight"])"""

    threshold: float = number("Drop above this association.", 0.9, least=0, most=1)
    method: str = choice("nmi finds recoded categories.", ("pearson", "spearman", "nmi"), "pearson")
    keep: Names | None = column_names("Never drop these.")
    prefer: str = choice(
        "Keep the earlier column, the one with fewer gaps, or as many as possible.",
        ("first", "complete", "fewest"),
        "first",
    )
    min_overlap: int | None = whole("Rows that a pair must share.", least=2, unset="10, or half of a smaller table")
