"""The names and descriptions of the columns, from the rows of a header."""

from collections import Counter

from bnprep.errors import counted, listed, shown
from bnprep.runtime import Runtime
from bnprep.table import cells
from bnprep.table.column import Column
from bnprep.table.io.text.dialect import Dialect
from bnprep.table.io.text.evidence import shape_of
from bnprep.table.io.text.header import SURVEYMONKEY_MARKS, is_import_row
from bnprep.table.names import clean
from bnprep.table.table import Table


def names_and_descriptions(header: list[list[str]]) -> tuple[list[str], list[str]]:
    """The first row has the names, and the second describes them.

    A name that spans several columns, by being repeated or followed by blanks, is joined to each part below it.
    """
    first, *others = header
    names = [clean(text) for text in first]
    second = next((row for row in others if "".join(row).strip() and not is_import_row(row)), [])
    parts = ["" if text.strip() in SURVEYMONKEY_MARKS else clean(" ".join(text.split())) for text in second]
    parts = (parts + [""] * len(names))[: len(names)]
    for place in range(1, len(names)):
        if not names[place] and parts[place] and clean(first[place - 1]) + parts[place - 1]:
            names[place] = names[place - 1]
    counts = Counter(names)
    joined = [
        " - ".join(filter(None, (name, part))) if counts[name] > 1 or not name else name
        for name, part in zip(names, parts)
    ]
    return joined, [part if new == name != part else "" for new, name, part in zip(joined, names, parts)]


def fitted_to_rows(
    names: list[str], rows: list[list[str]], first_row: str, dialect: Dialect, assumed: list[str]
) -> list[str]:
    """As many names as the rows have fields, where only trailing delimiters or row names make the difference."""
    width = len(rows[0]) if rows else len(names)
    if len(names) > width and not any(names[width:]):
        return names[:width]
    if len(names) < width and not any("".join(row[len(names) :]).strip() for row in rows):
        return names + [""] * (width - len(names))
    firsts = [row[0] for row in rows]
    numbered = len(rows) > 2 and firsts == [str(number + 1) for number in range(len(rows))]
    is_matrix = dialect.delimiter == "\t" and all(
        shape_of(text) or text == "NA" for row in rows[:5] for text in row[1:]
    )
    as_r_writes = numbered or first_row.startswith('"') or ((dialect.delimiter == " " or is_matrix) and width > 2)
    if len(names) == width - 1 and as_r_writes and len(set(firsts)) == len(rows):
        assumed.append("took the unnamed first column as row names")
        return ["", *names]
    return names


def with_distinct_names(table: Table, runtime: Runtime) -> Table:
    """Drop the empty columns that have no name, name the others, and number repeated names."""
    assumed, kept, dropped = table.origin["assumed"], list[Column](), []
    taken, seen, renamed = {column.name for column in table.columns}, Counter[str](), []

    def numbered(stem: str) -> str:
        name = stem
        while name in taken:
            seen[stem] += 1
            name = f"{stem}_{max(seen[stem], 2)}"
        taken.add(name)
        return name

    for place, column in enumerate(table.columns, 1):
        is_only_one_left = place == len(table.columns) and not kept
        is_empty = not column.name and column.kind_counts[cells.BLANK] == table.rows
        if is_empty and (table.rows or kept) and not is_only_one_left:
            dropped.append(place)
            continue
        if not column.name and kept:
            column.name = numbered(f"V{place}")
            assumed.append(f"called the unnamed column {place} {shown(column.name)}")
        elif seen[column.name]:
            column.name = numbered(column.name)
            renamed.append(column.name)
        else:
            seen[column.name] = 1
        kept.append(column)
    if dropped:
        assumed.append(f"skipped {counted(len(dropped), 'empty column')} with no name, from column {dropped[0]}")
    if renamed:
        assumed.append(f"numbered the repeated names: {listed(renamed)}")
        runtime.warn(f"{assumed[-1]}.")
    return table.with_columns(kept)
