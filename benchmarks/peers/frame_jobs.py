"""The transforms in polars and pandas: `SCRIPT LIBRARY JOB INPUT OUTPUT [REPORT]`."""

import json
import math
import sys
from itertools import pairwise

library, job, source, target, *rest = sys.argv[1:]
is_parquet = source.endswith(".parquet")


def with_polars():
    import polars as pl

    def binned(name, cuts):
        labels = [f"({low:g},{high:g}]" for low, high in pairwise([-math.inf, *cuts, math.inf])]
        return pl.col(name).bin_intervals(cuts, labels=labels, right_closed=True)

    frame = pl.scan_parquet(source) if is_parquet else pl.scan_csv(source)
    if job == "quantile":
        # This is quicker than `qcut`, which is deprecated, and `bin_quantiles` cannot label a bin by its cuts.
        whole = frame.collect()
        cuts = whole.select(pl.all().quantile([0.2, 0.4, 0.6, 0.8], "linear")).row(0, named=True)
        frame = whole.lazy().select(binned(name, own) for name, own in cuts.items())
    elif job == "apply":
        with open(rest[0]) as file:
            fitted = json.load(file)["columns"]
        frame = frame.select(binned(name, entry["cuts"]) for name, entry in fitted.items())
    else:
        missing = [pl.when(pl.col(name) > -2).then(pl.col(name)) for name in ("x0", "x3")]
        if is_parquet:
            skipped = pl.col("x6") > 0.7
            filtered = [pl.when(~skipped).then(pl.col("x5")).alias("x5"), skipped.alias("x5__filtered")]
        else:
            filtered = [pl.when(pl.col("x6") > 0.7).then(pl.lit("*")).otherwise(pl.col("x5").cast(str)).alias("x5")]
        frame = frame.with_columns(*missing, *filtered)
    frame.sink_parquet(target) if is_parquet else frame.sink_csv(target)


def with_pandas():
    import pandas as pd

    frame = pd.read_parquet(source) if is_parquet else pd.read_csv(source)
    if job == "dedup":
        close, kept = frame.corr().abs().to_numpy() > 0.9, []
        for column in range(len(close)):
            if not close[column, kept].any():
                kept.append(column)
        frame = frame.iloc[:, kept]
    else:
        frame = frame.apply(pd.qcut, args=(5,))
        frame = frame.apply(lambda column: column.cat.rename_categories(str))
    frame.to_parquet(target) if is_parquet else frame.to_csv(target, index=False)


{"polars": with_polars, "pandas": with_pandas}[library]()
