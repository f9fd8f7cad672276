"""Rules files: TOML, with one `[[rule]]` table for each rule, in the order that they run."""

import tomllib

from bnprep.errors import DataError, UsageError, shown
from bnprep.inputs import read_document
from bnprep.study.rules.syntax import parse_rule

STATES = ("missing", "filtered")
_SHAPE = 'each rule is a [[rule]] line followed by missing = "RULE" or filtered = "RULE"'


def read_rules(path: str) -> list[tuple[str, str]]:
    try:
        document = tomllib.loads(read_document(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(f"{shown(path)} is not valid TOML: {error}. In a rules file, {_SHAPE}.") from error
    rules = []
    for key, value in document.items():
        tables = value if key in ("rule", "rules") and isinstance(value, list) else [{key: value}]
        for table in tables:
            for state, texts in table.items() if isinstance(table, dict) else [("rule", table)]:
                for text in texts if isinstance(texts, list) else [texts]:
                    if state not in STATES or not isinstance(text, str):
                        raise DataError(f"{shown(path)}: cannot use {shown(state)} here; {_SHAPE}.")
                    rules.append((state, text))
    for number, (_, text) in enumerate(rules, 1):
        try:
            parse_rule(text)
        except UsageError as error:
            raise UsageError(f"{shown(path)}, rule {number}, {error}") from None
    return rules
