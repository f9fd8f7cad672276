"""From a table's columns to an imputer's variables, and from its fillings back to cells."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from bnprep.errors import DataError, shown
from bnprep.network.dataset import GAP_MISSING, Variable, gap_codes
from bnprep.network.imputation.coding import Coding
from bnprep.network.imputation.completion import Filled
from bnprep.table import arrow, levels, names
from bnprep.table.cells import FILTERED, MISSING, OBSERVED
from bnprep.table.column import Column
from bnprep.table.roles import Role
from bnprep.table.table import Table

DRAW = "draw"


def as_variable(column: Column, coding: Coding) -> Variable:
    """A category that the imputer never saw is as good as missing to it."""
    role = Role.NUMERIC if coding.scale else Role.CATEGORICAL
    column = column if column.role == role else column.with_role(role)
    column.check()
    codes = gap_codes(-column.all_states().astype(np.int16))
    if coding.scale:
        return Variable(coding.name, None, codes, np.where(codes == 0, column.all_numbers(), np.nan))
    if column.state_counts[OBSERVED]:
        if column.levels is None:
            raise DataError(f"{shown(column.name)} has thousands of values, where it had a few; is it the right one?")
        known = {level: place for place, level in enumerate(coding.levels)}
        places = np.array([known.get(level, GAP_MISSING) for level in column.levels], np.uint8)
        codes = np.where(codes == 0, places.take(column.all_codes(), mode="clip"), codes)
    return Variable(coding.name, coding.levels, codes)


def only_missing(filled: Filled, column: Column) -> Filled:
    """Without the cells that were filled only because the imputer could not read them."""
    is_missing = column.all_states()[filled.rows] == MISSING
    return Filled(*(part[is_missing] for part in filled))


def with_filled(table: Table, codings: list[Coding], draws: list[list[Filled]]) -> Table:
    """The table once for each draw, end to end."""
    stack = table if len(draws) == 1 else _repeated(table, len(draws))
    changed = []
    for coding, *own in zip(codings, *draws):
        parts = [one._replace(rows=one.rows + number * table.rows) for number, one in enumerate(own)]
        filled = Filled(*map(np.concatenate, zip(*parts)))
        if len(filled.rows):
            changed.append(_filled_column(stack, stack[coding.name], coding, filled))
    return stack.with_changed(changed)


def numbered(stack: Table, draws: int) -> Table:
    """With a first column that says which draw each row belongs to."""

    def chunk(batch: int) -> pa.Array:
        return arrow.from_numpy(np.full(stack.batch_rows[batch], 1 + batch * draws // len(stack.batches), np.int32))

    chunks = [partial(chunk, batch) for batch in stack.batches]
    column = Column(names.unused(DRAW, stack.by_name), pa.int32(), chunks, stack.columns[0].spool)
    return stack.with_columns([column, *stack.columns])


def _repeated(table: Table, times: int) -> Table:
    def repeated(column: Column) -> Column:
        filtered = column.filtered and [*column.filtered] * times
        return column.with_chunks([*column.chunks] * times, filtered=filtered, identity=column.identity)

    return replace(
        table,
        columns=list(map(repeated, table.columns)),
        batch_rows=table.batch_rows * times,
        source_rows=np.tile(np.arange(table.rows) if table.source_rows is None else table.source_rows, times),
    )


def _filled_column(table: Table, column: Column, coding: Coding, filled: Filled) -> Column:
    is_skipped = filled.states == coding.answers
    rows, starts = filled.rows[~is_skipped], np.cumsum([0, *table.batch_rows])
    if coding.scale:
        distinct, picks = np.unique(filled.values[~is_skipped], return_inverse=True)
        texts = [_spelled(number, coding.scale.decimals, column) for number in distinct.tolist()]
    else:
        distinct, picks = np.unique(filled.states[~is_skipped], return_inverse=True)
        texts = [coding.levels[state] for state in distinct]
    result = column
    if len(rows):
        is_dictionary = pa.types.is_dictionary(column.type) and bool(column.state_counts[OBSERVED])
        new = _typed(texts, column, bool(coding.scale))
        new_type = pa.dictionary(pa.int32(), new.type, column.type.ordered) if is_dictionary else new.type

        def chunk(batch: int) -> pa.Array:
            own, size = slice(*np.searchsorted(rows, starts[batch : batch + 2])), table.batch_rows[batch]
            pick_of_row = np.full(size, -1)
            pick_of_row[rows[own] - starts[batch]] = picks[own]
            old = column.chunks[batch]()
            if is_dictionary:
                return _put_in_dictionary(old, pick_of_row, new, texts)
            # Nothing observed is lost in a change of type: the column is blank, or its whole numbers gain fractions.
            old = arrow.cast(arrow.put(old, column.states(batch) == MISSING, None), new_type, safe=False)
            return arrow.put(old, pick_of_row >= 0, arrow.take(new, pick_of_row.clip(0)))

        result = column.with_chunks([partial(chunk, batch) for batch in table.batches], type=new_type)
    if not is_skipped.any():
        return result
    states = column.all_states()
    states[filled.rows] = np.where(is_skipped, FILTERED, OBSERVED)
    return result.with_states([part.copy for part in table.in_batches(states)])


def _spelled(number: float, decimals: int, column: Column) -> str:
    text = levels.spell_number(number) if decimals else f"{number:.0f}"
    # A code for missing, such as 99 among weights, would be read as a gap again.
    is_marker = text in column.markers.anywhere
    return _spelled(round(number + 10.0**-decimals, decimals), decimals, column) if is_marker else text


def _typed(texts: list[str], column: Column, is_measured: bool) -> pa.Array:
    """The new values in the type of the column's own, or else in the nearest that holds them."""
    own = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    are_numbers = is_measured or (column.verdict.holds_numbers and None not in map(levels.as_number, texts))
    strings, fallback = arrow.strings(texts), pa.float64() if are_numbers else pa.string()
    is_own_telling = column.state_counts[OBSERVED] or arrow.is_text(own) or (are_numbers and arrow.is_number(own))
    try:
        return arrow.cast(strings, own if is_own_telling else fallback)
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return arrow.cast(strings, fallback)


def _put_in_dictionary(old: pa.Array, pick_of_row: np.ndarray, new: pa.Array, texts: list[str]) -> pa.Array:
    """The dictionary keeps its order, and gains at its end whichever new values it lacks."""
    dictionary, places = arrow.encode(old)
    place_of = {levels.canonical(text or ""): place for place, text in enumerate(arrow.as_text(dictionary).to_pylist())}
    lacking = [pick for pick, text in enumerate(texts) if text not in place_of]
    place_of |= {texts[pick]: len(dictionary) + count for count, pick in enumerate(lacking)}
    is_null = (places == len(dictionary)) & (pick_of_row < 0)
    places = np.where(pick_of_row < 0, places, np.array([place_of[text] for text in texts])[pick_of_row])
    extended = pa.concat_arrays([arrow.cast(dictionary, new.type), arrow.take(new, np.array(lacking, int))])
    indices = arrow.from_numpy(places.astype(np.int32), is_null)
    return pa.DictionaryArray.from_arrays(indices, extended, ordered=old.type.ordered)
