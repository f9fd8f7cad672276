"""Spelling a draft as a study file."""

import json
import re
from collections.abc import Iterable
from itertools import groupby

from bnprep.study.suggest.entries import ColumnEntry, Draft, Suggestion


def study_text(draft: Draft) -> str:
    blocks = ["# A drafted study file. Check each entry, then: bnprep run DATA --study THIS_FILE -o DIR"]
    if draft.columns:
        blocks += ["[columns]", *_column_blocks(draft.columns)]
    return "\n\n".join([*blocks, *_rule_blocks(draft.rules)]) + "\n"


def rules_text(rules: Iterable[Suggestion]) -> str:
    """Only `[[rule]]` tables, after a line break, so that the text can be appended to a study file."""
    return "\n\n".join(["\n# Suggested rules. Check each, then add it to the study file.", *_rule_blocks(rules)]) + "\n"


def _column_blocks(entries: list[ColumnEntry]) -> list[str]:
    return [
        "\n".join([_comment(evidence), *map(_column_line, group)])
        for evidence, group in groupby(entries, key=lambda entry: entry.evidence)
    ]


def _column_line(entry: ColumnEntry) -> str:
    key = entry.column if re.fullmatch(r"[\w-]+", entry.column, re.ASCII) else _string(entry.column)
    settings = ", ".join(f"{name} = {_string(value)}" for name, value in entry.settings.items())
    return f"{'' if entry.confident else '# '}{key} = {{ {settings} }}"


def _rule_blocks(rules: Iterable[Suggestion]) -> list[str]:
    blocks = [
        "\n".join([*map(_comment, evidence), *map(_rule_lines, group)])
        for evidence, group in groupby(rules, key=lambda rule: rule.evidence)
    ]
    return blocks or ["# No codes or skip rules were found."]


def _rule_lines(suggestion: Suggestion) -> str:
    rule, mark = suggestion.rule, "" if suggestion.confident else "# "
    quoted = f"'{rule}'" if rule.isprintable() and "'" not in rule else _string(rule)
    return f"{mark}[[rule]]\n{mark}{suggestion.state} = {quoted}"


def _comment(text: str) -> str:
    return f"# {_escaped(text)}"


def _string(value: str | list[str]) -> str:
    """JSON's strings and lists of strings are also TOML's."""
    return _escaped(json.dumps(value, ensure_ascii=False))


def _escaped(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", text)
