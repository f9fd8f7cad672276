"""The rule that finds the header, as docs/files.md states it. What the rule cannot settle is refused."""

import re
from itertools import pairwise

from bnprep.errors import DataError, listed
from bnprep.table.io.text.evidence import Evidence, Record, Sample, shape_of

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
        as_names = evidence.says_names and (fuller or (not joined and len(evidence.above_numbers) > 1))
        takes_over = as_names or (fuller and _has_titles_above(sample, above, index))
        if _may_be_rows_above(sample, index) if takes_over else fuller and _is_in_doubt(sample, top, index):
            raise _title_or_header(label, records[top], records[index])
        top = index if takes_over else top
    return top


def _may_be_rows_above(sample: Sample, index: int) -> bool:
    """Whether the lines directly above a row could as well be a sparse header and its sparse rows."""
    run = _run_above(sample, index)
    if any(sample.evidence(row).alike for row in run[:-1]):
        return True
    if not run or len(sample.evidence(index).above_numbers) > 1:
        return False
    first = sample.records[run[-1]]
    return not _starts_with_phrase(first) and (len(run) > 1 or first.filled[0] > sample.records[index].filled[0])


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
    if len(first.filled) == 1 and (evidence.for_names or _starts_with_phrase(first)):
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
    second = sample.records[below[0]]
    if _may_be_second_row(header, second, sample.evidence(below[0]), len(below) - 1):
        raise DataError(
            f"{label} seems to have a header of two rows: line {second.line + 1} holds {listed(second.fields, 4)}. "
            f"Say {skip}--header-rows {below[0] - top + 1} if it does, --skip-rows {second.line} if that line alone "
            "has the names, or --header-rows 1 if it is data."
        )
    return 1


def _may_be_second_row(header: Record, second: Record, evidence: Evidence, rows_below: int) -> bool:
    """Whether the row below a header may hold the parts of its names, its units or its questions."""
    unnamed = {place for place in second.filled if place > header.filled[0]}.difference(header.filled)
    if unnamed and evidence.says_names and len(second.filled) > 1:
        return True
    if evidence.alike or rows_below < 2:
        return False
    units = [text for text in evidence.above_numbers if re.search(r"[^\W\d]|^[%€$£°]$", text)]
    all_phrases = len(second.filled) > 1 and all(" " in second.fields[place].strip() for place in second.filled)
    fills_gaps = _has_gaps(header) and len(unnamed) == len(header.fields) - len(header.filled) and rows_below > 5
    return len(units) > 1 or (all_phrases and evidence.says_names) or fills_gaps


def is_import_row(fields: list[str]) -> bool:
    return 2 * sum(bool(_QUALTRICS_IMPORT_ID.match(text.strip())) for text in fields) >= max(len(fields), 1)


def _is_marked(sample: Sample, top: int, index: int) -> bool:
    """Whether a row is the second of a survey's header, with its questions or their parts."""
    if index not in sample.wide or len(sample.records[top].filled) < 2:
        return False
    names, cells = ([text.strip() for text in sample.records[row].fields] for row in (top, index))
    evidence = sample.evidence(index)
    return _is_surveymonkey(names, cells, evidence) or _is_qualtrics(names, cells, evidence)


def _is_surveymonkey(names: list[str], cells: list[str], evidence: Evidence) -> bool:
    marks = sum(text in SURVEYMONKEY_MARKS and text not in evidence.alike for text in cells)
    has_parts = "" in names[1:]
    if _squashed(names[0]) == "respondentid" and not cells[0]:
        return has_parts or marks > 0
    # One cell that says Response may be a patient's outcome, so the rest of its row must agree.
    others_agree = not any(map(shape_of, evidence.alike)) if has_parts else not evidence.alike
    return marks > 1 or (marks == 1 and others_agree and (has_parts or sum(map(bool, cells)) == 1))


def _is_qualtrics(names: list[str], cells: list[str], evidence: Evidence) -> bool:
    if len(_QUALTRICS_LABELS.intersection(map(_squashed, cells))) > 1:
        return not evidence.says_data

    def describes(name: str, text: str) -> bool:
        is_numbered_item = re.fullmatch(r"Q\d[\d_.]*", name) and len(evidence.above_numbers) > 1
        is_question = " " in text and ("?" in text or is_numbered_item)
        return bool(is_question) or _squashed(text) == _squashed(name)

    telling = {*evidence.above_numbers, *evidence.above_categories}
    described = any(text in telling and describes(name, text) for name, text in zip(names, cells))
    return described and evidence.says_names and not evidence.alike


def _squashed(text: str) -> str:
    return re.sub("[ _]", "", text).lower()


def _is_complete(sample: Sample, index: int) -> bool:
    """Whether a row names every column in use, apart from a first one of row names."""
    filled = sample.records[index].filled
    return len(filled) >= sample.used or (len(filled) == sample.used - 1 and filled[0] > 0 and _starts_at_left(sample))


def _starts_with_phrase(record: Record) -> bool:
    return " " in record.fields[record.filled[0]].strip()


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
