"""Drafting a study for a frame, and applying the draft as it stands."""

import tomllib

import numpy as np
import pandas as pd

import bnprep


def drafted(data, **options):
    return tomllib.loads(bnprep.filter_values(data, suggest=True, **options).report["rules_file"])


def rules(data, **options):
    return [text for rule in drafted(data, **options).get("rule", []) for text in rule.values()]


def entries(data, **options):
    return drafted(data, **options).get("columns", {})


def states(data):
    """Each cell once the drafted rules have run: "missing", "filtered" or "observed"."""
    table = bnprep.filter_values(data, study={"rule": drafted(data).get("rule", [])}, indicators=True).table
    names = [name for name in table if not name.endswith(("_missing", "_filtered"))]

    def flags(name):
        return table[name].astype(bool) if name in table else np.zeros(len(table), bool)

    return pd.DataFrame(
        {
            name: np.select([flags(f"{name}_filtered"), flags(f"{name}_missing")], ["filtered", "missing"], "observed")
            for name in names
        }
    )
