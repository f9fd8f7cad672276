"""One table, saved by each tool in its own way, gives the bins and arcs that its CSV file gives."""

import numpy as np
import pandas as pd
import polars
import pyreadstat
import pytest
from support import collider_data

import bnprep

LEVELS = ["high", "low", "medium"]


def survey():
    generator = np.random.default_rng(3)
    codes = collider_data(400)
    return pd.DataFrame(
        {
            "A": codes.a,
            "B": codes.b,
            "C": np.array(LEVELS)[codes.c],
            "D": (codes.d + generator.normal(0, 0.5, 400)).round(2).mask(generator.random(400) < 0.05),
            "E": generator.integers(18, 90, 400),
        }
    )


def coded(write):
    def save(frame, path):
        labels = dict(enumerate(LEVELS))
        write(frame.assign(C=frame.C.map(LEVELS.index)), path, variable_value_labels={"C": labels})

    return save


SAVERS = {
    "parquet": lambda frame, path: frame.astype({"C": "category", "D": "float32"}).to_parquet(path),
    "folder": lambda frame, path: polars.from_pandas(frame.assign(part=0)).write_parquet(path, partition_by="part"),
    "arrow": lambda frame, path: polars.from_pandas(frame).write_ipc(path),
    "sav": coded(pyreadstat.write_sav),
    "dta": coded(pyreadstat.write_dta),
    "single dta": lambda frame, path: frame.astype({"D": "float32"}).to_stata(path, write_index=False),
    "por": pyreadstat.write_por,
    "xpt": pyreadstat.write_xport,
    "sas7bdat": pyreadstat.write_sas7bdat,
}


def bins_and_arcs(path):
    binned = bnprep.discretize(path, method="hartemink").table[list("ABCDE")]
    return binned.to_csv(), bnprep.bootstrap(binned, replicates=5).table.to_csv()


@pytest.mark.parametrize("form", SAVERS)
def test_same_bins_and_arcs(form):
    survey().to_csv("in.csv", index=False)
    SAVERS[form](survey(), "typed")
    assert bins_and_arcs("typed") == bins_and_arcs("in.csv")
