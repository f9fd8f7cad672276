"""Reading a study file, which is TOML. A rules file is a study file with only rules."""

import os
import tomllib
from collections.abc import Mapping
from typing import Any

from bnprep.errors import DataError, UsageError, require, shown
from bnprep.inputs import read_document
from bnprep.study.model import ROLES, Meaning, Study
from bnprep.study.rules.syntax import parse_rule
from bnprep.table import names
from bnprep.table.cells import FILTERED_MARK, Markers
from bnprep.table.levels import canonical

STATES = ("missing", "filtered")
_RULE_KEYS = ("rule", "rules", *STATES)
_RULE_SHAPE = 'each rule is a [[rule]] line followed by missing = "RULE" or filtered = "RULE"'


def read_study(source: str | Mapping[str, Any]) -> Study:
    """From a path or, in Python, from a dict of the same shape. The sections are checked by the commands."""
    if isinstance(source, Mapping):
        document, label, folder = source, "the study", ""
    else:
        require(isinstance(source, str), f"--study takes a path or a dict, not {shown(source)}.")
        label = shown(source, 200)
        # A study that comes down a pipe has no folder of its own.
        folder = os.path.dirname(source) if os.path.isfile(source) else ""
        text = read_document(source)
        try:
            document = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise DataError(f"{label} is not valid TOML: {error}. Note that {_RULE_SHAPE}.") from error
    columns = document.get("columns", {})
    require(
        isinstance(columns, Mapping), f"{label}: write [columns] on a line of its own, and an entry for each below."
    )
    sections = {key: value for key, value in document.items() if key not in ("columns", *_RULE_KEYS)}
    for key, section in sections.items():
        if not isinstance(section, Mapping):
            hint = names.nearest(key, _RULE_KEYS) or "Put an option under its command, such as [discretize]."
            raise DataError(f"{label}: cannot use {shown(key)} here; {_RULE_SHAPE}. {hint}")
    meanings = {str(name): _meaning(entry, f"{label}, column {shown(name)}") for name, entry in columns.items()}
    return Study(label, folder, meanings, _rules(document, label), sections)


def _rules(document: Mapping[str, Any], label: str) -> list[tuple[str, str]]:
    """Besides `[[rule]]`, stored files may have `[[rules]]`, a bare `missing = ...`, or a list in place of a rule."""
    rules = []
    for key in (key for key in document if key in _RULE_KEYS):
        value = document[key]
        tables = value if key not in STATES and isinstance(value, list) else [{key: value}]
        for table in tables:
            for state, texts in table.items() if isinstance(table, Mapping) else [("rule", table)]:
                for text in texts if isinstance(texts, list) else [texts]:
                    if state not in STATES or not isinstance(text, str):
                        hint = "" if state in STATES else names.nearest(state, STATES)
                        raise DataError(f"{label}: cannot use {shown(state)} here; {_RULE_SHAPE}. {hint}".strip())
                    rules.append((state, text))
    for number, (_, text) in enumerate(rules, 1):
        try:
            parse_rule(text)
        except UsageError as error:
            raise UsageError(f"{label}, rule {number}, {error}") from None
    return rules


def _meaning(entry: object, where: str) -> Meaning:
    if not isinstance(entry, Mapping):
        raise UsageError(f'{where}: write its entry like {{ role = "categorical" }}.')
    for key, value in entry.items():
        dotted = " If the column's name has a dot, put it in quotes." if isinstance(value, Mapping) else ""
        if key not in Meaning._fields:
            raise UsageError(
                f"{where}: there is no key {shown(key)}. {names.suggestion(key, Meaning._fields, 'key')}{dotted}"
            )
    role = names.find(str(entry["role"]), ROLES, where, "role") if "role" in entry else None
    order, labels, split = entry.get("order", []), entry.get("labels", {}), entry.get("split")
    require(isinstance(order, list | tuple), f'{where}: order takes a list, like ["low", "high"].')
    require(isinstance(labels, Mapping), f'{where}: labels takes a table, like {{ 1 = "yes", 2 = "no" }}.')
    require(split is None or (isinstance(split, str) and split), f'{where}: split takes a separator, like ",".')
    meaning = Meaning(
        role,
        [_value(level, where) for level in order],
        {_value(value, where): _value(label, where) for value, label in labels.items()},
        split,
    )
    _check(meaning, where)
    return meaning


def _check(meaning: Meaning, where: str) -> None:
    require(len(set(meaning.order)) == len(meaning.order), f"{where}: its order lists a value twice.")
    is_categorical = meaning.implied_role == "categorical"
    require(
        is_categorical or not (meaning.order or meaning.split), f"{where}: only categories have an order or a split."
    )
    require(
        is_categorical or meaning.role == "numeric" or not meaning.labels, f"{where}: a {meaning.role} has no labels."
    )
    for label in meaning.labels.values():
        require(
            label not in ("", FILTERED_MARK, *Markers().anywhere),
            f"{where}: the label {shown(label)} would be read back as a gap; to make gaps, use a rule.",
        )


def _value(value: object, where: str) -> str:
    """A category, as the table spells it."""
    require(
        isinstance(value, str | int | float), f'{where}: {shown(value)} is no value; put it in quotes, as in "1.5".'
    )
    return canonical(str(value).lower() if isinstance(value, bool) else str(value))
