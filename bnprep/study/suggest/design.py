"""The columns that describe the sample rather than its members: identifiers, clusters, weights and strata."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from bnprep.errors import counted, shown
from bnprep.study.suggest.entries import ColumnEntry
from bnprep.study.suggest.profile import Profile
from bnprep.study.suggest.vocabulary import is_named, name_words
from bnprep.table import arrow, cells
from bnprep.table.column import Column
from bnprep.table.identifiers import MOST_NAMED_GROUPS, has_id_name
from bnprep.table.layout import is_contingency_table
from bnprep.table.roles import VARIABLES, WEIGHTS, Role
from bnprep.table.table import Table
from bnprep.table.weights import may_name_counts, plainly_names_counts

_GROUP = (
    r"(mother|mom|father|family|fam|household|hh|subject|subj|patient|person|participant|respondent|child|student"
    r"|school|clinic|hospital|village|firm|cluster)( ?(id|no|nr|number|code))?"
)
_WEIGHT = r"\w*(weights?|wght|wgt|wt)( \d+)?$|^(wt|wgt|weight|pond|gewicht)\w*|^pw$"
_BODY = r"\w*(birth|body|baby|gain|loss|kg|lbs?|grams?)\w*"
_SAMPLING_UNIT = r"\w*(psu|secu)"  # primary sampling unit; sampling error computation unit
_STRATUM = r"\w*(stra|strat|strata|stratum|ststr)"


def design_entries(table: Table, profiles: list[Profile]) -> list[ColumnEntry]:
    stated = {column.declared for column in table.columns}
    free = [one for one in profiles if not one.column.declared]
    variables = table.with_columns(one.column for one in profiles if one.column.role in VARIABLES)
    weights = list(_weight_entries(free, variables, is_stated=bool(stated & set(WEIGHTS))))
    is_sample = bool(weights) or Role.WEIGHT in stated
    return [*_identifier_entries(free, Role.CLUSTER in stated), *weights, *(_strata(free) if is_sample else ())]


def _role(profile: Profile, role: Role, evidence: str, confident: bool = True) -> ColumnEntry:
    return ColumnEntry(profile.name, {"role": str(role)}, evidence, confident)


def _identifier_entries(profiles: list[Profile], is_stated: bool) -> Iterator[ColumnEntry]:
    identifiers = [one for one in profiles if one.column.role == Role.IDENTIFIER or _names_groups(one)]
    sizes = {one: (_distinct(one.column), one.column.state_counts[cells.OBSERVED]) for one in identifiers}
    repeating = [one for one, (groups, rows) in sizes.items() if groups > 1 and rows > 1.1 * groups]
    # People who share a first name or a street do not belong together.
    named = [
        one for one in repeating if has_id_name(one.name, False) or _names_groups(one) or is_named(one.name, "e ?mail")
    ]
    cluster = None if is_stated else next((one for one in named if sizes[one][1] == len(one.column)), None)
    for one in sorted(identifiers, key=lambda one: one in repeating):
        groups, rows = sizes[one]
        repeats = f"{counted(groups, 'value')} in {counted(rows, 'row')}"
        if one is cluster:
            yield _role(one, Role.CLUSTER, f"An identifier with {repeats}: the rows that share one belong together.")
        elif one in repeating:
            yield _role(one, Role.IDENTIFIER, f'An identifier with {repeats}. It could be the one "cluster".')
        else:
            yield _role(one, Role.IDENTIFIER, "Nearly every row has a value of its own.")


def _names_groups(profile: Profile) -> bool:
    if not re.fullmatch(_GROUP, name_words(profile.name)):
        return False
    if not profile.is_numeric:
        return len(profile.labels) > MOST_NAMED_GROUPS
    # A family's size or a child's age is not spread evenly, and has fewer values.
    values, counts = profile.numbers
    return profile.numbers.is_whole and len(values) > 1.5 * MOST_NAMED_GROUPS and counts.max() < 0.1 * counts.sum()


def _distinct(column: Column) -> int:
    texts = (
        arrow.encode(arrow.take(column.text(batch), np.flatnonzero(column.states(batch) == cells.OBSERVED)))[0]
        for batch in column.batches
    )
    return len(arrow.encode(pa.concat_arrays(list(texts)))[0])


def _weight_entries(profiles: list[Profile], variables: Table, is_stated: bool) -> Iterator[ColumnEntry]:
    """One column becomes the weight, unless the study has one, and any others are set aside."""
    found = {one: entry for one in profiles if (entry := _as_weight(one, variables))}
    complete = [one for one in found if one.column.state_counts[cells.OBSERVED] == len(one.column)]
    chosen = None if is_stated else min(complete, key=_rank_as_weight, default=None)
    if chosen:
        entry = found[chosen]
        yield entry if len(found) == 1 else entry._replace(evidence=f"{entry.evidence} Every row has one.")
    beside = f" in place of {shown(chosen.name)}" if chosen else ""
    for one, entry in found.items():
        if one is not chosen and (entry.settings["role"] == Role.WEIGHT or one.column.role == Role.COUNT):
            yield _role(
                one, Role.IDENTIFIER, f'Weights that are not used, nor learned on. One could be the "weight"{beside}.'
            )


def _as_weight(profile: Profile, variables: Table) -> ColumnEntry | None:
    column, numbers = profile.column, profile.numbers
    if column.verdict.problem or column.role not in (*VARIABLES, *WEIGHTS):
        return None
    if may_name_counts(column.name) and is_contingency_table(variables, column):
        if plainly_names_counts(column.name):
            return _role(profile, Role.COUNT, "Each row is one combination of the other columns, which this counts.")
        # An experiment with one plot for each treatment looks the same, and its `weight` is the harvest.
        doubt = 'Each row is one combination of the other columns. If this is a measurement, make it "numeric" instead.'
        return _role(profile, Role.COUNT, doubt, confident=False)
    if column.role in WEIGHTS:
        kind = "count" if column.role == Role.COUNT else "sampling weight"
        return _role(profile, column.role, f"Its name is that of a {kind}.")
    if not profile.is_numeric or profile.words or numbers.is_whole or numbers.values[0] < 0:
        return None
    if not is_named(profile.name, _WEIGHT) or is_named(profile.name, _BODY):
        return None
    if abs(np.average(numbers.values, weights=numbers.counts) - 1) < 0.02 and numbers.rows >= 100:
        return _role(profile, Role.WEIGHT, "It is named as a weight, and its mean is 1.")
    if numbers.quantile(0.5) > 300 and numbers.quantile(0.95) > 4 * numbers.quantile(0.05):
        return _role(profile, Role.WEIGHT, "It is named as a weight, and is too large and uneven for a body's.")
    return None


def _rank_as_weight(profile: Profile) -> tuple[bool, bool, bool]:
    """Replicate weights come last. First is one that is 0 for the few who missed a part of the survey."""
    is_replicate = bool(re.search(r"rep|[a-z_]\d{1,3}$", profile.name.lower()))
    zeros = np.mean(profile.column.all_numbers() == 0)
    return is_replicate, zeros > 0.1, not zeros


def _strata(profiles: list[Profile]) -> Iterator[ColumnEntry]:
    codes = [one for one in profiles if one.column.role in VARIABLES and one.numbers.is_whole]
    units = [one for one in codes if is_named(one.name, _SAMPLING_UNIT)]
    for one in codes:
        if one in units or is_named(one.name, _STRATUM) or any(_divides_into(one, unit) for unit in units):
            yield _role(one, Role.IDENTIFIER, "The strata and sampling units of the design say nothing about a case.")


def _divides_into(stratum: Profile, unit: Profile) -> bool:
    """Whether a column beside the sampling units numbers many strata in turn, each with two units or more."""
    values = stratum.numbers.values
    if abs(stratum.place - unit.place) != 1 or not unit.is_numeric or len(values) <= MOST_NAMED_GROUPS:
        return False
    # Such numbers have no holes, and start at 1, 101, 201 and so on.
    if values[-1] - values[0] >= len(values) or values[0] % 100 != 1:
        return False
    pairs = np.unique([stratum.column.all_numbers(), unit.column.all_numbers()], axis=1)
    return bool(np.unique(pairs[0], return_counts=True)[1].min() > 1)
