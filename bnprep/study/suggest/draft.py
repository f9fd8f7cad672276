"""Drafting what a table's study file lacks, each entry with its evidence."""

from bnprep.runtime import Runtime
from bnprep.study.suggest import code_rules, codes, fillers, skip_rules, skips, zeros
from bnprep.study.suggest.design import design_entries
from bnprep.study.suggest.entries import Draft, Suggestion
from bnprep.study.suggest.gates import Gates
from bnprep.study.suggest.multi_selects import split_entry
from bnprep.study.suggest.number_roles import number_role_entry
from bnprep.study.suggest.profile import Profile, profile
from bnprep.study.suggest.scales import order_entry
from bnprep.table.column import Column
from bnprep.table.table import Table


def suggest(table: Table, selected: list[Column], runtime: Runtime, as_read: Table | None = None) -> Draft:
    """`as_read` is the table before the study's own rules made any empty cells."""
    if not table.rows:
        return Draft([], [])
    table.scan(selected, runtime)
    places = {column: place for place, column in enumerate(selected)}
    profiles = list(table.map_columns(lambda column: profile(column, places[column]), selected, runtime))
    splits = {one: entry for one in profiles if (entry := split_entry(one))}
    design = design_entries(table, [one for one in profiles if one not in splits])
    set_aside = {entry.column for entry in design}
    variables = [one for one in profiles if one.name not in set_aside]
    unsplit = [one for one in variables if one not in splits]
    codes.find_codes(unsplit)
    others = [entry for one in unsplit if (entry := number_role_entry(one) or order_entry(one))]
    others.sort(key=lambda entry: (not entry.confident, entry.evidence))
    return Draft([*design, *splits.values(), *others], _rules(table, variables, as_read or table))


def _rules(table: Table, profiles: list[Profile], as_read: Table) -> list[Suggestion]:
    """Rules for codes come first, so that a skip rule can then claim the coded cells that it explains."""
    targets, maybe_filled = [one for one in profiles if skips.may_be_skipped(one)], fillers.may_be_filled(profiles)
    blanked, filled = [], []
    if targets or maybe_filled:
        gates = Gates(profiles, table.rows)
        blanked = skips.find_skips(targets, gates)
        filled = fillers.find_filled_skips(maybe_filled, gates, {skip.condition for skip in blanked if skip.is_proof})
    # A zero that switches other columns off means "none", and one that another column switches on is a skip.
    explained_zeros = {skip.gate for skip in blanked if skip.closed_at_zero} | {skip.filler.first for skip in filled}
    rules = [
        *code_rules.word_rules(profiles),
        *code_rules.code_rules(profiles),
        *zeros.zero_rules(profiles, explained_zeros),
        *skip_rules.skip_rules(blanked),
        *fillers.filler_rules(filled),
        *skip_rules.na_rules(as_read.ambiguous_na(one.column for one in profiles), blanked),
        *code_rules.doubtful_code_rules(profiles),
    ]
    return sorted(rules, key=lambda rule: not rule.confident)
