"""The rule that finds the header, as docs/tables.md states it. What the rule cannot settle is refused."""

import re
from itertools import pairwise

from bnprep.errors import DataError, listed
from bnprep.table.io.text.evidence import Record, Sample, shape_of

_TITLES = 40  # how far down the header may be
SURVEYMONKEY_MARKS = ("Response", "Open-Ended Response")
_QUALTRICS_IMPORT_ID = re.compile(r"""\{["']ImportId["']""")
_QUALTRICS_LABELS = {"startdate", "enddate", "responseid", "responseset", "ipaddress", "duration(inseconds)"}


def find_header(sample: Sample, label: str) -> int:
    """The first row, unless a later one is plainly the header, in which case those above it are titles."""
    records, top = sample.records, sample.filled[0]
    for above, index in pairwise(sample.filled[:_TITLES]):
        joined = index == above + 1 and above in sample.wide
        if joined and (_is_complete(sample, above) or _is_marked(sample, above, index)):
            break
        if index not in sample.wide or len(records[index].filled) < min(2, sample.used):
            continue
        evidence = sample.evidence(index)
        fuller = top not in sample.wide or len(records[index].filled) > len(records[top].filled)
        if evidence.says_names and joined and above == top and _has_gaps(records[top]):
            break  # a header of two rows
        if evidence.says_names and (fuller or (not joined and len(evidence.above_numbers) > 1)):
            if any(sample.evidence(row).alike for row in _run_above(sample, index)[:-1]):
                raise _title_or_header(label, records[top], records[index])
            top = index
        elif fuller and _has_titles_above(sample, above, index):
            top = index
        elif fuller and _is_in_doubt(sample, top, index):
            raise _title_or_header(label, records[top], records[index])
    return top


def _has_titles_above(sample: Sample, above: int, index: int) -> bool:
    """Whether only lone cells are above a row, and they stand apart from the table."""
    titles, evidence = [row for row in sample.filled if row < index], sample.evidence(index)
    if (
        any(len(sample.records[row].filled) > 1 for row in titles)
        or 2 * len(sample.records[index].filled) <= sample.used
    ):
        return False
    if sample.width > 2 and not any(row in sample.wide for row in titles):
        return True  # too short to be rows
    if evidence.alike and not evidence.above_numbers:
        return False
    return index > above + 1 or (len(titles) == 1 and sample.used > 2 and evidence.for_names > 0)


def _is_in_doubt(sample: Sample, top: int, index: int) -> bool:
    """Whether a full row that may be names or data lies below a first row that may be a title."""
    first, evidence = sample.records[top], sample.evidence(index)
    if (evidence.alike and not evidence.above_numbers) or not _is_complete(sample, index):
        return False
    if len(first.filled) == 1 and (evidence.for_names or " " in first.fields[first.filled[0]].strip()):
        return first.filled == [0]
    return top in sample.wide and sample.used - len(first.filled) > 1


def first_of_stated_rows(sample: Sample, top: int, count: int) -> int:
    """A sparse first row of a header may have passed for a title, which would put data among its `count` rows."""
    for above in _run_above(sample, top)[: count - 1]:
        if top + count > len(sample.records) or sample.evidence(top + count - 1).says_data:
            top = above
    return top


