"""The transforms in polars and pandas: `SCRIPT LIBRARY JOB INPUT OUTPUT [REPORT]`."""

import json
import sys

library, job, source, target, *rest = sys.argv[1:]
is_parquet = source.endswith(".parquet")


def with_polars():
    import polars as pl

    frame = pl.scan_parquet(source) if is_parquet else pl.scan_csv(source)
    if job == "quantile":
        frame = frame.collect().lazy().select(pl.all().qcut(5))
    elif job == "apply":
        with open(rest[0]) as file:
            fitted = json.load(file)["columns"]
        frame = frame.select(pl.col(name).cut(entry["cuts"], labels=entry["labels"]) for name, entry in fitted.items())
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
