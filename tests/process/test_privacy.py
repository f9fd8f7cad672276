"""No report names a person."""

from pathlib import Path

import numpy as np
import pytest
from support import csv_of, run


@pytest.mark.parametrize("excluded", [[], ["-x", "patient_id,email,who,ward"]], ids=["default", "excluded"])
@pytest.mark.parametrize("visits", [2, 12])
def test_reports_hold_no_identifiers(excluded, visits):
    generator, people = np.random.default_rng(0), np.repeat(np.arange(60), visits)
    columns = {
        "patient_id": 7_000_100 + people,
        "email": [f"secret{person}@example.org" for person in people],
        "who": [f"secret {row // 2}" for row in range(len(people))],
        "ward": generator.choice(["north", "south"], len(people)),
        "age": generator.normal(50, 9, len(people)).round(1),
        "bmi": generator.normal(25, 3, len(people)).round(1),
    }
    Path("t.csv").write_text(csv_of(**columns))
    run("discretize", "t.csv", *excluded, "--report", "1.json", "-o", "binned.csv")
    run("filter-values", "t.csv", *excluded, "--report", "2.json")
    run("dedup", "t.csv", *excluded, "--report", "3.json")
    run("bootstrap", "binned.csv", *excluded, "--replicates", 2, "--network", "n.net", "--report", "4.json")
    run("apply", "-r", "1.json", "--report", "5.json", stdin=Path("t.csv").read_text().replace("secret", "secret_"))
    texts = "".join(path.read_text() for path in Path().glob("*.json"))
    assert "secret" not in texts and "70001" not in texts
    assert ("north" in texts) != bool(excluded)