def count_header_rows(sample: Sample, top: int, lines: list[str], label: str) -> int:
    """One, and any rows below it that an exporting program marks as its own."""
    header = sample.records[top]
    below = [index for index in sample.filled if index > top]
    if not below:
        return 1
    for index in below[:2]:
        if is_import_row(sample.records[index].fields):
            return index - top + 1
    if _is_marked(sample, top, below[0]):
        return below[0] - top + 1
    if top not in sample.wide or below[0] not in sample.wide:
        return 1
    skip = f"--skip-rows {header.line} " if top != sample.filled[0] else ""
    # bnprep quotes names that look like data, and so does R.
    quotes = [lines[sample.records[index].line].count('"') for index in (top, below[0])]
    own = sample.evidence(top)
    plainly_data = any(map(shape_of, own.alike)) or (len(own.alike) > 1 and len(below) > 2)
    if own.says_data and plainly_data and not quotes[0] >= 2 * sample.width > quotes[1]:
        raise DataError(
            f"{label} seems to have no header: line {header.line + 1} holds {listed(header.fields, 4)}. "
            f"Say {skip}--header-rows 0 to number the columns, or --header-rows 1 if these are the names."
        )
    second, evidence = sample.records[below[0]], sample.evidence(below[0])
    words = [text for text in evidence.above_numbers if any(map(str.isalpha, text))]
    fills_gaps = evidence.says_names and _has_gaps(header) and len(second.filled) > 1
    if fills_gaps or (len(below) > 2 and len(words) > 1 and not evidence.alike):
        raise DataError(
            f"{label} seems to have a header of two rows: line {second.line + 1} holds {listed(second.fields, 4)}. "
            f"Say {skip}--header-rows {below[0] - top + 1} if it does, --skip-rows {second.line} if that line alone "
            "has the names, or --header-rows 1 if it is data."
        )
    return 1


def is_import_row(fields: list[str]) -> bool:
    return 2 * sum(bool(_QUALTRICS_IMPORT_ID.match(text.strip())) for text in fields) >= max(len(fields), 1)


def _is_marked(sample: Sample, top: int, index: int) -> bool:
    """Whether a row is the second of a survey's header, with its questions or their parts."""
    if index not in sample.wide or len(sample.records[top].filled) < 2:
        return False
    names, cells = ([text.strip() for text in sample.records[row].fields] for row in (top, index))
    is_surveymonkey = any(
        text in SURVEYMONKEY_MARKS and name and all(row[place].strip() != text for row in sample.rows_below(index))
        for place, (name, text) in enumerate(zip(names, cells))
    )
    leaves_ids_blank = names[0].replace(" ", "").lower() in ("respondentid", "respondent_id") and not cells[0]
    is_qualtrics = len(_QUALTRICS_LABELS.intersection(text.replace(" ", "").lower() for text in cells)) > 1
    asks = [text for text in cells if re.search(r"\w \w.*\?", text, re.DOTALL)]
    echoes = [text for name, text in zip(names, cells) if text and text.replace(" ", "") == name.replace(" ", "")]
    if not (is_surveymonkey or leaves_ids_blank or is_qualtrics or asks or echoes):
        return False
    evidence = sample.evidence(index)
    if leaves_ids_blank:
        return not any(map(shape_of, evidence.alike)) and ("" in names or is_surveymonkey)
    if is_surveymonkey:
        return not evidence.says_data or ("" in names and not any(map(shape_of, evidence.alike)))
    if is_qualtrics:
        return not evidence.says_data
    telling = {*evidence.above_numbers, *evidence.above_categories}
    return evidence.says_names and not evidence.alike and not telling.isdisjoint(asks + echoes)


def _is_complete(sample: Sample, index: int) -> bool:
    """Whether a row names every column in use, apart from a first one of row names."""
    filled = sample.records[index].filled
    return len(filled) >= sample.used or (len(filled) == sample.used - 1 and filled[0] > 0 and _starts_at_left(sample))


def _starts_at_left(sample: Sample) -> bool:
    return any(sample.records[index].filled[0] == 0 for index in sample.wide)


def _has_gaps(record: Record) -> bool:
    """Whether there are blanks between a row's cells, as under merged cells. A title has none."""
    return bool(record.filled) and record.filled[-1] - record.filled[0] >= len(record.filled)


def _run_above(sample: Sample, index: int) -> list[int]:
    """The rows as wide as the table that lie directly above this one, nearest first."""
    run = []
    while (index := index - 1) in sample.wide:
        run.append(index)
    return run


def _title_or_header(label: str, first: Record, later: Record) -> DataError:
    return DataError(
        f"{label}: the header may be line {first.line + 1}, which leaves columns unnamed, or line {later.line + 1}, "
        f"which holds {listed(later.fields, 4)}. Say --skip-rows {first.line} for the one, "
        f"or --skip-rows {later.line} for the other."
    )
