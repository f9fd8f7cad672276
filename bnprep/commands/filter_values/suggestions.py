"""`--suggest`: a drafted study file, and the same as a report."""

from typing import Any, cast

from bnprep.commands.filter_values.report import Suggestions
from bnprep.runtime import Runtime
from bnprep.study.suggest import draft
from bnprep.study.suggest.text import study_text
from bnprep.table.cells import STATE_NAMES
from bnprep.table.column import Column
from bnprep.table.table import Table


def suggest(table: Table, selected: list[Column], runtime: Runtime, as_read: Table) -> Suggestions:
    drafted = draft.suggest(table, selected, runtime, as_read)
    return {
        "suggestions": [cast(Any, rule._asdict()) for rule in drafted.rules],
        "column_suggestions": [cast(Any, entry._asdict()) for entry in drafted.columns],
        "columns": {column.name: cast(Any, dict(zip(STATE_NAMES, column.state_counts))) for column in selected},
        "rules_file": study_text(drafted),
    }
