"""The roles that only a column's place in its table can show: a row counter, and the counts of a contingency table."""

import math
import re

import numpy as np

from bnprep.table.cells import NUMBER
from bnprep.table.column import Column
from bnprep.table.roles import Role, Verdict
from bnprep.table.table import Table
from bnprep.table.weights import may_name_counts, plainly_names_counts

# A measurement that is merely sorted would have ties long before it had this many steps of exactly one.
_LEAST_STEPS = 20
# Names under which 1, 2, 3, ... is a variable, such as `year` or `t`; and names that say nothing, such as `V7`.
_AXIS = re.compile(
    r"(?i:(.*[\W_])?(year|yr|month|week|day|hour|minute|second|time|period|age|dose)s?([\W_].*)?)|[a-hj-mo-z]"
)
_MEANINGLESS = re.compile(r"(?i:(c|v|col(umn)?|field)[\W_]?\d+|i|n|num(ber)?|seq|obs|case|record|line|counter)|X")
_MOST_CELLS_A_ROW = 20  # a contingency table may leave out its empty cells, but not nearly all of its cells
_LEAST_REPEATS = 5  # pairs of equal rows that chance would bring, for their absence to mean something


def with_layout_roles(table: Table) -> Table:
    if len(table.columns) < 2:
        return table
    first, last = table.columns[0], table.columns[-1]
    roles = {}
    for column in table.columns:
        if column.declared or column.presumed:
            continue
        # Past the first place, a name that means something outweighs the look of the numbers.
        may_count_rows = not _AXIS.fullmatch(column.name) if column is first else _MEANINGLESS.fullmatch(column.name)
        if may_count_rows and _counts_rows(column):
            roles[column] = Role.IDENTIFIER
        elif column in (first, last) and may_name_counts(column.name) and is_contingency_table(table, column):
            roles[column] = Role.COUNT
    return table.with_changed(column.with_presumed(Verdict(role, True)) for column, role in roles.items())


def _counts_rows(column: Column) -> bool:
    """Whether the numbers rise one by one, but for any rows that were removed."""
    if not _rises(column.first_numbers()):
        return False
    numbers = column.all_numbers()
    return _rises(numbers) and int(np.count_nonzero(np.diff(numbers) == 1)) >= _LEAST_STEPS


def _rises(numbers: np.ndarray) -> bool:
    return bool(np.isfinite(numbers).all() and (np.floor(numbers) == numbers).all() and (np.diff(numbers) > 0).all())


def is_contingency_table(table: Table, column: Column) -> bool:
    """Whether this column holds counts, and the others are categories that come in each combination once."""
    others = [other for other in table.columns if other is not column]
    if len(others) < 2 or column.kind_counts[NUMBER] < table.rows or not column.is_whole:
        return False
    if not all(other.role == Role.CATEGORICAL and other.levels for other in others):
        return False
    rows, cells = table.rows, math.prod(len(other.levels or ()) for other in others)
    if cells > _MOST_CELLS_A_ROW * rows:
        return False
    # A few people among many cells all differ by chance, and their `weight` is then a body's.
    may_be_chance = cells > 2 * rows and math.comb(rows, 2) / cells < _LEAST_REPEATS
    if may_be_chance and not plainly_names_counts(column.name):
        return False
    combinations = np.unique([other.all_codes() for other in others], axis=1)
    return combinations.shape[1] == rows and column.all_numbers().min() >= 0
