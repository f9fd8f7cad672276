"""Reading the small files that go with a table: rules, reports and mixtures."""

import json
from typing import Any

from bnprep.errors import DataError, shown


def read_document(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except OSError as error:
        raise DataError(f"cannot read {shown(path, 200)}: {error.strerror}.") from error
    except UnicodeError as error:
        raise DataError(f"{shown(path, 200)} is not UTF-8 text; check the path, or save it as UTF-8.") from error


def read_json(path: str, what: str) -> Any:
    return parse_json(read_document(path), shown(path, 200), what)


def parse_json(text: str | bytes, label: str, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{label} is damaged or is not {what}: it is not JSON ({error}).") from error
