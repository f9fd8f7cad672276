"""The JSON report's version and text. Writing a report needs none of the checks that `reports.py` imports."""

import json
from collections.abc import Mapping
from typing import Any

SCHEMA = 1


def report_text(report: Mapping[str, Any]) -> str:
    return json.dumps(report, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
